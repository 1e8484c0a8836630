// A table's columns as the columns of a batch whose rows refer to it.
import { type Address, codedVector, type Dictionary, type Vector } from '@quern/wasm';
import type { Batch } from '../pipeline/batch.ts';
import type { StepContext } from '../pipeline/step.ts';
import { gatherVector } from '../rows/gather.ts';
import type { JoinTable } from './table.ts';

/** Numbers of a larger column are picked in a short loop, which overlaps its cache misses. */
const CACHED_BYTES = 1 << 17;

const nothing = (): void => {};

/**
 * `rows` has the 32-bit number of a row of the table at each live position, which may be 0 where `addsNulls` is set.
 * A column is a dictionary with those as its codes, so a function of it can be computed once for each row of the table.
 */
export function defineTableColumns(
  { runtime }: StepContext,
  batch: Batch,
  table: JoinTable,
  rows: Address,
  addsNulls: boolean,
): void {
  for (const { column, vector } of table.columns.values()) {
    const entries: Vector = { ...vector, nulls: vector.nulls || (addsNulls ? table.noRow : 0) };
    const dictionary: Dictionary = { entries, size: table.rowCount + 1, loadAll: nothing, loadFor: nothing };
    const coded = codedVector(rows, 4, dictionary, vector.lasting);
    const isPicked = vector.physical !== 'string' && table.rowCount * vector.width > CACHED_BYTES;
    batch.define(column, () => (isPicked ? gatherVector(runtime, entries, rows, batch) : coded));
  }
}
