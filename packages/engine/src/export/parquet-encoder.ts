// Makes each piece one row group. Nothing in it depends on where in the file it goes.
import type { SqlType } from '@quern/core';
import type { ExportPiece } from '@quern/formats';
import { Growable } from '@quern/storage';
import type { Batch } from '../pipeline/batch.ts';
import type { StepContext } from '../pipeline/step.ts';
import type { Encoder, ExportedRows } from './encoder.ts';
import { ParquetColumn } from './parquet-column.ts';

const GROUP_ROWS = 1 << 17;
const MAX_GROUP_BYTES = 32 << 20;
/** Bounds a group where memory is small. */
const PIECES_PER_GROUP = 2;

export class ParquetEncoder implements Encoder {
  private readonly columns: readonly ParquetColumn[];
  private readonly groupBytes: number;
  private rowCount = 0;

  constructor(context: StepContext, batch: Batch, types: readonly SqlType[]) {
    this.groupBytes = Math.min(MAX_GROUP_BYTES, PIECES_PER_GROUP * context.memory.pieceBytes);
    const scratch = new Growable(context.memory.account);
    context.onRelease(() => scratch.release());
    this.columns = types.map((type) => new ParquetColumn(context, type, scratch));
    batch.beforeDictionariesEnd.push(() => {
      for (const column of this.columns) column.forgetCodes();
    });
  }

  get isFull(): boolean {
    const bytes = this.columns.reduce((sum, { heldBytes }) => sum + heldBytes, 0);
    return this.rowCount >= GROUP_ROWS || bytes >= this.groupBytes;
  }

  add(rows: ExportedRows): void {
    for (const [index, column] of this.columns.entries())
      column.add(rows.vectors[index], rows, rows.stringBytes[index]);
    this.rowCount += rows.count;
  }

  take(): ExportPiece {
    const { rowCount } = this;
    const chunks = this.columns.map((column) => column.take());
    this.rowCount = 0;
    const bytes = Buffer.concat(chunks.flatMap(({ pages }) => pages));
    return { rowCount, bytes, columns: chunks.map(({ summary }) => summary) };
  }
}
