// The parts of an exported file. Any thread can make a piece, and the coordinator appends them as they come.
import { deserialize, serialize } from 'node:v8';
import type { Chunk, SqlType, StringColumn } from '@quern/core';

/** What a Parquet footer says of one column of a row group. */
export interface ColumnChunkSummary {
  /** Of all its pages, with their headers. */
  readonly bytes: number;
  readonly uncompressedBytes: number;
  /** Of the dictionary's page, which comes first, or 0. */
  readonly dictionaryBytes: number;
  readonly nullCount: number;
  readonly bounds: { readonly min: Uint8Array; readonly max: Uint8Array } | undefined;
}

export interface ExportPiece {
  readonly rowCount: number;
  readonly bytes: Uint8Array;
  /** Only for Parquet. */
  readonly columns?: readonly ColumnChunkSummary[];
}

export interface ExportedColumn {
  readonly name: string;
  readonly type: SqlType;
}

/** What a format has around its pieces. */
export interface FileFrame {
  readonly start: Uint8Array;
  /** Notes that a piece lies at this place in the file. */
  add(piece: ExportPiece, position: number): void;
  end(): Uint8Array;
}

const loneString = (bytes: Uint8Array): StringColumn => ({
  physical: 'string',
  offsets: Int32Array.of(0, bytes.length),
  bytes,
});

/** A piece travels as a result of one row. */
export const chunkOfPiece = ({ bytes, ...details }: ExportPiece): Chunk => ({
  rowCount: 1,
  columns: [loneString(bytes), loneString(serialize(details))],
});

export function pieceOfChunk({ columns: [contents, details] }: Chunk): ExportPiece {
  if (contents.physical !== 'string' || details.physical !== 'string') throw new Error('A chunk holds no piece');
  return { ...deserialize(details.bytes), bytes: contents.bytes };
}
