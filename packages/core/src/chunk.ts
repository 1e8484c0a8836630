// Rows in ordinary JavaScript memory, laid out as Arrow lays them out. Chunks enter and leave the engine:
// literal rows, the contents of files, exchanges between workers, and results.
import { isUnsigned64, physicalOf, type SqlType, type Value } from './types.ts';

interface Nullable {
  /** One byte a row: 1 for NULL, else 0. Absent when no row is NULL. The value under a NULL means nothing. */
  readonly nulls?: Uint8Array;
}

export type IntegerArray = Int8Array | Int16Array | Int32Array | BigInt64Array;

/** Any width that holds the values. A BIGINT UNSIGNED is held as the signed number with the same 64 bits. */
export interface IntegerColumn extends Nullable {
  readonly physical: 'int64';
  readonly values: IntegerArray;
}

/** Two's complement, two or four words a row, lowest first. */
export interface WideColumn extends Nullable {
  readonly physical: 'int128' | 'int256';
  readonly values: BigInt64Array;
}

export interface FloatColumn extends Nullable {
  readonly physical: 'float64';
  readonly values: Float64Array;
}

/** Row i is `bytes[offsets[i] .. offsets[i + 1]]`. */
export interface StringColumn extends Nullable {
  readonly physical: 'string';
  readonly offsets: Int32Array;
  readonly bytes: Uint8Array;
}

export type ChunkColumn = IntegerColumn | WideColumn | FloatColumn | StringColumn;

export interface Chunk {
  readonly rowCount: number;
  readonly columns: readonly ChunkColumn[];
}

export const WORDS = { int64: 1, int128: 2, int256: 4 } as const;

export function readWords(words: BigInt64Array, at: number, count: number): bigint {
  let value = words[at + count - 1];
  for (let word = count - 2; word >= 0; word--) value = (value << 64n) | BigInt.asUintN(64, words[at + word]);
  return value;
}

export function writeWords(words: BigInt64Array, at: number, count: number, value: bigint): void {
  for (let word = 0; word < count; word++) words[at + word] = value >> BigInt(64 * word);
}

export function valueAt(column: ChunkColumn, row: number, type: SqlType): Value {
  if (column.nulls?.[row]) return null;
  switch (column.physical) {
    case 'int64':
      return isUnsigned64(type) ? BigInt.asUintN(64, BigInt(column.values[row])) : BigInt(column.values[row]);
    case 'float64':
      return column.values[row];
    case 'string':
      return column.bytes.subarray(column.offsets[row], column.offsets[row + 1]);
    default:
      return readWords(column.values, row * WORDS[column.physical], WORDS[column.physical]);
  }
}

function stringColumnOf(values: readonly Value[]): Pick<StringColumn, 'offsets' | 'bytes'> {
  const strings = values.map((value) => (value instanceof Uint8Array ? value : new Uint8Array()));
  const offsets = new Int32Array(values.length + 1);
  for (const [row, string] of strings.entries()) offsets[row + 1] = offsets[row] + string.length;
  const bytes = new Uint8Array(offsets[values.length]);
  for (const [row, string] of strings.entries()) bytes.set(string, offsets[row]);
  return { offsets, bytes };
}

export function columnOf(type: SqlType, values: readonly Value[]): ChunkColumn {
  const nulls = values.includes(null) ? Uint8Array.from(values, (value) => Number(value === null)) : undefined;
  const physical = physicalOf(type);
  if (physical === 'string') return { physical, nulls, ...stringColumnOf(values) };
  if (physical === 'float64') return { physical, nulls, values: Float64Array.from(values, Number) };
  const words = new BigInt64Array(values.length * WORDS[physical]);
  for (const [row, value] of values.entries()) {
    if (typeof value === 'bigint') writeWords(words, row * WORDS[physical], WORDS[physical], value);
  }
  return { physical, nulls, values: words };
}

export function chunkOf(types: readonly SqlType[], rows: readonly (readonly Value[])[]): Chunk {
  const valuesOf = (index: number): Value[] => rows.map((row) => row[index]);
  return { rowCount: rows.length, columns: types.map((type, index) => columnOf(type, valuesOf(index))) };
}

/** Of chunks, segments or blocks together. */
export const rowCountOf = (parts: readonly { readonly rowCount: number }[]): number =>
  parts.reduce((rows, { rowCount }) => rows + rowCount, 0);

/** Arrow's form of a column's NULL flags: a bit a row, set where there is a value. It is empty without flags. */
export function packValidity(nulls: Uint8Array | undefined, rowCount: number): { bitmap: Buffer; nullCount: number } {
  const bitmap = Buffer.alloc(nulls ? Math.ceil(rowCount / 8) : 0);
  let nullCount = 0;
  for (let row = 0; nulls && row < rowCount; row++) {
    bitmap[row >> 3] |= (nulls[row] ^ 1) << (row & 7);
    nullCount += nulls[row];
  }
  return { bitmap, nullCount };
}
