// Arrays whose values are codes into a dictionary.
import { columnOf, type StringColumn, type Value, valueAt } from '@quern/core';
import type { Int } from 'apache-arrow';
import { mapInteger } from './scalar-types.ts';
import { requireRoom, TooManyBytes } from './string-conversions.ts';
import { type ArrowArray, BadValue, type Mapping, Values } from './values.ts';

/** A chunk's size is only estimated from its codes, so this bounds what a block of its rows can stand for. */
const MAX_ENTRY_BYTES = 16 * 1024;

/** The entries as strings that rows can go on referring to. Absent if one is NULL, long, or bad. */
export function sharedEntries(entries: Values, { convert }: Mapping): StringColumn | undefined {
  try {
    const column = convert(entries);
    if (column.physical !== 'string' || column.nulls) return undefined;
    const { offsets } = column;
    for (let entry = 0; entry < entries.count; entry++) {
      if (offsets[entry + 1] - offsets[entry] > MAX_ENTRY_BYTES) return undefined;
    }
    return column;
  } catch (error) {
    if (error instanceof BadValue || error instanceof TooManyBytes) return undefined;
    throw error;
  }
}

export function codesOf(values: Values, indices: Int, size: number): Int32Array {
  const { nulls, values: stored } = mapInteger(indices).convert(values);
  const codes = new Int32Array(values.count);
  for (let row = 0; row < codes.length; row++) {
    if (nulls?.[row]) continue;
    const code = Number(stored[row]);
    if (code < 0 || code >= size) throw new Error('a code is not in its dictionary');
    codes[row] = code;
  }
  return codes;
}

/** Gives a reader of each row's entry. Each part of a dictionary is read once, however many batches use it. */
export function lookingUp<T>(indices: Int, read: (entries: Values) => T[]): (values: Values) => (T | null)[] {
  const known = new WeakMap<readonly ArrowArray[], { partCount: number; entries: T[] }>();
  return (values) => {
    const parts = values.array.dictionary;
    const state = known.get(parts) ?? { partCount: 0, entries: [] };
    known.set(parts, state);
    for (; state.partCount < parts.length; state.partCount++) {
      for (const entry of read(new Values(parts[state.partCount]))) state.entries.push(entry);
    }
    const codes = codesOf(values, indices, state.entries.length);
    return Array.from(codes, (code, row) => (values.nulls?.[row] ? null : state.entries[code]));
  };
}

/** Puts each row's entry in the place of its code. A bad entry fails only the rows that have it. */
export function expanded(indices: Int, { type, convert }: Mapping): Mapping {
  const read = (entries: Values): (Value | BadValue)[] => {
    const { array, first, count } = entries;
    try {
      const column = convert(entries);
      return Array.from({ length: count }, (_, entry) => valueAt(column, entry, type));
    } catch (error) {
      if (!(error instanceof BadValue || error instanceof TooManyBytes)) throw error;
      if (count === 1 && error instanceof BadValue) return [error];
      const half = count >> 1;
      return read(new Values(array, first, half)).concat(read(new Values(array, first + half, count - half)));
    }
  };
  const lookUp = lookingUp(indices, read);
  return {
    type,
    convert(values) {
      let byteCount = 0;
      const rows = lookUp(values).map((entry, row) => {
        if (entry instanceof BadValue) throw new BadValue(entry.kind, entry.message, row);
        if (entry instanceof Uint8Array) byteCount += entry.length;
        return entry;
      });
      requireRoom(byteCount, values.count);
      return columnOf(type, rows);
    },
  };
}
