// Regular expressions, with RE2's syntax. A binary string is matched as if each byte were a Latin-1 character.
// The evaluators here take computed patterns, and those whose automaton would be too large.
import {
  BIGINT,
  BOOLEAN,
  type Expression,
  ignoresCase,
  literal,
  QuernError,
  TEXT,
  type Value,
  withNullable,
} from '@quern/core';
import type { Matcher, RE2JS } from 're2js';
import { strictCall, textLiteral } from '../../binding.ts';
import { comparingCollation } from '../../collation/coercion.ts';
import { asInteger, asString } from '../../conversion.ts';
import type { CallSite, ScalarFunction } from '../../declaration.ts';
import { callEvaluator } from '../../evaluator.ts';
import type { Scalar, SqlValue } from '../../sql-value.ts';
import { bufferOf, stringTypeOf } from '../arguments.ts';
import { checkResultLength } from '../results.ts';
import { emitInstr, emitLike, emitReplace, emitSubstr, requiredText } from './compiled.ts';
import { compilePattern, encodingOf, outOfBounds, parseReplacement } from './pattern.ts';

/** Casts the first `strings` arguments, and gives those after them the types and, if absent, the values of `defaults`. */
function completed(args: readonly Expression[], strings: number, defaults: readonly (bigint | string)[]): Expression[] {
  const options = defaults.map((value, index) => {
    const given = args.at(strings + index);
    if (typeof value === 'string') return given ? asString(given) : textLiteral(value);
    return given ? asInteger(given) : literal(value, BIGINT);
  });
  const texts = args.slice(0, strings).map(asString);
  // Of two letters in a match type that disagree the later wins, so a `c` that is given overrides the collation.
  if (ignoresCase(comparingCollation(texts.slice(0, 2))))
    options.push(strictCall('concat', [textLiteral('i'), ...options.splice(-1)], TEXT));
  return [...texts, ...options];
}

/** The matching of one call. The subject and the pattern are its first arguments, and the match type is its last. */
class Search {
  private readonly encoding: BufferEncoding;
  private last: { pattern: string; matchType: string; compiled: RE2JS } | undefined;

  constructor(site: CallSite) {
    this.encoding = encodingOf(site.argumentTypes);
  }

  decode(value: Value | undefined): string {
    return bufferOf(value).toString(this.encoding);
  }

  encode(text: string): Buffer {
    return Buffer.from(text, this.encoding);
  }

  compile(args: readonly Value[]): RE2JS {
    const [pattern, matchType] = [this.decode(args[1]), this.decode(args.at(-1))];
    if (this.last?.pattern !== pattern || this.last.matchType !== matchType)
      this.last = { pattern, matchType, compiled: compilePattern(pattern, matchType) };
    return this.last.compiled;
  }

  /** Yields the same matcher at each match from the character `position` on, but for those before `occurrence`. */
  *matches(args: readonly Value[], subject: string, position: Value, occurrence: Value): Generator<Matcher> {
    const matcher = this.compile(args).matcher(subject);
    let found = matcher.find(offsetOf(subject, Number(position)));
    for (let number = 1; found; number++) {
      if (number >= Number(occurrence)) yield matcher;
      found = matcher.find();
    }
  }
}

