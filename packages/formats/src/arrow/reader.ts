// Arrow IPC files and streams. A thread holds one batch at a time, and of that only the columns that it reads.
import { DataType, type Field } from 'apache-arrow';
import { badValueError, blameFile, describeRow, piecesOf, readable, rememberingLatest } from '../columnar.ts';
import { withDistinctNames } from '../field-names.ts';
import type { FileChunk, FileColumn } from '../file-chunk.ts';
import type { FormatReader, PieceRequest } from '../format-reader.ts';
import type { Input } from '../input.ts';
import { chunkBytesFor, MAX_CHUNK_ROWS } from '../limits.ts';
import { goodChunksOf } from '../records.ts';
import { readArrays } from './body.ts';
import { type ArrowColumn, columnFor } from './columns.ts';
import { type Layout, readLayout, readMessage, rowCountAt } from './layout.ts';
import { TooManyBytes } from './string-conversions.ts';
import { type ArrowArray, BadValue, Values } from './values.ts';

function dictionaryIdsOf({ type }: Pick<Field, 'type'>): number[] {
  if (DataType.isDictionary(type)) return [type.id, ...dictionaryIdsOf({ type: type.dictionary })];
  return (type.children ?? []).flatMap(dictionaryIdsOf);
}

/** The dictionaries that some fields use, as the messages so far have left them. */
class CurrentDictionaries {
  readonly byId = new Map<number, ArrowArray[]>();
  private readonly layout: Layout;
  private readonly wanted: ReadonlySet<number>;
  private appliedCount = 0;

  constructor(layout: Layout, fields: readonly Field[]) {
    this.layout = layout;
    this.wanted = new Set(fields.flatMap(dictionaryIdsOf));
  }

  async advance(input: Input, messageCount: number): Promise<void> {
    const { layout, byId, wanted } = this;
    for (; wanted.size > 0 && this.appliedCount < messageCount; this.appliedCount++) {
      const framed = await readMessage(input, layout.dictionaries[this.appliedCount]);
      if (!framed.message.isDictionaryBatch()) throw new Error('a message is of an unknown kind');
      const { id, isDelta, data: header } = framed.message.header();
      const type = layout.schema.dictionaries.get(id);
      if (!type || !wanted.has(id)) continue;
      const [entries] = await readArrays(input, { framed, header, types: [type], wanted: [0], dictionaries: byId });
      const parts = (isDelta && byId.get(id)) || [];
      parts.push(entries);
      byId.set(id, parts);
    }
  }
}

/** The rows before each batch, as far as they have been asked for. */
const knownStarts = rememberingLatest(async () => [0]);

async function rowsBefore(input: Input, batch: number): Promise<number> {
  const [{ batches }, starts] = [await readLayout(input), await knownStarts(input)];
  for (let at = starts.length - 1; at < batch; at++)
    starts[at + 1] = starts[at] + (await rowCountAt(input, batches[at]));
  return starts[batch];
}

const describeRowFrom = async (input: Input, batch: number, row: number): Promise<string> =>
  describeRow(input, (await rowsBefore(input, batch)) + row);

const bytesIn = ({ buffers, children }: ArrowArray): number =>
  [...buffers.map(({ length }) => length), ...children.map(bytesIn)].reduce((sum, bytes) => sum + bytes, 0);

interface Batch {
  readonly index: number;
  readonly rowCount: number;
  readonly arrays: readonly ArrowArray[];
}

async function* chunksOf(
  input: Input,
  columns: readonly ArrowColumn[],
  batch: Batch,
  { host, onMalformed }: PieceRequest,
): AsyncGenerator<FileChunk> {
  const { arrays } = batch;
  const conversions = columns.map((column, index) => column.open(arrays[index]));
  const rowBytes = arrays.reduce((sum, array) => sum + bytesIn(array), 1) / batch.rowCount;
  let step = Math.min(
    MAX_CHUNK_ROWS,
    Math.ceil(chunkBytesFor(host.memory.pieceBytes) / rowBytes),
    ...columns.map((own) => own.maxChunkRows),
  );
  if (onMalformed) {
    const firstRow = await rowsBefore(input, batch.index);
    const convert = (field: number, first: number, count: number) =>
      conversions[field](new Values(arrays[field], first, count));
    return yield* goodChunksOf({ fields: columns, firstRow, rowCount: batch.rowCount, convert }, step, onMalformed);
  }
  for (let row = 0; row < batch.rowCount; ) {
    const rowCount = Math.min(step, batch.rowCount - row);
    const converted: FileColumn[] = [];
    try {
      for (const [index, array] of arrays.entries())
        converted.push(conversions[index](new Values(array, row, rowCount)));
    } catch (error) {
      if (error instanceof BadValue) {
        throw badValueError(
          error,
          columns[converted.length].name,
          await describeRowFrom(input, batch.index, row + error.row),
        );
      }
      if (!(error instanceof TooManyBytes) || rowCount === 1) throw error;
      step = rowCount >> 1;
      continue;
    }
    yield { rowCount, columns: converted };
    row += rowCount;
  }
}

export const arrowReader: FormatReader<{ readonly kind: 'arrow' }> = {
  async describe(input) {
    const { schema, batches, rowsPerByte } = await readLayout(input);
    const rowCounts = batches.map(({ bytes }) => bytes * rowsPerByte);
    try {
      return {
        format: { kind: 'arrow' },
        columns: withDistinctNames(schema.fields.map(columnFor)),
        hasNames: true,
        pieces: piecesOf(rowCounts),
        estimatedRows: Math.round(rowCounts.reduce((sum, rowCount) => sum + rowCount, 0)),
      };
    } catch (error) {
      throw blameFile('Arrow', input, 'its schema', error);
    }
  },

  async *read(input, _file, request) {
    const { piece, columnIndexes: wanted } = request;
    const layout = await readLayout(input);
    const fields = wanted.map((index) => layout.schema.fields[index]);
    const columns = fields.map((field) => readable(input, columnFor(field)));
    const types = layout.schema.fields.map(({ type }) => type);
    const dictionaries = new CurrentDictionaries(layout, fields);
    for (let index = piece.start; index < piece.end; index++) {
      try {
        const { start, dictionaryCount } = layout.batches[index];
        await dictionaries.advance(input, dictionaryCount);
        const framed = await readMessage(input, start);
        if (!framed.message.isRecordBatch()) throw new Error('it is missing');
        const header = framed.message.header();
        const arrays = await readArrays(input, { framed, header, types, wanted, dictionaries: dictionaries.byId });
        yield* chunksOf(input, columns, { index, rowCount: header.length, arrays }, request);
      } catch (error) {
        throw blameFile('Arrow', input, `batch ${index + 1}`, error);
      }
    }
  },

  locate: (input, _file, { piece }, row) => describeRowFrom(input, piece.start, row),
};
