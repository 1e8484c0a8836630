// How a call's kernel reaches the rows of a unit that lies in the heap.
import type { SqlType } from '@quern/core';
import type { SqlValue, SqlVariable, WindowRow } from '@quern/functions';
import type { I64 } from '@quern/wasm';
import { recordAt } from '../sorting/records.ts';
import { loadSlot, slotBytes, storeSlot } from './carried-state.ts';
import type { MarkLayout } from './marks.ts';

/** For each row, the state of an aggregate over the rows from it to some later one. */
export interface Suffixes {
  load(row: I64): SqlValue;
  /** `own` is the state of the row alone. */
  store(row: I64, suffix: SqlValue, own: SqlValue): void;
}

/** Copies strings that would not outlast the page that they were read from. */
export interface StringKeeper {
  /** The copy lasts for this batch and the next. */
  copy(value: SqlValue): SqlValue;
  /** Renews the copy in a variable when a batch begins. */
  carry(value: SqlVariable): void;
  /** Gives a function that moves the variable's string to a buffer, in place of the one that it had before. */
  holder(value: SqlVariable): () => void;
}

export type RowPlace = Pick<WindowRow, 'partition' | 'peers' | 'peerSetNumber'>;

export interface UnitCode {
  readonly keeper?: StringKeeper;
  recordAt(row: I64): I64;
  /** Is emitted once, and runs for each row in order. */
  placeOf(row: I64): RowPlace;
  suffixes(type: SqlType, stateOf: (row: I64) => SqlValue): Suffixes;
}

export const suffixesIn = (type: SqlType, slotAt: (row: I64, bytes: number) => I64): Suffixes => ({
  load: (row) => loadSlot(slotAt(row, slotBytes(type)), type),
  store: (row, suffix) => storeSlot(slotAt(row, slotBytes(type)), suffix),
});

export const residentCode = (layout: MarkLayout, addresses: I64, marks: I64, slots: I64): UnitCode => ({
  recordAt: (row) => recordAt(addresses, row),
  placeOf: (row) => ({
    partition: layout.partition(marks, row),
    peers: () => layout.peers(marks, row),
    peerSetNumber: () => layout.peerSetNumber(marks, row),
  }),
  suffixes: (type) => suffixesIn(type, (row, bytes) => slots.at(row, bytes)),
});
