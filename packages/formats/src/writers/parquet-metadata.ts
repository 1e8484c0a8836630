// The page headers and the footer of a Parquet file that Quern writes.
import {
  COLUMN,
  COLUMN_CHUNK,
  COLUMN_ORDER,
  ENCODING,
  FILE,
  MAGIC,
  PAGE,
  PAGE_DETAILS,
  ROW_GROUP,
  STATISTICS,
} from '../parquet/specification.ts';
import { physicalTypeOf, schemaOf } from './parquet-schema.ts';
import type { ColumnChunkSummary, ExportedColumn, FileFrame } from './piece.ts';
import { type Encoded, thrift } from './thrift-writer.ts';

/** What parquet.thrift defines and only a writer needs. */
const FORMAT_VERSION = 1;
const ZSTD = 6;
const RUN_LENGTHS = 3;
const PAGE_TYPE = { id: 1, data: 0, dictionary: 2 };
const LEVEL_ENCODING = { definition: 3, repetition: 4 };

export type PageKind = 'dictionary' | 'ids' | 'plain';

export interface Page {
  readonly kind: PageKind;
  /** Of its rows, or of a dictionary's entries. */
  readonly count: number;
  readonly bytes: number;
  readonly uncompressedBytes: number;
  readonly crc: number;
}

export function pageHeaderOf({ kind, count, bytes, uncompressedBytes, crc }: Page): Buffer {
  const isDictionary = kind === 'dictionary';
  const levels = isDictionary ? undefined : thrift.i32(RUN_LENGTHS);
  return thrift.struct({
    [PAGE_TYPE.id]: thrift.i32(isDictionary ? PAGE_TYPE.dictionary : PAGE_TYPE.data),
    [PAGE.uncompressedBytes]: thrift.i32(uncompressedBytes),
    [PAGE.compressedBytes]: thrift.i32(bytes),
    [PAGE.crc]: thrift.i32(crc | 0),
    [isDictionary ? PAGE.dictionary : PAGE.data]: thrift.struct({
      [PAGE_DETAILS.valueCount]: thrift.i32(count),
      [PAGE_DETAILS.encoding]: thrift.i32(kind === 'ids' ? ENCODING.dictionary : ENCODING.plain),
      [LEVEL_ENCODING.definition]: levels,
      [LEVEL_ENCODING.repetition]: levels,
    }),
  }).bytes;
}

function columnChunkOf(
  { name, type }: ExportedColumn,
  summary: ColumnChunkSummary,
  rows: number,
  position: number,
): Encoded {
  const { dictionaryBytes, bounds } = summary;
  const encodings = [ENCODING.plain, RUN_LENGTHS, ...(dictionaryBytes > 0 ? [ENCODING.dictionary] : [])];
  const metadata = thrift.struct({
    [COLUMN.type]: thrift.i32(physicalTypeOf(type)),
    [COLUMN.encodings]: thrift.listOf(encodings.map(thrift.i32)),
    [COLUMN.path]: thrift.list(thrift.text(name)),
    [COLUMN.codec]: thrift.i32(ZSTD),
    [COLUMN.valueCount]: thrift.i64(rows),
    [COLUMN.uncompressedBytes]: thrift.i64(summary.uncompressedBytes),
    [COLUMN.compressedBytes]: thrift.i64(summary.bytes),
    [COLUMN.dataOffset]: thrift.i64(position + dictionaryBytes),
    [COLUMN.dictionaryOffset]: dictionaryBytes > 0 ? thrift.i64(position) : undefined,
    [COLUMN.statistics]: thrift.struct({
      [STATISTICS.nullCount]: thrift.i64(summary.nullCount),
      [STATISTICS.max]: bounds && thrift.binary(bounds.max),
      [STATISTICS.min]: bounds && thrift.binary(bounds.min),
    }),
  });
  return thrift.struct({ [COLUMN_CHUNK.fileOffset]: thrift.i64(0), [COLUMN_CHUNK.metadata]: metadata });
}

export function parquetFrame(columns: readonly ExportedColumn[]): FileFrame {
  const groups: Encoded[] = [];
  let totalRows = 0;
  return {
    start: MAGIC,
    add({ rowCount, columns: summaries = [] }, groupPosition) {
      let [position, totalBytes] = [groupPosition, 0];
      const chunks = summaries.map((summary, index) => {
        const chunk = columnChunkOf(columns[index], summary, rowCount, position);
        position += summary.bytes;
        totalBytes += summary.uncompressedBytes;
        return chunk;
      });
      totalRows += rowCount;
      groups.push(
        thrift.struct({
          [ROW_GROUP.columns]: thrift.listOf(chunks),
          [ROW_GROUP.totalBytes]: thrift.i64(totalBytes),
          [ROW_GROUP.rowCount]: thrift.i64(rowCount),
        }),
      );
    },
    end() {
      const order = thrift.struct({ [COLUMN_ORDER.byType]: thrift.struct({}) });
      const footer = thrift.struct({
        [FILE.version]: thrift.i32(FORMAT_VERSION),
        [FILE.schema]: schemaOf(columns),
        [FILE.rowCount]: thrift.i64(totalRows),
        [FILE.rowGroups]: thrift.listOf(groups),
        [FILE.createdBy]: thrift.text('Quern'),
        [FILE.columnOrders]: thrift.listOf(columns.map(() => order)),
      }).bytes;
      return Buffer.concat([footer, Buffer.from(Uint32Array.of(footer.length).buffer), MAGIC]);
    },
  };
}
