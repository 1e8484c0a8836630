// Sorts the rows of an upsert into those that can be handled all at once, and those whose order matters.
import type { Table } from '@quern/core';
import type { StatementContext } from '../context.ts';
import { findMatches, findRepeats, uniqueKeysOf } from './collisions.ts';
import { type Staged, splitRowId } from './staging.ts';

/** A fate from 0 up is the position of the first key by which the row meets a row of the table. */
export const INSERTED = -1;
/** A fate from this one down names a batch of rows that go one by one. No two batches touch the same row. */
export const FIRST_BATCH = -2;

/** Sets of staged rows that share a key or a row to update, as a union-find forest. */
class Tangles {
  /** By row: 0 if it is in no set, and otherwise one more than its parent. */
  private readonly parents: Uint32Array;

  constructor(rowCount: number) {
    this.parents = new Uint32Array(rowCount);
  }

  link(left: number, right: number): void {
    const [first, second] = [this.rootOf(left), this.rootOf(right)];
    this.parents[Math.max(first, second)] = Math.min(first, second) + 1;
  }

  /** A parent comes before its children, so it has its batch by then. */
  assignBatches(fates: Int32Array, setsPerBatch: number): void {
    let sets = 0;
    for (let row = 0; row < fates.length; row++) {
      const parent = this.parents[row] - 1;
      if (parent >= 0) fates[row] = parent === row ? FIRST_BATCH - Math.floor(sets++ / setsPerBatch) : fates[parent];
    }
  }

  private rootOf(start: number): number {
    const { parents } = this;
    let row = start;
    parents[row] ||= row + 1;
    while (parents[row] !== row + 1) {
      parents[row] = parents[parents[row] - 1];
      row = parents[row] - 1;
    }
    return row;
  }
}

/** Valid for as long as no update changes a key. With `allInOrder`, every row that updates goes one by one. */
export async function fatesOf(
  staged: Staged,
  table: Table,
  { allInOrder, setsPerBatch }: { allInOrder: boolean; setsPerBatch: number },
  context: StatementContext,
): Promise<Int32Array> {
  const fates = new Int32Array(staged.rowCount).fill(INSERTED);
  const tangles = new Tangles(staged.rowCount);
  // With one key, only rows that share it can meet the same row.
  const mayHaveRivals = staged.rowCount > 1 && uniqueKeysOf(table).length > 1;
  /** By segment and row of the table: one more than the first staged row that meets it. */
  const updaters: Uint32Array[] = [];
  await findMatches(staged, table, context, (index, rowId, key) => {
    if (fates[index] !== INSERTED) return;
    fates[index] = key;
    if (allInOrder) tangles.link(index, index);
    if (!mayHaveRivals) return;
    const [ordinal, row] = splitRowId(rowId);
    updaters[ordinal] ??= new Uint32Array(table.segments[ordinal].rowCount);
    if (updaters[ordinal][row] === 0) updaters[ordinal][row] = index + 1;
    else tangles.link(index, updaters[ordinal][row] - 1);
  });
  const { rows, groups } = await findRepeats(staged, context);
  for (const group of groups) for (const row of rows) if (group[row] !== 0) tangles.link(row, group[row] - 1);
  tangles.assignBatches(fates, setsPerBatch);
  return fates;
}
