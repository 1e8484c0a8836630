import type { ExportPiece } from '@quern/formats';
import type { Vector } from '@quern/wasm';
import type { LiveRows } from '../rows/row-copier.ts';

/** Some rows of a batch, always with a selection. The dictionary entries that they use are loaded. */
export interface ExportedRows extends LiveRows {
  readonly vectors: readonly Vector[];
  /** The length of each column's strings together, and 0 for other columns. */
  readonly stringBytes: readonly number[];
}

/** Turns one thread's rows into pieces of a file. */
export interface Encoder {
  /** Whether it holds enough for a piece. */
  readonly isFull: boolean;
  add(rows: ExportedRows): void;
  /** Gives all that it holds, which must be at least a row. It can take more rows at once. */
  take(): ExportPiece | Promise<ExportPiece>;
}
