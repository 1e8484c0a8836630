// What a window function declares, and what its code can see of a sorted partition.
import type { SqlType } from '@quern/core';
import type { I64 } from '@quern/wasm';
import type { AggregateFunction } from '../declaration.ts';
import type { Scalar, SqlValue } from '../sql-value.ts';

/** The rows from `start` up to but not including `end`. There are none where `end` is not the greater. */
export interface RowSpan {
  readonly start: I64;
  readonly end: I64;
}

/** The row that a result is computed for. Rows are numbered in the window's order, from no particular origin. */
export interface WindowRow {
  readonly index: I64;
  readonly partition: RowSpan;
  /** The rows that tie with this one. */
  peers(): RowSpan;
  /** Counts the partition's sets of peers, from 1. */
  peerSetNumber(): I64;
  frame(): RowSpan;
  /** The call's arguments in any row of the partition. */
  readonly args: readonly ((row: I64) => SqlValue)[];
}

export interface WindowFunction extends Omit<AggregateFunction, 'primitive'> {
  /** What the result depends on. One that reads its frame is computed once for neighbours that have the same. */
  readonly reads: 'partition' | 'peers' | 'frame';
  /** Set where the frame must be a whole partition, in ascending order of the first argument. */
  readonly sortsFirstArgument?: true;
  /** The scalar function that gives the same result from a `WORD_LIST` of the first argument, and the other arguments. */
  readonly selectedBy?: string;
  emit(row: WindowRow, type: SqlType): Scalar | SqlValue;
}
