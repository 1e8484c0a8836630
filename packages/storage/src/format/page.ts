// Pages: the parts of a column that are compressed, checksummed and read one at a time.
import { crc32 } from 'node:zlib';
import type { Address, Runtime, Width } from '@quern/wasm';
import { decodeDeltas, encodeDeltas } from './deltas.ts';
import { decodeFrontCoded, encodeFrontCoded, frontCodedBound } from './front-coding.ts';
import { decodeRuns, encodeRuns, runsBound } from './runs.ts';
import type { SegmentFile } from './segment-file.ts';
import { compressedBound, compressor, decompressor } from './zstd.ts';

/** The words of a page's entry in its column's table. It is compressed where it is stored in fewer bytes than encoded. */
const ENTRY = { encoding: 0, storedBytes: 1, encodedBytes: 2, checksum: 3, words: 4 };
const ENCODING = { plain: 0, runs: 1, deltas: 2, frontCoded: 3 };

/** Each step costs time on every cold read, so it is taken only where it leaves at most this share of the bytes. */
const MAX_SHARE = { runs: 0.6, deltas: 0.8, zstd: 0.85 };
/** Whether deltas pay is known only by compressing a page both ways, so one trial settles this many pages. */
const PAGES_PER_TRIAL = 16;
/** Below this, setting up zstd takes longer than reading the bytes that it would save. */
const MIN_COMPRESSED_BYTES = 2048;

const isLane = (width: number): width is Width => width <= 8;

function withScratch<T>({ heap }: Runtime, bytes: number, work: (scratch: Address) => T): T {
  const scratch = heap.allocate(bytes);
  try {
    return work(scratch);
  } finally {
    heap.free(scratch);
  }
}

interface Page {
  readonly encoding: number;
  readonly encodedBytes: number;
  readonly stored: Uint8Array;
}

/** Collects the pages of one column. */
export class PageWriter {
  private readonly runtime: Runtime;
  private readonly pages: Page[] = [];
  private pagesUntilTrial = 0;
  private deltasPay = false;

  constructor(runtime: Runtime) {
    this.runtime = runtime;
  }

  get contents(): Uint8Array[] {
    return this.pages.map((page) => page.stored);
  }

  get table(): Uint32Array {
    return Uint32Array.from(
      this.pages.flatMap(({ encoding, stored, encodedBytes }) => [
        encoding,
        stored.length,
        encodedBytes,
        crc32(stored),
      ]),
    );
  }

  addValues(values: Address, width: number, count: number): void {
    this.pages.push(
      isLane(width)
        ? withScratch(this.runtime, runsBound(width, count), (scratch) => this.bestPage(values, width, count, scratch))
        : this.pageOf(ENCODING.plain, values, width * count),
    );
  }

  addStrings(cells: Address, count: number, stringBytes: number): void {
    withScratch(this.runtime, frontCodedBound(count, stringBytes), (scratch) => {
      const bytes = encodeFrontCoded(this.runtime, cells, count, scratch);
      this.pages.push(this.pageOf(ENCODING.frontCoded, scratch, bytes));
    });
  }

  private bestPage(values: Address, width: Width, count: number, scratch: Address): Page {
    const bytes = width * count;
    const limitBytes = bytes * MAX_SHARE.runs;
    const runBytes = encodeRuns(this.runtime, values, width, count, scratch, limitBytes);
    if (runBytes <= limitBytes) return this.pageOf(ENCODING.runs, scratch, runBytes);
    const asPlain = (): Page => this.pageOf(ENCODING.plain, values, bytes);
    const asDeltas = (): Page => {
      encodeDeltas(this.runtime, values, width, count, scratch);
      return this.pageOf(ENCODING.deltas, scratch, bytes);
    };
    if (width === 1 || bytes < MIN_COMPRESSED_BYTES) return asPlain();
    if (this.pagesUntilTrial-- > 0) return this.deltasPay ? asDeltas() : asPlain();
    const [plain, deltas] = [asPlain(), asDeltas()];
    this.deltasPay = deltas.stored.length <= plain.stored.length * MAX_SHARE.deltas;
    this.pagesUntilTrial = PAGES_PER_TRIAL - 1;
    return this.deltasPay ? deltas : plain;
  }

