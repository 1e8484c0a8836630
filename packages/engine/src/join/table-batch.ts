// A table's columns as the columns of a batch whose rows refer to it.
import { type Address, codedVector, type Dictionary, loadedDictionary, type Vector } from '@quern/wasm';
import type { Batch } from '../pipeline/batch.ts';
import type { StepContext } from '../pipeline/step.ts';
import { gatherVector } from '../rows/gather.ts';
import type { JoinTable, TableVector } from './table.ts';

/** Numbers of a larger column are picked in a short loop, which overlaps its cache misses. */
const CACHED_BYTES = 1 << 17;

const dictionaryOf = (entries: Vector, size: number, addsNulls: boolean): Dictionary =>
  loadedDictionary(entries, size, !addsNulls);

/** The column as one vector, from row 0. `noRow` gives it NULL flags where it has none. */
export function wholeColumn({ vector, repeated }: TableVector, noRow: Address): Vector {
  if (!repeated) return { ...vector, nulls: vector.nulls || noRow };
  const { codes, entries, size } = repeated;
  return codedVector(codes.data, codes.width, dictionaryOf({ ...entries, nulls: noRow }, size, noRow !== 0), true);
}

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
  for (const kept of table.columns.values()) {
    const whole = wholeColumn(kept, addsNulls ? table.noRow : 0);
    const isPicked = whole.dictionary || (whole.physical !== 'string' && table.rowCount * whole.width > CACHED_BYTES);
    const coded = isPicked
      ? undefined
      : codedVector(rows, 4, dictionaryOf(whole, table.rowCount + 1, addsNulls), whole.lasting);
    batch.define(kept.column, () => coded ?? gatherVector(runtime, whole, rows, batch));
  }
}