const unitsAt = (text: string, offset: number): number => ((text.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1);

/** The UTF-16 offset of a character, which may be the one after the last. */
function offsetOf(subject: string, position: number): number {
  let offset = 0;
  for (let character = 1; character < position && offset <= subject.length; character++)
    offset += unitsAt(subject, offset);
  if (position < 1 || offset > subject.length) throw outOfBounds();
  return offset;
}

function positionOf(subject: string, offset: number): bigint {
  let position = 1;
  for (let at = 0; at < offset; at += unitsAt(subject, at)) position++;
  return BigInt(position);
}

/** A body that is an automaton where `emit` can make one, and otherwise a call of the evaluator. */
const automatonOr = (
  emit: (args: readonly SqlValue[], site: CallSite) => Scalar | SqlValue | undefined,
  evaluator: NonNullable<ScalarFunction['evaluator']>,
): Pick<ScalarFunction, 'optimization' | 'specializesOn' | 'emit'> => ({
  optimization: 'regexp_automaton',
  specializesOn: (argument) => argument > 0,
  emit(args, site) {
    const result = site.mayOptimize ? emit(args, site) : undefined;
    site.countRowsAs(result ? 'values through a regexp automaton' : 'values through the general regexp matcher');
    return result ?? callEvaluator(evaluator(site), args, site.type);
  },
});

const regexpLike: ScalarFunction = {
  name: 'regexp_like',
  doc: { usage: 'REGEXP_LIKE(text, pattern[, match_type])', summary: 'Whether the pattern matches part of the text.' },
  arity: [2, 3],
  bind: (args) => strictCall('regexp_like', completed(args, 2, ['']), BOOLEAN),
  requiredText,
  ...automatonOr(emitLike, (site) => {
    const search = new Search(site);
    return (args) => (search.compile(args).test(search.decode(args[0])) ? 1n : 0n);
  }),
};

const regexpReplace: ScalarFunction = {
  name: 'regexp_replace',
  doc: {
    usage: 'REGEXP_REPLACE(text, pattern, replacement[, position[, occurrence[, match_type]]])',
    summary: 'Replaces every match, or the one with that number. `$1` or `\\1` in the replacement is a group.',
  },
  arity: [3, 6],
  bind: (args) => strictCall('regexp_replace', completed(args, 3, [1n, 0n, '']), stringTypeOf(args)),
  ...automatonOr(emitReplace, (site) => {
    const search = new Search(site);
    return (args) => {
      const [subject, position, occurrence] = [search.decode(args[0]), args[3], args[4]];
      const parts = parseReplacement(search.decode(args[2]), search.compile(args).groupCount());
      let [result, copied] = ['', 0];
      for (const match of search.matches(args, subject, position, occurrence)) {
        result += subject.slice(copied, match.start());
        for (const part of parts) {
          result += typeof part === 'string' ? part : (match.group(part) ?? '');
          checkResultLength(site.name, result.length);
        }
        copied = match.end();
        if (Number(occurrence) > 0) break;
      }
      const bytes = search.encode(result + subject.slice(copied));
      checkResultLength(site.name, bytes.length);
      return bytes;
    };
  }),
};

const regexpSubstr: ScalarFunction = {
  name: 'regexp_substr',
  doc: {
    usage: 'REGEXP_SUBSTR(text, pattern[, position[, occurrence[, match_type]]])',
    summary: 'The text of a match, or NULL if there is none.',
  },
  arity: [2, 5],
  bind: (args) => strictCall('regexp_substr', completed(args, 2, [1n, 1n, '']), withNullable(stringTypeOf(args), true)),
  ...automatonOr(emitSubstr, (site) => {
    const search = new Search(site);
    return (args) => {
      const [match] = search.matches(args, search.decode(args[0]), args[2], args[3]);
      return match ? search.encode(match.group() ?? '') : null;
    };
  }),
};

const regexpInstr: ScalarFunction = {
  name: 'regexp_instr',
  doc: {
    usage: 'REGEXP_INSTR(text, pattern[, position[, occurrence[, return_option[, match_type]]]])',
    summary: 'The position of a match, or that after it if `return_option` is 1. It is 0 if there is none.',
  },
  arity: [2, 6],
  bind: (args) => strictCall('regexp_instr', completed(args, 2, [1n, 1n, 0n, '']), BIGINT),
  ...automatonOr(emitInstr, (site) => {
    const search = new Search(site);
    return (args) => {
      const [subject, returnOption] = [search.decode(args[0]), args[4]];
      if (returnOption !== 0n && returnOption !== 1n)
        throw new QuernError('badArguments', 'Incorrect arguments to regexp_instr: return_option must be 0 or 1');
      const [match] = search.matches(args, subject, args[2], args[3]);
      return match ? positionOf(subject, returnOption ? match.end() : match.start()) : 0n;
    };
  }),
};

export const regexpFunctions: readonly ScalarFunction[] = [regexpLike, regexpReplace, regexpSubstr, regexpInstr];
