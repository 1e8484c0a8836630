import type { Column, SqlType } from '@quern/core';
import type { Vector } from '@quern/wasm';
import { readBlock, type SpilledBlock } from '../../memory/spill-file.ts';
import type { Batch } from '../../pipeline/batch.ts';
import type { StepContext } from '../../pipeline/step.ts';

/** Makes a batch of any block that a partitioner wrote. */
export class BlockReader {
  readonly batch: Batch;
  private readonly context: StepContext;
  private readonly types: readonly SqlType[];
  private vectors: readonly Vector[] = [];

  /** The blocks have vectors of these types, and the columns are the first of them. */
  constructor(
    context: StepContext,
    columns: readonly Column[],
    types: readonly SqlType[] = columns.map(({ type }) => type),
  ) {
    this.context = context;
    this.types = types;
    this.batch = context.newBatch();
    for (const [at, column] of columns.entries()) this.batch.define(column, () => this.vectors[at]);
  }

  read(block: SpilledBlock, rowsAhead?: number): void {
    this.batch.begin(block.rowCount, rowsAhead);
    this.vectors = readBlock(this.context, block, this.types, this.batch.strings).vectors;
  }
}
