// Reads the pieces of any number of files, and supplies the columns that a file doesn't hold itself.
import assert from 'node:assert';
import type { FileSource, ScannedFile } from '@quern/core';
import type { FileChunk, PieceRequest } from '@quern/formats';
import type { Batch } from '../pipeline/batch.ts';
import type { Source, StepContext } from '../pipeline/step.ts';
import { ChunkSource } from '../rows/chunk-source.ts';
import { constantColumn, positionColumn } from './supplied-columns.ts';

/** The readers are large, and most threads never need them. */
const formats = () => import('@quern/formats');

interface Piece extends ScannedFile {
  /** Among the pieces of its file. */
  readonly index: number;
}

export class FileScan implements Source {
  readonly batch: Batch;
  private readonly context: StepContext;
  private readonly plan: FileSource;
  private readonly chunks: ChunkSource;
  private piece: Piece | undefined;
  /** The row of the piece at which the current chunk begins. */
  private chunkRow = 0;

  /** `claim` gives the index of the next piece that this thread should read. */
  constructor(context: StepContext, plan: FileSource, claim: () => number) {
    const reader = this.read(claim);
    const columns = plan.columns.map(({ column }) => column);
    this.context = context;
    this.plan = plan;
    this.chunks = new ChunkSource(context, columns, async () => (await reader.next()).value ?? undefined);
    this.batch = this.chunks.batch;
    context.onRelease(() => void reader.return().catch(() => {}));
  }

  next(): boolean | Promise<boolean> {
    return this.chunks.next();
  }

  /** Says where in its file a row of the current batch is. */
  async locate(position: number): Promise<string> {
    assert(this.piece);
    const request = { ...this.requestFor(this.piece), host: this.context.child() };
    return (await formats()).locateRow(this.piece.file, request, this.chunkRow + this.chunks.firstRow + position);
  }

  private requestFor({ file, origins, index }: Piece): PieceRequest {
    const { columns, bounds = [] } = this.plan;
    return {
      piece: file.pieces[index],
      columnIndexes: columns.map((column) => origins[column.index]).filter((origin) => typeof origin === 'number'),
      bounds: bounds.flatMap((bound) => {
        const origin = origins[bound.index];
        return typeof origin === 'number' ? [{ ...bound, index: origin }] : [];
      }),
      host: this.context,
      onMalformed(error) {
        throw error;
      },
    };
  }

  private async *read(claim: () => number): AsyncGenerator<FileChunk, void> {
    const pieces = this.plan.files.flatMap((scanned) => scanned.file.pieces.map((_, index) => ({ ...scanned, index })));
    for (let next = claim(); next < pieces.length; next = claim()) yield* this.readPiece(pieces[next]);
  }

  private async *readPiece(piece: Piece): AsyncGenerator<FileChunk, void> {
    const { readPiece } = await formats();
    [this.piece, this.chunkRow] = [piece, 0];
    let ownColumns = 0;
    const suppliers = this.plan.columns.map(({ column, index }) => {
      const origin = piece.origins[index];
      if (typeof origin === 'number') {
        const own = ownColumns++;
        return (chunk: FileChunk) => chunk.columns[own];
      }
      if ('value' in origin) return constantColumn(column.type, origin.value);
      return (chunk: FileChunk) => positionColumn(origin.firstPiece + piece.index, this.chunkRow, chunk.rowCount);
    });
    for await (const chunk of readPiece(piece.file, this.requestFor(piece))) {
      yield { ...chunk, columns: suppliers.map((supply) => supply(chunk)) };
      this.chunkRow += chunk.rowCount;
    }
  }
}
