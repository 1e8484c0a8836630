// Functions that measure a string or give a part of it. None of them copies a byte.
import { BIGINT, type Expression, literal, MAX_STRING_BYTES, type Range } from '@quern/core';
import { choose, equalBytes, type I32, type I64, i32, i64, variable, whileLoop } from '@quern/wasm';
import { strictCall, textLiteral } from '../binding.ts';
import { comparingCollation } from '../collation/coercion.ts';
import { foldedText } from '../collation/folding.ts';
import { asInteger, asString } from '../conversion.ts';
import type { CallSite, ScalarFunction } from '../declaration.ts';
import { bindCall } from '../registry.ts';
import { Text, textOf } from '../sql-value.ts';
import { anyBinary, bindStrings, countOf, stringTypeOf } from './arguments.ts';
import { bytesOfFirst, countCharacters, firstCharacters, textAfter } from './characters.ts';
import { findText } from './find-bytes.ts';

const isBinary = (site: CallSite): boolean => anyBinary(site.argumentTypes);
const lengthRange = (): Range => ({ min: 0n, max: BigInt(MAX_STRING_BYTES) });

const length: ScalarFunction = {
  name: 'length',
  aliases: ['octet_length'],
  doc: { usage: 'LENGTH(text)', summary: 'The number of bytes.' },
  arity: [1, 1],
  bind: ([text]) => strictCall('length', [asString(text)], BIGINT),
  emit: ([text]) => textOf(text).length.toI64(),
  cheap: true,
  range: lengthRange,
};

const bitLength: ScalarFunction = {
  name: 'bit_length',
  doc: { usage: 'BIT_LENGTH(text)', summary: 'The number of bits.' },
  arity: [1, 1],
  bind: (args, session) => bindCall('multiply', [length.bind(args, session), literal(8n, BIGINT)], session),
};

const characterLength: ScalarFunction = {
  name: 'char_length',
  aliases: ['character_length'],
  doc: { usage: 'CHAR_LENGTH(text)', summary: 'The number of characters.' },
  arity: [1, 1],
  bind: ([text]) => strictCall('char_length', [asString(text)], BIGINT),
  emit: ([text], site) => countCharacters(textOf(text), isBinary(site)).toI64(),
  range: lengthRange,
};

const ascii: ScalarFunction = {
  name: 'ascii',
  doc: { usage: 'ASCII(text)', summary: 'The first byte, or 0 for an empty string.' },
  arity: [1, 1],
  bind: ([text]) => strictCall('ascii', [asString(text)], BIGINT),
  emit: ([text]) => textOf(text).length.select(textOf(text).address.loadI64(1), i64(0)),
  range: () => ({ min: 0n, max: 255n }),
};

const bindSlice = (name: string, [text, ...counts]: readonly Expression[]): Expression =>
  strictCall(name, [asString(text), ...counts.map(asInteger)], stringTypeOf([text]));

/** Position 0, and a position before the start, leave nothing. */
function fromPosition(text: Text, position: I64, binary: boolean): Text {
  const skipped = choose(
    position.lt(0),
    () => countCharacters(text, binary).toI64().add(position),
    () => position.sub(1),
  );
  return textAfter(text, skipped.lt(0).select(text.length, bytesOfFirst(text, skipped, binary)));
}

const substring: ScalarFunction = {
  name: 'substring',
  aliases: ['substr', 'mid'],
  doc: {
    usage: 'SUBSTRING(text, position[, length])',
    summary: 'The characters from a position on. The first is at 1, and the last at -1.',
  },
  arity: [2, 3],
  bind: (args) => bindSlice('substring', args),
  emit([text, position, count], site) {
    const rest = fromPosition(textOf(text), countOf(position), isBinary(site));
    return count ? firstCharacters(rest, countOf(count), isBinary(site)) : rest;
  },
};

const left: ScalarFunction = {
  name: 'left',
  doc: { usage: 'LEFT(text, length)', summary: 'The first characters.' },
  arity: [2, 2],
  bind: (args) => bindSlice('left', args),
  emit: ([text, count], site) => firstCharacters(textOf(text), countOf(count), isBinary(site)),
};

