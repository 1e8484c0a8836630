// Row ids as JavaScript reads them: two 32-bit words a row, its position and then its segment's ordinal.
import { BIGINT, type Column } from '@quern/core';
import type { Batch } from '../pipeline/batch.ts';
import type { StepContext } from '../pipeline/step.ts';
import { allocatePlain, type RowCopier } from './row-copier.ts';

/** Those of the live rows, none of which may be NULL. The words last as long as the batch. */
export function rowIdWords({ heap }: StepContext, copier: RowCopier, batch: Batch, rowId: Column): Uint32Array {
  const dense = allocatePlain(batch.strings, BIGINT, batch.count);
  copier.copy(batch.vector(rowId), BIGINT, batch, dense);
  return heap.view(Uint32Array, dense.data, 2 * batch.count);
}
