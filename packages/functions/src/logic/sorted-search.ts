// Finds a value among constants that are in ascending order.
import { physicalOf, UNSIGNED_BIGINT, type Value, writeWords } from '@quern/core';
import { CELL, type I32, I64, i32, loadPrefix, PLAIN_WIDTH, reverseBytes, StaticMemory } from '@quern/wasm';
import { equalScalars, lessThan, loadScalar, type Scalar, type SqlValue, Text } from '../sql-value.ts';
import { isAmongWords } from './word-set.ts';

export type Constant = NonNullable<Value>;

export function ascending(left: Constant, right: Constant): number {
  if (left instanceof Uint8Array && right instanceof Uint8Array) return Buffer.compare(left, right);
  return left < right ? -1 : left > right ? 1 : 0;
}

/** The values as a plain vector holds them. A string's address is an offset from the start, and its bytes follow. */
function layOut(values: readonly Constant[], width: number): Buffer {
  const words = new BigInt64Array((values.length * width) / 8);
  const floats = new Float64Array(words.buffer);
  const parts: Uint8Array[] = [new Uint8Array(words.buffer)];
  let end = words.byteLength;
  for (const [index, value] of values.entries()) {
    const at = (index * width) / 8;
    if (typeof value === 'bigint') writeWords(words, at, width / 8, value);
    else if (typeof value === 'number') floats[at] = value;
    else {
      words[at + CELL.length / 8] = BigInt(value.length);
      words[at + CELL.address / 8] = BigInt(end);
      parts.push(value);
      end += value.length;
    }
  }
  return Buffer.concat(parts);
}

interface Match {
  readonly isFound: I32;
  /** That of some constant, even where none is equal. */
  readonly position: I32;
}

/** Strings of at most this many bytes are searched as words: their bytes from the top, and then their length. */
const MAX_WORD_BYTES = 7;

const isShort = (constant: Constant): constant is Uint8Array =>
  constant instanceof Uint8Array && constant.length <= MAX_WORD_BYTES;

const wordOfConstant = (bytes: Uint8Array): bigint =>
  Buffer.concat([bytes], 8).readBigUInt64BE() | BigInt(bytes.length);

/** A longer string gets a length that no constant has. */
function wordOfText({ address, length }: Text): SqlValue {
  const lastByte = length.le(MAX_WORD_BYTES).select(length, i32(0xff));
  return { type: UNSIGNED_BIGINT, scalar: reverseBytes(loadPrefix(address, length)).or(lastByte.toI64()) };
}

/** Beyond this many, a hash takes fewer steps. */
const MAX_SEARCHED_WORDS = 32;

export function isAmong(value: SqlValue, constants: readonly Constant[]): I32 {
  const { scalar } = value;
  if (scalar instanceof Text && constants.every(isShort))
    return isAmong(wordOfText(scalar), constants.map(wordOfConstant));
  const words = constants.filter((constant) => typeof constant === 'bigint');
  const hashed = scalar instanceof I64 && words.length > MAX_SEARCHED_WORDS ? isAmongWords(scalar, words) : undefined;
  return hashed ?? searchAmong(value, constants.toSorted(ascending)).isFound;
}

/** A binary search, unrolled and without branches, since their outcomes could not be predicted. */
export function searchAmong({ scalar, type }: SqlValue, constants: readonly Constant[]): Match {
  if (scalar instanceof Text && constants.every(isShort))
    return searchAmong(wordOfText(scalar), constants.map(wordOfConstant));
  const physical = physicalOf(type);
  const width = PLAIN_WIDTH[physical];
  const table = new StaticMemory(layOut(constants, width)).address();
  const entryAt = (address: I64): Scalar => {
    const entry = loadScalar(physical, address);
    return entry instanceof Text ? new Text(table.add(entry.address), entry.length) : entry;
  };
  let first = table;
  for (let count = constants.length; count > 1; count -= count >> 1) {
    const middle = first.add((count >> 1) * width);
    first = lessThan(scalar, entryAt(middle), type).select(first, middle);
  }
  return { isFound: equalScalars(scalar, entryAt(first)), position: first.sub(table).divUnsigned(width).toI32() };
}
