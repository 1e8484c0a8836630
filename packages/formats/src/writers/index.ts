// What exported files hold besides their values, which the engine encodes.
import { gzipSync, zstdCompressSync } from 'node:zlib';
import type { Compression, ExportEncoding } from '@quern/core';
import { parquetFrame } from './parquet-metadata.ts';
import type { ExportedColumn, FileFrame } from './piece.ts';

export { toLatin1 } from './latin1.ts';
export { type PageKind, pageHeaderOf } from './parquet-metadata.ts';
export { plainWidthOf } from './parquet-schema.ts';
export * from './piece.ts';

const NOTHING = new Uint8Array();
const COMPRESSORS = { gzip: gzipSync, zstd: zstdCompressSync };

/** Arrow's library is slow to load, and few statements need it. */
export const loadArrowWriter = () => import('./arrow.ts');

/** Each piece of a text file is compressed alone: gzip members and zstd frames may follow one another. */
export const compressPiece = (text: Uint8Array, compression: Compression | undefined): Uint8Array =>
  compression ? COMPRESSORS[compression](text) : text;

function textFrame(compression: Compression | undefined): FileFrame {
  let isEmpty = true;
  return {
    start: NOTHING,
    add() {
      isEmpty = false;
    },
    // A file of no bytes is not a compressed file of none.
    end: () => (isEmpty ? compressPiece(NOTHING, compression) : NOTHING),
  };
}

export async function frameOf(encoding: ExportEncoding, columns: readonly ExportedColumn[]): Promise<FileFrame> {
  if (encoding.format === 'parquet') return parquetFrame(columns);
  if (encoding.format === 'arrow') return (await loadArrowWriter()).arrowFrame(columns, encoding.isStream);
  return textFrame(encoding.compression);
}
