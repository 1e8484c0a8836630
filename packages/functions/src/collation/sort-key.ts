// The key of a text: bytes that compare as the text does under a collation. No key is the start of another, so what
// is appended to one only breaks ties. ASCII is weighed in generated code, and other text in JavaScript.
import { BYTES, type Collation, DEFAULT_COLLATION, type Expression, padsSpaces, type Value } from '@quern/core';
import { forRange, type I32, i32, StaticMemory, variable, when } from '@quern/wasm';
import { anyValueOf, strictCall } from '../binding.ts';
import type { ScalarFunction } from '../declaration.ts';
import { callEvaluator } from '../evaluator.ts';
import { allocateString, SqlVariable, Text, textOf } from '../sql-value.ts';
import { comparingCollation } from './coercion.ts';
import { collationArgument, collationIn } from './collated-call.ts';
import { LEVELS, type Level, WEIGHT_BYTES, weigh } from './weights.ts';

export const ASCII_CHARACTERS = 0x80;
const SPACE = 0x20;
/** An entry of a table is a weight as a key holds it, and then how many of those bytes count. */
const ENTRY_BYTES = 4;

/** Changes a text with `ofAscii`, which also gives the OR of the bytes that it read, or else with `ofAny`. */
export function transformed(text: Text, ofAscii: () => [Text, I32], ofAny: (text: string) => Buffer): Text {
  const result = new SqlVariable(BYTES);
  const [scalar, seenBits] = ofAscii();
  result.set({ scalar });
  const evaluate = ([bytes]: readonly Value[]): Buffer =>
    ofAny(bytes instanceof Uint8Array ? Buffer.from(bytes).toString() : '');
  when(seenBits.and(ASCII_CHARACTERS), () =>
    result.set(callEvaluator(evaluate, [{ type: BYTES, scalar: text }], BYTES)),
  );
  return textOf(result.get());
}

function asciiTable(level: Level): Buffer {
  const table = Buffer.alloc(ASCII_CHARACTERS * ENTRY_BYTES);
  for (let character = 0; character < ASCII_CHARACTERS; character++) {
    for (const weight of level(character)) {
      table.writeUInt16BE(weight, character * ENTRY_BYTES);
      table[character * ENTRY_BYTES + WEIGHT_BYTES] = WEIGHT_BYTES;
    }
  }
  return table;
}

/** Ends each level with a zero, as `weigh` does. */
function weighAscii(text: Text, levels: readonly Level[]): [Text, I32] {
  const start = allocateString(text.length.add(1).mul(WEIGHT_BYTES * levels.length));
  const [end, seenBits] = [variable(start), variable(i32(0))];
  for (const level of levels) {
    const table = new StaticMemory(asciiTable(level)).address();
    forRange(i32(0), text.length, (offset) => {
      const byte = text.address.at(offset).loadI32(1);
      const entry = table.at(byte.and(ASCII_CHARACTERS - 1), ENTRY_BYTES);
      end.get().store(WEIGHT_BYTES, entry.loadI32(WEIGHT_BYTES));
      end.update((address) => address.at(entry.loadI32(1, WEIGHT_BYTES)));
      seenBits.update((bits) => bits.or(byte));
    });
    end.get().store(WEIGHT_BYTES, i32(0));
    end.update((address) => address.add(WEIGHT_BYTES));
  }
  return [new Text(start, end.get().sub(start).toI32()), seenBits.get()];
}

const WHAT_FOLLOWS = { lower: 0, end: 1, higher: 2 };

/**
 * Makes weights compare as if endless spaces followed them. Dropping the trailing ones is not enough, since 'a\t' sorts
 * before 'a'. So the end becomes a space, and each space gets a byte that tells what follows its run. Written backward.
 */
function padded(weights: Text, width: 1 | 2, space: number): Text {
  const room = weights.length.mul(2).add(width + 1);
  const end = allocateString(room).at(room);
  const [start, follows] = [variable(end), variable(i32(WHAT_FOLLOWS.end))];
  const prepend = (byte: I32): void => {
    start.update((address) => address.sub(1));
    start.get().store(1, byte);
  };
  const prependWeight = (weight: I32): void => {
    prepend(weight);
    if (width === 2) prepend(weight.shrUnsigned(8));
  };
  prepend(follows.get());
  prependWeight(i32(space));
  const step = (done: I32): void => {
    const address = weights.address.at(weights.length.sub(done).sub(width));
    const weight = width === 1 ? address.loadI32(1) : address.loadI32(1).shl(8).or(address.loadI32(1, 1));
    when(weight.ne(space), () =>
      follows.set(weight.lt(space).select(i32(WHAT_FOLLOWS.lower), i32(WHAT_FOLLOWS.higher))),
    );
    when(follows.get().ne(WHAT_FOLLOWS.end), () => {
      when(weight.eq(space), () => prepend(follows.get()));
      prependWeight(weight);
    });
  };
  forRange(i32(0), weights.length, step, width);
  return new Text(start.get(), end.sub(start.get()).toI32());
}

export function emitSortKey(text: Text, collation: Collation): Text {
  if (collation === DEFAULT_COLLATION) return text;
  const levels = LEVELS[collation];
  if (levels.length === 0) return padded(text, 1, SPACE);
  const weights = transformed(
    text,
    () => weighAscii(text, levels),
    (characters) => weigh(characters, collation),
  );
  if (!padsSpaces(collation)) return weights;
  return padded(new Text(weights.address, weights.length.sub(WEIGHT_BYTES)), WEIGHT_BYTES, levels[0](SPACE)[0]);
}

export const sortKeyOf = (text: Expression, collation: Collation): Expression =>
  collation === DEFAULT_COLLATION || text.type.kind === 'null'
    ? text
    : strictCall('collation_key', [text, collationArgument(collation)], BYTES);

/** What to compare, byte by byte, in place of these strings. */
export function comparedStrings(strings: readonly Expression[]): Expression[] {
  const collation = comparingCollation(strings);
  return strings.map((text) => sortKeyOf(text, collation));
}

export const collationKey: ScalarFunction = {
  name: 'collation_key',
  arity: [2, 2],
  bind: (args) => strictCall('collation_key', args, BYTES),
  specializesOn: (argument) => argument === 1,
  emit: ([text], { constants }) => emitSortKey(textOf(text), collationIn(constants[1])),
  range: () => anyValueOf(BYTES),
};