  private pageOf(encoding: number, address: Address, encodedBytes: number): Page {
    const { heap } = this.runtime;
    const stored = encodedBytes >= MIN_COMPRESSED_BYTES ? this.compressed(address, encodedBytes) : undefined;
    return { encoding, encodedBytes, stored: stored ?? heap.read(address, encodedBytes) };
  }

  private compressed(address: Address, bytes: number): Uint8Array | undefined {
    const { heap } = this.runtime;
    const room = compressedBound(bytes);
    return withScratch(this.runtime, room, (scratch) => {
      const storedBytes = compressor.run(heap.bytes(address, bytes), heap.bytes(scratch, room));
      return storedBytes <= bytes * MAX_SHARE.zstd ? heap.read(scratch, storedBytes) : undefined;
    });
  }
}

export function verifyPages(file: SegmentFile, table: Uint32Array, firstOffset: number): void {
  for (let [at, offset] = [0, firstOffset]; at < table.length; at += ENTRY.words) {
    const stored = new Uint8Array(table[at + ENTRY.storedBytes]);
    file.read(offset, stored, table[at + ENTRY.checksum]);
    offset += stored.length;
  }
}

/** Decodes the pages of one column into the heap. */
export class PageReader {
  private readonly runtime: Runtime;
  private readonly file: SegmentFile;
  private readonly table: Uint32Array;
  private readonly offsets: number[];

  constructor(runtime: Runtime, file: SegmentFile, table: Uint32Array, firstOffset: number) {
    this.runtime = runtime;
    this.file = file;
    this.table = table;
    this.offsets = [firstOffset];
    for (let page = 0; page < table.length / ENTRY.words; page++) {
      this.offsets.push(this.offsets[page] + this.field(page, ENTRY.storedBytes));
    }
  }

  readValues(page: number, values: Address, width: number, count: number): void {
    const encoding = this.field(page, ENTRY.encoding);
    if (encoding === ENCODING.plain || !isLane(width)) {
      this.read(page, values);
      return;
    }
    this.withEncoded(page, (encoded, bytes) => {
      if (encoding === ENCODING.runs) decodeRuns(this.runtime, encoded, bytes, values, width, count);
      else decodeDeltas(this.runtime, encoded, values, width, count);
    });
  }

  readStrings(page: number, cells: Address, count: number, bytes: Address): void {
    this.withEncoded(page, (encoded) => decodeFrontCoded(this.runtime, encoded, cells, count, bytes));
  }

  private withEncoded(page: number, decode: (encoded: Address, bytes: number) => void): void {
    const bytes = this.field(page, ENTRY.encodedBytes);
    withScratch(this.runtime, bytes, (scratch) => {
      this.read(page, scratch);
      decode(scratch, bytes);
    });
  }

  private read(page: number, target: Address): void {
    const { heap } = this.runtime;
    const storedBytes = this.field(page, ENTRY.storedBytes);
    const encoded = heap.bytes(target, this.field(page, ENTRY.encodedBytes));
    const checksum = this.field(page, ENTRY.checksum);
    if (storedBytes === encoded.length) {
      this.file.read(this.offsets[page], encoded, checksum);
      return;
    }
    withScratch(this.runtime, storedBytes, (scratch) => {
      const stored = heap.bytes(scratch, storedBytes);
      this.file.read(this.offsets[page], stored, checksum);
      if (decompressor.run(stored, encoded) !== encoded.length) throw this.file.damaged('a page is too short');
    });
  }

  private field(page: number, field: number): number {
    return this.table[page * ENTRY.words + field];
  }
}
