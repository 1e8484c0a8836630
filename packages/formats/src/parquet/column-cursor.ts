import { notSupported } from '@quern/core';
import { MAX_NESTED_ROWS, mapNested } from '../arrow/nested.ts';
import { BadValue, type Conversion } from '../arrow/values.ts';
import { badValueError, blameFile, describeRow } from '../columnar.ts';
import type { FileColumn } from '../file-chunk.ts';
import type { Input } from '../input.ts';
import type { ChunkBytes } from './chunk-bytes.ts';
import type { Batch, Decoder } from './decoder.ts';
import { type Dictionary, dictionaryOf } from './dictionary.ts';
import { type Excerpt, excerptOf, type LeafPages } from './excerpt.ts';
import type { RowGroup } from './footer.ts';
import { type PageRun, pageRuns, wholeRun } from './pages.ts';
import type { ReadableField } from './schema.ts';
import { CODEC, PHYSICAL } from './specification.ts';

/** A few bytes of dictionary codes can stand for any amount of text, so such pages are decoded a part at a time. */
const MAX_EXPANDED_BYTES = 64 * 2 ** 20;
const MAX_EXPANDED_ROWS = 2 ** 21;
/** The pages of a nested column are all in the decoder's memory at once. */
const MAX_NESTED_BYTES = 2 ** 30;
const WORD_BYTES = 8;
/** What a reader needs for each entry of a dictionary, besides its bytes. */
const ENTRY_OVERHEAD_BYTES = 32;

/** What the cursors of a row group share. */
export interface GroupReading {
  readonly input: Input;
  readonly decoder: Decoder;
  readonly group: RowGroup;
  /** The most rows of a column to decode at once. */
  readonly partRows: number;
  /** Dictionaries are held whole and all at once, so those that do not fit in this are expanded. */
  dictionaryBytesLeft: number;
}

interface Part {
  readonly batches: Batch[];
  readonly dictionary?: Dictionary;
}

const hasVariableLength = ({ leaves, type, isNested }: ReadableField): boolean =>
  !isNested && leaves[0].decodedAs.physical === PHYSICAL.bytes && type.kind === 'string';

const entryBytesOf = ({ dictionary }: PageRun): number =>
  dictionary?.valueCount ? dictionary.uncompressedBytes / dictionary.valueCount : 0;

const decodedBytesOf = (run: PageRun): number =>
  run.pages.reduce((sum, page) => sum + page.uncompressedBytes, run.valueCount * (WORD_BYTES + entryBytesOf(run)));

/** Reads one column of one row group, from top to bottom. */
export class ColumnCursor implements Disposable {
  private readonly reading: GroupReading;
  private readonly field: ReadableField;
  private readonly parts: AsyncIterator<Part>;
  private convert: Conversion;
  private nestedRowBytes = 0;
  private batches: Batch[] = [];
  private dictionary: Dictionary | undefined;
  private dictionaryFits: boolean | undefined;
  private rowInBatch = 0;
  private rowInFile: number;

  /** `chunks` has the bytes of each of the field's leaves. */
  constructor(reading: GroupReading, field: ReadableField, chunks: readonly ChunkBytes[]) {
    if (chunks.some(({ chunk }) => chunk.codec === CODEC.lzo)) throw notSupported('LZO compression in Parquet files');
    this.reading = reading;
    this.field = field;
    this.parts = field.isNested ? this.decodeNested(chunks) : this.decodeFlat(chunks[0]);
    this.convert = field.leaves[0].convert;
    this.rowInFile = reading.group.firstRow;
  }

  /** How many rows `take` can give next. It may decode, which invalidates what any cursor has given. */
  async prepare(): Promise<number> {
    if (this.rowInBatch === this.batches[0]?.rowCount) {
      this.batches.shift()?.[Symbol.dispose]();
      this.rowInBatch = 0;
    }
    try {
      if (this.batches.length === 0) {
        ({ batches: this.batches, dictionary: this.dictionary } = (await this.parts.next()).value);
      }
    } catch (error) {
      throw this.blame(error);
    }
    const rowsLeft = this.batches[0].rowCount - this.rowInBatch;
    return this.field.isNested ? Math.min(rowsLeft, MAX_NESTED_ROWS) : rowsLeft;
  }