const right: ScalarFunction = {
  name: 'right',
  doc: { usage: 'RIGHT(text, length)', summary: 'The last characters.' },
  arity: [2, 2],
  bind: (args) => bindSlice('right', args),
  emit([value, count], site) {
    const [text, binary] = [textOf(value), isBinary(site)];
    return textAfter(text, bytesOfFirst(text, countCharacters(text, binary).toI64().sub(countOf(count)), binary));
  },
};

type Side = 'start' | 'end';

function trimSide(text: Text, unwanted: Text, side: Side): Text {
  const kept = variable(text.length);
  const startOfKept = (): I64 => (side === 'start' ? text.address.at(text.length.sub(kept.get())) : text.address);
  whileLoop(
    () => kept.get().ge(unwanted.length).and(unwanted.length.gt(0)),
    ({ exit }) => {
      const rest = kept.get().sub(unwanted.length);
      const edge = side === 'start' ? startOfKept() : text.address.at(rest);
      exit.jumpIf(equalBytes(edge, unwanted.address, unwanted.length).not());
      kept.set(rest);
    },
  );
  return new Text(startOfKept(), kept.get());
}

const trimFunction = (name: string, sides: readonly Side[], usage: string): ScalarFunction => ({
  name,
  doc: { usage, summary: `Removes spaces, or repeats of a string, from the ${sides.join(' and the ')}.` },
  arity: [1, 2],
  bind: ([text, unwanted = textLiteral(' ')]) => bindStrings(name, [text, unwanted]),
  emit: ([text, unwanted]) => sides.reduce((rest, side) => trimSide(rest, textOf(unwanted), side), textOf(text)),
});

function positionOf(needle: Text, text: Text, start: I64, binary: boolean): I32 {
  const skipped = start.sub(1);
  const rest = textAfter(text, bytesOfFirst(text, skipped, binary));
  const offset = findText(rest, needle);
  const found = (): I32 => {
    const before = countCharacters(new Text(text.address, text.length.sub(rest.length).add(offset)), binary);
    // An empty needle is found even where the start lies outside the text.
    return skipped.leUnsigned(before.toI64()).select(before.add(1), i32(0));
  };
  return choose(offset.ge(0), found, () => i32(0));
}

function bindLocate([needle, text, ...start]: readonly Expression[]): Expression {
  const strings = [needle, text].map(asString);
  const collation = comparingCollation(strings);
  return strictCall('locate', [...strings.map((part) => foldedText(part, collation)), ...start.map(asInteger)], BIGINT);
}

const locate: ScalarFunction = {
  name: 'locate',
  aliases: ['position'],
  doc: { usage: 'LOCATE(part, text[, position])', summary: 'Where the part first occurs, counting from 1, or else 0.' },
  arity: [2, 3],
  bind: bindLocate,
  emit: ([needle, text, start], site) =>
    positionOf(textOf(needle), textOf(text), start ? countOf(start) : i64(1), isBinary(site)).toI64(),
  range: () => ({ min: 0n, max: BigInt(MAX_STRING_BYTES + 1) }),
};

const inString: ScalarFunction = {
  name: 'instr',
  doc: { usage: 'INSTR(text, part)', summary: 'LOCATE with its arguments the other way round.' },
  arity: [2, 2],
  bind: ([text, needle]) => bindLocate([needle, text]),
};

export const slicingFunctions: readonly ScalarFunction[] = [
  length,
  bitLength,
  characterLength,
  ascii,
  substring,
  left,
  right,
  trimFunction('trim', ['start', 'end'], 'TRIM([[BOTH | LEADING | TRAILING] [unwanted] FROM] text)'),
  trimFunction('ltrim', ['start'], 'LTRIM(text[, unwanted])'),
  trimFunction('rtrim', ['end'], 'RTRIM(text[, unwanted])'),
  locate,
  inString,
];
