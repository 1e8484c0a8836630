// Functions that put a string together from others.
import { call, type Value, withNullable } from '@quern/core';
import { choose, type I32, type I64, i32, i64, loop, variable, when } from '@quern/wasm';
import { nullable, strictCall, textLiteral } from '../binding.ts';
import { asInteger, asString } from '../conversion.ts';
import type { ScalarFunction } from '../declaration.ts';
import { unlessNull } from '../nulls.ts';
import { Text, textOf } from '../sql-value.ts';
import { anyBinary, bindStrings, bufferOf, countOf, stringTypeOf } from './arguments.ts';
import { bytesOfFirst, textAfter } from './characters.ts';
import { findText } from './find-bytes.ts';
import { allocateResult, append, checkResultLength } from './results.ts';

function joined(name: string, parts: readonly Text[]): Text {
  const length = parts.reduce((total, part) => total.add(part.length.toI64()), i64(0));
  const result = allocateResult(name, length);
  let target = result.address;
  for (const part of parts) target = append(target, part);
  return result;
}

const concat: ScalarFunction = {
  name: 'concat',
  doc: { usage: 'CONCAT(text, ...)', summary: 'Joins strings. It is NULL if any of them is.' },
  arity: [1, Number.POSITIVE_INFINITY],
  bind: (args) => bindStrings('concat', args),
  emit: (args) => joined('concat', args.map(textOf)),
};

const emptyUnless = (condition: I32, text: Text): Text => new Text(text.address, condition.select(text.length, i32(0)));

const concatWithSeparator: ScalarFunction = {
  name: 'concat_ws',
  doc: { usage: 'CONCAT_WS(separator, text, ...)', summary: 'Joins the strings that are not NULL, with a separator.' },
  arity: [2, Number.POSITIVE_INFINITY],
  bind(args) {
    const strings = args.map(asString);
    return call('concat_ws', strings, withNullable(stringTypeOf(args), strings[0].type.nullable));
  },
  emitLazily([first, ...others], { type }) {
    const separator = first();
    return unlessNull(separator.isNull, type, () => {
      let followsAnother = i32(0);
      const parts = others.flatMap((argument) => {
        const value = argument();
        const isPresent = value.isNull?.not() ?? i32(1);
        const before = emptyUnless(isPresent.and(followsAnother), textOf(separator));
        followsAnother = followsAnother.or(isPresent);
        return [before, emptyUnless(isPresent, textOf(value))];
      });
      return joined('concat_ws', parts);
    });
  },
};

/** Visits the text before each occurrence of a needle that is not empty, and gives the text after the last. */
function splitAt(text: Text, needle: Text, visit: (before: Text) => void): Text {
  const consumed = variable(i32(0));
  loop(({ exit }) => {
    const rest = textAfter(text, consumed.get());
    const offset = findText(rest, needle);
    exit.jumpIf(offset.lt(0));
    visit(new Text(rest.address, offset));
    consumed.update((bytes) => bytes.add(offset).add(needle.length));
  });
  return textAfter(text, consumed.get());
}

const replace: ScalarFunction = {
  name: 'replace',
  doc: { usage: 'REPLACE(text, from, to)', summary: 'Replaces every occurrence of one string with another.' },
  arity: [3, 3],
  bind: (args) => bindStrings('replace', args),
  emit(args) {
    const [text, from, to] = args.map(textOf);
    const count = variable(i64(0));
    when(from.length.gt(0), () => splitAt(text, from, () => count.update((found) => found.add(1))));
    const length = text.length.toI64().add(count.get().mul(to.length.sub(from.length).toSignedI64()));
    const rewritten = (): I64 => {
      const { address } = allocateResult('replace', length);
      const target = variable(address);
      const rest = splitAt(text, from, (before) => target.update((end) => append(append(end, before), to)));
      append(target.get(), rest);
      return address;
    };
    return new Text(
      choose(count.get().gt(0), rewritten, () => text.address),
      length.toI32(),
    );
  },
};

