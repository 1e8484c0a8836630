import { rowCountOf } from '@quern/core';
import { blameFile, describeRow, piecesOf, readable } from '../columnar.ts';
import { withDistinctNames } from '../field-names.ts';
import type { FileChunk } from '../file-chunk.ts';
import type { FormatReader, PieceRequest } from '../format-reader.ts';
import type { Input } from '../input.ts';
import { chunkBytesFor, MAX_CHUNK_ROWS } from '../limits.ts';
import { goodChunksOf } from '../records.ts';
import { ChunkBytes } from './chunk-bytes.ts';
import { ColumnCursor, type GroupReading } from './column-cursor.ts';
import { Decoder } from './decoder.ts';
import { type ColumnChunk, type Footer, type RowGroup, readFooter } from './footer.ts';
import type { ReadableField } from './schema.ts';
import { mayHoldRows } from './statistics.ts';

const MAX_DICTIONARY_BYTES = 96 * 2 ** 20;
/** What a thread's dictionaries may take of the heap, and its decoded rows outside it. */
const PIECES = { dictionaries: 2, decoded: 4 };
const DECODED_VALUE_BYTES = 6;

/** Some writers make a column of a group one page. Each part unpacks that again, so parts are never very short. */
function partRowsOf(chunks: readonly ColumnChunk[], { rowCount }: RowGroup, pieceBytes: number): number {
  const bytes = chunks.reduce((sum, chunk) => sum + chunk.uncompressedBytes + DECODED_VALUE_BYTES * rowCount, 1);
  return MAX_CHUNK_ROWS * Math.max(1, Math.ceil((PIECES.decoded * pieceBytes * rowCount) / bytes / MAX_CHUNK_ROWS));
}

async function* readRowGroup(
  input: Input,
  fields: readonly ReadableField[],
  group: RowGroup,
  { host, onMalformed }: PieceRequest,
): AsyncGenerator<FileChunk> {
  const wanted = fields.flatMap(({ firstLeaf, leaves }) => group.chunks.slice(firstLeaf, firstLeaf + leaves.length));
  const chunks = await ChunkBytes.open(input, wanted).catch((error) => {
    throw blameFile('Parquet', input, `the row group at row ${group.firstRow + 1}`, error);
  });
  using resources = new DisposableStack();
  const { pieceBytes } = host.memory;
  const limits = {
    partRows: partRowsOf(wanted, group, pieceBytes),
    dictionaryBytesLeft: Math.min(MAX_DICTIONARY_BYTES, PIECES.dictionaries * pieceBytes),
  };
  let reading: GroupReading | undefined;
  const cursors = fields.map((field) => {
    // Counting rows takes no decoder.
    reading ??= { input, decoder: resources.use(Decoder.acquire()), group, ...limits };
    return resources.use(new ColumnCursor(reading, field, chunks.splice(0, field.leaves.length)));
  });
  const sizeOf = (rowCount: number) => cursors.reduce((sum, cursor) => sum + cursor.sizeOf(rowCount), 0);
  for (let rowsLeft = group.rowCount; rowsLeft > 0; ) {
    let rowCount = Math.min(rowsLeft, MAX_CHUNK_ROWS);
    for (const cursor of cursors) rowCount = Math.min(rowCount, await cursor.prepare());
    while (rowCount > 1 && sizeOf(rowCount) > chunkBytesFor(pieceBytes)) rowCount >>= 1;
    if (onMalformed) {
      const firstRow = group.firstRow + group.rowCount - rowsLeft;
      const convert = (field: number, first: number, count: number) => cursors[field].peek(first, count);
      yield* goodChunksOf({ fields, firstRow, rowCount, convert }, rowCount, onMalformed);
      for (const cursor of cursors) cursor.skip(rowCount);
    } else {
      yield { rowCount, columns: cursors.map((cursor) => cursor.take(rowCount)) };
    }
    rowsLeft -= rowCount;
  }
}

const groupsToRead = (footer: Footer, { piece, bounds }: PieceRequest): RowGroup[] =>
  footer.rowGroups.slice(piece.start, piece.end).filter((group) => mayHoldRows(footer, group, bounds));

export const parquetReader: FormatReader<{ readonly kind: 'parquet' }> = {
  async describe(input) {
    const { fields, rowGroups } = await readFooter(input);
    return {
      format: { kind: 'parquet' },
      columns: withDistinctNames(fields),
      hasNames: true,
      pieces: piecesOf(rowGroups.map((group) => group.rowCount)),
      estimatedRows: rowCountOf(rowGroups),
    };
  },

  async *read(input, _file, request) {
    const { piece, columnIndexes, host } = request;
    const footer = await readFooter(input);
    const fields = columnIndexes.map((index) => readable(input, footer.fields[index]));
    const groups = groupsToRead(footer, request);
    host.note('row groups skipped', piece.end - piece.start - groups.length);
    for (const group of groups) {
      host.note('row groups read');
      yield* readRowGroup(input, fields, group, request);
    }
  },

  async locate(input, _file, request, row) {
    let rowInGroup = row;
    for (const group of groupsToRead(await readFooter(input), request)) {
      if (rowInGroup < group.rowCount) return describeRow(input, group.firstRow + rowInGroup);
      rowInGroup -= group.rowCount;
    }
    throw input.changed();
  },
};
