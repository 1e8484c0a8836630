// How a column lies in the heap. Storage fills vectors, and generated code reads them in place.
import type { Physical } from '@quern/core';
import type { Address } from './heap.ts';

/** The rows that a pipeline handles at a time, and that one entry of a zone map covers. */
export const BLOCK_ROWS = 8192;

/** A string is a cell of 16 bytes that points at its bytes. */
export const CELL = { length: 0, hash: 4, address: 8, bytes: 16 } as const;

/** Where a string lies in a block of a text file. A NULL has a negative length. */
export const SPAN = { start: 0, length: 4, bytes: 8 } as const;

/** The bytes that a value takes in a plain vector. */
export const PLAIN_WIDTH: Readonly<Record<Physical, number>> = {
  int64: 8,
  int128: 16,
  int256: 32,
  float64: 8,
  string: CELL.bytes,
};

/**
 * A vector is one of:
 * - plain: `width` is `PLAIN_WIDTH[physical]`, and `data` holds the values;
 * - narrow, for integers: `width` is 0, 1, 2 or 4, and a value is `base + step * stored` in wrapping 64-bit
 *   arithmetic, where `stored` is unsigned, or 0 at width 0. A wide decimal that fits 64 bits may be narrow, or
 *   have width 8, and is then extended with its sign;
 * - spans, for strings: `data` holds a `SPAN` a row, whose start counts from the address `base`;
 * - coded: `dictionary` is set, `width` is 0, 1, 2 or 4, `stored` is an index into its entries, and `nulls` is 0.
 */
export interface Vector {
  readonly physical: Physical;
  readonly data: Address;
  readonly width: number;
  /** One byte a row: 1 for NULL, else 0. 0 where no row is NULL. A NULL string's cell is an empty string's. */
  readonly nulls: Address;
  readonly base: bigint;
  readonly step: bigint;
  /** Of a narrow vector that is read from a segment: one more than the highest `stored` there. Otherwise 0. */
  readonly span: number;
  /** Whether the cells of strings hold `hashBytes` of their bytes. */
  readonly hashed: boolean;
  /** Whether the bytes of its strings outlive the query, so that an operator may keep their addresses. */
  readonly lasting: boolean;
  readonly dictionary: Dictionary | undefined;
}

/** Values that codes stand for. NULL is an entry like any other, so a function of an entry is a function of a row. */
export interface Dictionary {
  /** Not coded. Only the entries that have been loaded can be read. */
  readonly entries: Vector;
  readonly size: number;
  /** Set where no row has code 0. That entry is zeros, which may be no valid value, so no function may see it. */
  readonly skipsFirst?: boolean;
  loadAll(): void;
  /**
   * Loads at least the entries that `count` rows of `codes` use: the rows whose 32-bit numbers are at `selection`,
   * or the first rows where that is 0. Returns at once when all are loaded.
   */
  loadFor(codes: Vector, selection: Address, count: number): void;
  /** Set where the entries are distinct strings in ascending order, after the NULL entry if `entries.nulls` is set. */
  readonly sorted?: SortedStrings;
}

export interface SortedStrings {
  /** Once all are loaded, the entries' bytes lie here in order, with nothing between them. */
  readonly bytes: Address;
  readonly byteLength: number;
  /** The code of the first string that is not less than this one, or `size`; and whether it equals it. */
  search(string: Uint8Array): { readonly code: number; readonly found: boolean };
}

/** Every vector is made here or copied from one that was, so that all have one shape for V8. */
export function plainVector(physical: Physical, data: Address, nulls = 0, hashed = false, lasting = false): Vector {
  const width = PLAIN_WIDTH[physical];
  return { physical, data, width, nulls, base: 0n, step: 1n, span: 0, hashed, lasting, dictionary: undefined };
}

export function narrowVector(
  physical: Physical,
  data: Address,
  width: number,
  nulls: Address,
  base: bigint,
  step: bigint,
  span = 0,
): Vector {
  return { physical, data, width, nulls, base, step, span, hashed: false, lasting: false, dictionary: undefined };
}

export function codedVector(data: Address, width: number, dictionary: Dictionary, lasting = false): Vector {
  const { physical, hashed } = dictionary.entries;
  return { physical, data, width, nulls: 0, base: 0n, step: 1n, span: 0, hashed, lasting, dictionary };
}

/** The same vector, starting at a later row. */
export function vectorFrom(vector: Vector, row: number): Vector {
  const { physical, width, base, step, span, hashed, lasting, dictionary } = vector;
  const data = vector.data + row * width;
  const nulls = vector.nulls && vector.nulls + row;
  return { physical, data, width, nulls, base, step, span, hashed, lasting, dictionary };
}

const nothing = (): void => {};

/** A dictionary whose entries can all be read already. */
export function loadedDictionary(entries: Vector, size: number, skipsFirst = false): Dictionary {
  return { entries, size, skipsFirst, loadAll: nothing, loadFor: nothing };
}
