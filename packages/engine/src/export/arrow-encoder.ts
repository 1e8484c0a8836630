// Makes each piece one record batch.
import type { SqlType } from '@quern/core';
import { type ExportPiece, loadArrowWriter } from '@quern/formats';
import type { Arena } from '@quern/wasm';
import type { StepContext } from '../pipeline/step.ts';
import { exportChunk } from '../rows/chunk-export.ts';
import { RowBuffer } from '../rows/row-buffer.ts';
import type { Encoder, ExportedRows } from './encoder.ts';

const BATCH_BYTES = 4 << 20;
const TYPICAL_VALUE_BYTES = 8;

export class ArrowEncoder implements Encoder {
  private readonly context: StepContext;
  private readonly buffer: RowBuffer;
  private readonly scratch: Arena;
  private bytes = 0;

  constructor(context: StepContext, types: readonly SqlType[]) {
    this.context = context;
    this.buffer = new RowBuffer(context, types);
    this.scratch = context.newArena();
  }

  get isFull(): boolean {
    return this.bytes >= BATCH_BYTES;
  }

  add(rows: ExportedRows): void {
    this.buffer.append(rows.vectors, rows);
    for (const bytes of rows.stringBytes) this.bytes += bytes + TYPICAL_VALUE_BYTES * rows.count;
  }

  async take(): Promise<ExportPiece> {
    const { vectors, rowCount, types } = this.buffer;
    const chunk = exportChunk(this.context.runtime, this.scratch, vectors, rowCount);
    this.buffer.clear();
    this.bytes = 0;
    return { rowCount, bytes: (await loadArrowWriter()).writeRecordBatch(chunk, types) };
  }
}
