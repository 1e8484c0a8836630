import { type Address, BLOCK_ROWS, vectorFrom } from '@quern/wasm';
import type { Batch } from '../pipeline/batch.ts';
import type { Source, StepContext } from '../pipeline/step.ts';
import { selectLive } from './live-rows.ts';
import type { JoinTable } from './table.ts';
import { wholeColumn } from './table-batch.ts';

/** Keeps the rows whose byte in `matches` is set, or is not. */
export function keepLeftovers(
  context: StepContext,
  batch: Batch,
  selection: Address,
  matches: Address,
  matched: boolean,
): void {
  const count = selectLive(
    context,
    'leftovers',
    batch,
    selection,
    [matches, Number(matched)],
    (flags, wanted) => (position) => flags.at(position).loadI64(1).eq(wanted),
  );
  batch.select(selection, count);
}

/** The rows of a table that were matched, or were not. `claim` gives the index of this thread's next block. */
export function leftoversSource(context: StepContext, table: JoinTable, matched: boolean, claim: () => number): Source {
  const batch = context.newBatch();
  const selection = context.arena.allocate(4 * BLOCK_ROWS);
  let firstRow = 1;
  for (const kept of table.columns.values()) {
    const whole = wholeColumn(kept, 0);
    batch.define(kept.column, () => vectorFrom(whole, firstRow));
  }
  const next = (): boolean => {
    firstRow = 1 + BLOCK_ROWS * claim();
    if (firstRow > table.rowCount) return false;
    batch.begin(Math.min(BLOCK_ROWS, table.rowCount + 1 - firstRow), table.rowCount + 1 - firstRow);
    keepLeftovers(context, batch, selection, table.matched + firstRow, matched);
    return true;
  };
  return { batch, next };
}
