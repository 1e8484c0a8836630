import { notSupported, QuernError } from '@quern/core';
import { blameFile, rememberingLatest } from '../columnar.ts';
import type { Input } from '../input.ts';
import { type Field, fieldsOf } from './schema.ts';
import {
  COLUMN,
  COLUMN_CHUNK,
  COLUMN_ORDER,
  ENCRYPTED_MAGIC,
  FILE,
  MAGIC,
  ROW_GROUP,
  TRAILER_BYTES,
} from './specification.ts';
import { type Struct, ThriftReader } from './thrift.ts';

const MAX_FOOTER_BYTES = 64 * 2 ** 20;
/** Most footers come with the first read. */
const TAIL_BYTES = 128 * 1024;
/** Before its version 4, this writer compared the bytes of decimals wrongly. */
const MISORDERS_DECIMALS = /^parquet-cpp(-arrow)? version [0-3]\./;

/** One column of one row group. */
export interface ColumnChunk {
  readonly firstPage: number;
  /** Old writers left a page header out of this, so it only guides reading ahead. */
  readonly compressedBytes: number;
  /** Only guides how many rows are decoded at once. */
  readonly uncompressedBytes: number;
  readonly codec: number;
  /** Counts NULLs and empty lists too. */
  readonly valueCount: number;
  readonly statistics: Struct | undefined;
}

export interface RowGroup {
  readonly firstRow: number;
  readonly rowCount: number;
  /** By leaf. */
  readonly chunks: readonly ColumnChunk[];
}

export interface Footer {
  readonly fields: readonly Field[];
  readonly rowGroups: readonly RowGroup[];
  /** By leaf: whether the file says that its statistics follow the order of its type. */
  readonly isOrdered: readonly boolean[];
  readonly misordersDecimals: boolean;
}

function columnChunkOf(chunk: Struct): ColumnChunk {
  if (chunk.text(COLUMN_CHUNK.filePath)) throw notSupported('Parquet files that keep their data in other files');
  const metadata = chunk.struct(COLUMN_CHUNK.metadata);
  if (!metadata) throw new Error('a column has no metadata');
  // Writers put 0 for an offset that they don't have.
  const offsets = [metadata.count(COLUMN.dataOffset), metadata.optionalInteger(COLUMN.dictionaryOffset) ?? 0];
  return {
    firstPage: Math.min(...offsets.filter((offset) => offset > 0)),
    compressedBytes: metadata.count(COLUMN.compressedBytes),
    uncompressedBytes: metadata.optionalInteger(COLUMN.uncompressedBytes) ?? 0,
    codec: metadata.count(COLUMN.codec),
    valueCount: metadata.count(COLUMN.valueCount),
    statistics: metadata.struct(COLUMN.statistics),
  };
}

function footerOf(file: Struct): Footer {
  if (file.struct(FILE.encryption)) throw notSupported('encrypted Parquet files');
  const { fields, leafCount } = fieldsOf(file.structs(FILE.schema));
  const rowGroups: RowGroup[] = [];
  let firstRow = 0;
  for (const group of file.structs(FILE.rowGroups)) {
    const chunks = group.structs(ROW_GROUP.columns).map(columnChunkOf);
    if (chunks.length !== leafCount) throw new Error('a row group does not match the schema');
    const rowCount = group.count(ROW_GROUP.rowCount);
    rowGroups.push({ firstRow, rowCount, chunks });
    firstRow += rowCount;
  }
  // Some writers leave the total at 0.
  if (![0, firstRow].includes(file.count(FILE.rowCount))) throw new Error('the counts of rows disagree');
  const isOrdered = file.structs(FILE.columnOrders).map((order) => order.struct(COLUMN_ORDER.byType) !== undefined);
  return { fields, rowGroups, isOrdered, misordersDecimals: MISORDERS_DECIMALS.test(file.text(FILE.createdBy) ?? '') };
}

async function footerBytes(input: Input): Promise<Buffer> {
  const tail = await input.read(Math.max(0, input.size - TAIL_BYTES), TAIL_BYTES);
  const trailer = tail.subarray(-TRAILER_BYTES);
  const magic = trailer.subarray(TRAILER_BYTES - MAGIC.length);
  if (magic.equals(ENCRYPTED_MAGIC)) throw notSupported('encrypted Parquet files');
  if (!magic.equals(MAGIC)) {
    if ((await input.read(0, MAGIC.length)).equals(MAGIC))
      throw new Error('it is missing, so the file may be cut short');
    throw new QuernError('damagedFile', `'${input.label}' is ${input.size ? 'not a Parquet file' : 'empty'}`);
  }
  const length = trailer.readUInt32LE();
  const start = input.size - TRAILER_BYTES - length;
  if (start < MAGIC.length) throw new Error('it claims to be longer than the file');
  if (length > MAX_FOOTER_BYTES) throw notSupported(`Parquet footers over ${MAX_FOOTER_BYTES / 2 ** 20} MiB`);
  if (length + TRAILER_BYTES > tail.length) return input.read(start, length);
  return tail.subarray(-TRAILER_BYTES - length, -TRAILER_BYTES);
}

export const readFooter = rememberingLatest(async (input): Promise<Footer> => {
  try {
    return footerOf(new ThriftReader(await footerBytes(input)).struct());
  } catch (error) {
    throw blameFile('Parquet', input, 'its footer', error);
  }
});
