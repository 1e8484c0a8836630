// A column that a segment borrows: some rows of another file's, picked in their stored form as they are read.
import type { SegmentColumn, Zones } from '@quern/storage';
import { type Address, type Arena, BLOCK_ROWS, type Runtime, type Vector, vectorFrom } from '@quern/wasm';
import { gatherVector } from '../rows/gather.ts';

/** Where rows lie further apart than this, most pages between them would be loaded for nothing. */
const MAX_MEAN_GAP = 4 * BLOCK_ROWS;

/** The ascending rows of the other file. */
export interface PickedRows {
  readonly rows: Uint32Array;
  /** Of a copy in the heap. */
  readonly address: Address;
}

/** Each block takes the widest bounds of the other file's blocks that it spans. */
export function zonesOfPicked({ min, max, nullCounts }: Zones, rows: Uint32Array): Zones {
  const blocks = Array.from({ length: Math.ceil(rows.length / BLOCK_ROWS) }, (_, block) => [
    Math.floor(rows[block * BLOCK_ROWS] / BLOCK_ROWS),
    Math.floor(rows[Math.min((block + 1) * BLOCK_ROWS, rows.length) - 1] / BLOCK_ROWS) + 1,
  ]);
  return {
    min: Float64Array.from(blocks, ([start, end]) => Math.min(...min.subarray(start, end))),
    max: Float64Array.from(blocks, ([start, end]) => Math.max(...max.subarray(start, end))),
    nullCounts: Int32Array.from(blocks, ([start, end]) => Math.max(...nullCounts.subarray(start, end))),
  };
}

/** The vector lasts as long as what `arena` holds. */
export function pickRows(
  runtime: Runtime,
  column: SegmentColumn,
  { rows, address }: PickedRows,
  [first, count]: readonly [number, number],
  arena: Arena,
): Vector {
  const span = rows[first + count - 1] - rows[first] + 1;
  if (span <= count * MAX_MEAN_GAP) column.load(rows[first], span);
  else for (const row of rows.subarray(first, first + count)) column.load(row, 1);
  if (span === count) return vectorFrom(column.vector, rows[first]);
  return gatherVector(runtime, column.vector, address + 4 * first, {
    selection: 0,
    count,
    rowCount: count,
    strings: arena,
  });
}