  /** About how many bytes `take` would give. */
  sizeOf(count: number): number {
    const { field, dictionary } = this;
    if (field.isNested) return count * this.nestedRowBytes;
    if (dictionary) return count * (Int32Array.BYTES_PER_ELEMENT + dictionary.meanEntryBytes);
    if (!hasVariableLength(field)) return count * Math.max(WORD_BYTES, field.leaves[0].decodedAs.typeLength ?? 0);
    const offsets = this.batches[0].values(this.rowInBatch, count).elements(Int32Array, 1, this.rowInBatch, count + 1);
    return offsets.byteLength + offsets[count] - offsets[0];
  }

  take(count: number): FileColumn {
    try {
      const column = this.peek(0, count);
      this.skip(count);
      return column;
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      throw badValueError(error, this.field.name, describeRow(this.reading.input, this.rowInFile + error.row));
    }
  }

  /** Some of the rows that `take` could give. It may throw a `BadValue`. */
  peek(first: number, count: number): FileColumn {
    const { dictionary } = this;
    const values = this.batches[0].values(this.rowInBatch + first, count);
    try {
      return dictionary
        ? { physical: 'coded', nulls: values.nulls, codes: values.view(Int32Array), dictionary }
        : this.convert(values);
    } catch (error) {
      throw error instanceof BadValue ? error : this.blame(error);
    }
  }

  skip(count: number): void {
    this.rowInBatch += count;
    this.rowInFile += count;
  }

  [Symbol.dispose](): void {
    for (const batch of this.batches) batch[Symbol.dispose]();
  }

  private blame(error: unknown): Error {
    const place = `column '${this.field.name}', at or after row ${this.rowInFile + 1}`;
    return blameFile('Parquet', this.reading.input, place, error);
  }

  private mayStayCoded({ dictionary, pages, valueCount }: PageRun): boolean {
    if (!dictionary?.valueCount || !hasVariableLength(this.field) || valueCount > MAX_EXPANDED_ROWS) return false;
    if (this.dictionaryFits === undefined) {
      const bytes = dictionary.uncompressedBytes + dictionary.valueCount * ENTRY_OVERHEAD_BYTES;
      this.dictionaryFits = bytes <= this.reading.dictionaryBytesLeft;
      if (this.dictionaryFits) this.reading.dictionaryBytesLeft -= bytes;
    }
    return this.dictionaryFits && pages.every((page) => page.usesDictionary);
  }

  private *decodeInParts(excerpt: Excerpt, rowCount: number, rowBytes: number): Generator<Part> {
    const step = Math.min(this.reading.partRows, MAX_EXPANDED_ROWS, Math.ceil(MAX_EXPANDED_BYTES / rowBytes));
    for (let row = 0; row < rowCount; row += step) {
      yield { batches: this.reading.decoder.decode(excerpt, row, Math.min(step, rowCount - row)) };
    }
  }

  private *decodeRun(run: LeafPages): Generator<Part> {
    const { field } = this;
    const rowCount = run.valueCount;
    if (this.mayStayCoded(run)) {
      const batches = this.reading.decoder.decode(excerptOf(field, [run], rowCount, true), 0, rowCount);
      const dictionary = dictionaryOf(batches, field.leaves[0]);
      if (dictionary) return yield { batches, dictionary };
      for (const batch of batches) batch[Symbol.dispose]();
    }
    yield* this.decodeInParts(excerptOf(field, [run], rowCount), rowCount, entryBytesOf(run));
  }

  private async *decodeFlat(bytes: ChunkBytes): AsyncGenerator<Part> {
    for await (const run of pageRuns(bytes, this.reading.group.rowCount)) {
      yield* this.decodeRun({ ...run, codec: bytes.chunk.codec });
    }
  }

  private async *decodeNested(chunks: readonly ChunkBytes[]): AsyncGenerator<Part> {
    const { field } = this;
    const { input, decoder, group } = this.reading;
    if (chunks.reduce((sum, { chunk }) => sum + chunk.compressedBytes, 0) > MAX_NESTED_BYTES) {
      throw notSupported(`over 1 GiB of a nested column in one row group, as of '${field.name}' in '${input.label}'`);
    }
    const runs = await Promise.all(
      chunks.map(async (bytes) => ({ ...(await wholeRun(bytes, bytes.chunk.valueCount)), codec: bytes.chunk.codec })),
    );
    const excerpt = excerptOf(field, runs, group.rowCount);
    let leaf = 0;
    this.convert = mapNested(decoder.fieldOf(excerpt), () => field.leaves[leaf++]).convert;
    this.nestedRowBytes = runs.reduce((sum, run) => sum + decodedBytesOf(run), 0) / group.rowCount;
    yield* this.decodeInParts(excerpt, group.rowCount, this.nestedRowBytes);
  }
}