const insert: ScalarFunction = {
  name: 'insert',
  doc: {
    usage: 'INSERT(text, position, length, part)',
    summary: 'Replaces so many characters with the part. A position outside the text changes nothing.',
  },
  arity: [4, 4],
  bind([text, position, length, part]) {
    const args = [asString(text), asInteger(position), asInteger(length), asString(part)];
    return strictCall('insert', args, stringTypeOf(args));
  },
  emit([value, position, length, part], { argumentTypes }) {
    const [text, count, binary] = [textOf(value), countOf(length), anyBinary(argumentTypes)];
    const skipped = countOf(position).sub(1);
    const before = new Text(text.address, skipped.lt(0).select(text.length, bytesOfFirst(text, skipped, binary)));
    const rest = textAfter(text, before.length);
    const after = textAfter(rest, count.lt(0).select(rest.length, bytesOfFirst(rest, count, binary)));
    return joined('insert', [before, emptyUnless(rest.length.gt(0), textOf(part)), after]);
  },
};

const repeat: ScalarFunction = {
  name: 'repeat',
  lengthens: true,
  doc: { usage: 'REPEAT(text, count)', summary: 'The text so many times over.' },
  arity: [2, 2],
  bind: ([text, count]) => strictCall('repeat', [asString(text), asInteger(count)], stringTypeOf([text])),
  evaluator:
    () =>
    ([text, count]) =>
      filled('repeat', bufferOf(text).length * Math.max(0, Number(count)), bufferOf(text)),
};

const space: ScalarFunction = {
  name: 'space',
  doc: { usage: 'SPACE(count)', summary: 'So many spaces.' },
  arity: [1, 1],
  bind: ([count], session) => repeat.bind([textLiteral(' '), count], session),
};

function filled(name: string, length: number, filling: Buffer): Buffer {
  checkResultLength(name, length);
  return Buffer.allocUnsafe(length).fill(length === 0 ? 0 : filling);
}

const startsCharacter = (byte: number, binary: boolean): boolean => binary || (byte & 0xc0) !== 0x80;

/** The first characters, at most `wanted` of them. */
function takeCharacters(text: Buffer, wanted: number, binary: boolean): { bytes: number; characters: number } {
  let [bytes, characters] = [0, 0];
  for (; bytes < text.length; bytes++) {
    if (!startsCharacter(text[bytes], binary)) continue;
    if (characters === wanted) break;
    characters++;
  }
  return { bytes, characters };
}

const reverse: ScalarFunction = {
  name: 'reverse',
  doc: { usage: 'REVERSE(text)', summary: 'The characters in the opposite order.' },
  arity: [1, 1],
  bind: (args) => bindStrings('reverse', args),
  evaluator({ argumentTypes }) {
    const binary = anyBinary(argumentTypes);
    return ([value]) => {
      const text = bufferOf(value);
      const result = Buffer.allocUnsafe(text.length);
      for (let [start, end, written] = [text.length - 1, text.length, 0]; start >= 0; start--) {
        if (!startsCharacter(text[start], binary)) continue;
        for (let at = start; at < end; at++) result[written++] = text[at];
        end = start;
      }
      return result;
    };
  },
};

/** As in MySQL 8, an empty padding gives an empty string where any is needed. */
function pad(name: string, [value, count, filler]: readonly Value[], binary: boolean): Value {
  const [text, length, padding] = [bufferOf(value), Number(count), bufferOf(filler)];
  if (length < 0) return null;
  const kept = takeCharacters(text, length, binary);
  const missing = length - kept.characters;
  if (missing === 0) return text.subarray(0, kept.bytes);
  const { characters } = takeCharacters(padding, missing, binary);
  if (characters === 0) return padding;
  const bytes =
    Math.floor(missing / characters) * takeCharacters(padding, characters, binary).bytes +
    takeCharacters(padding, missing % characters, binary).bytes;
  checkResultLength(name, bytes + text.length);
  const added = filled(name, bytes, padding);
  return Buffer.concat(name === 'lpad' ? [added, text] : [text, added]);
}

const padFunction = (name: 'lpad' | 'rpad', side: string): ScalarFunction => ({
  name,
  lengthens: true,
  doc: {
    usage: `${name.toUpperCase()}(text, length, padding)`,
    summary: `Makes the text so many characters long, by padding its ${side} or cutting off its end.`,
  },
  arity: [3, 3],
  bind([text, length, padding]) {
    const args = [asString(text), asInteger(length), asString(padding)];
    return strictCall(name, args, nullable(stringTypeOf(args)));
  },
  evaluator({ argumentTypes }) {
    const binary = anyBinary(argumentTypes);
    return (args) => pad(name, args, binary);
  },
});

export const buildingFunctions: readonly ScalarFunction[] = [
  concat,
  concatWithSeparator,
  replace,
  insert,
  repeat,
  space,
  reverse,
  padFunction('lpad', 'start'),
  padFunction('rpad', 'end'),
];
