// Cuts a column of a row group into runs of pages, which can be decoded one after another.
import { crc32 } from 'node:zlib';
import { notSupported } from '@quern/core';
import type { ChunkBytes } from './chunk-bytes.ts';
import { ENCODING, PAGE, PAGE_DETAILS } from './specification.ts';
import { type Struct, ThriftReader, TruncatedError } from './thrift.ts';

const RUN_ROWS = 131_072;
const RUN_BYTES = 4 * 2 ** 20;
const MAX_PAGE_BYTES = 512 * 2 ** 20;
const USUAL_HEADER_BYTES = 512;
/** Statistics in a header can hold whole values. */
const MAX_HEADER_BYTES = 16 * 2 ** 20;

export interface Page {
  /** With its header. */
  readonly bytes: Buffer;
  readonly uncompressedBytes: number;
  /** Rows, the values of a nested column, or the entries of a dictionary. */
  readonly valueCount: number;
  readonly isDictionary: boolean;
  readonly usesDictionary: boolean;
}

export interface PageRun {
  /** Present only if the pages use it. */
  readonly dictionary: Page | undefined;
  readonly pages: readonly Page[];
  readonly valueCount: number;
}

async function peekHeader(chunk: ChunkBytes): Promise<{ header: Struct; headerBytes: number }> {
  for (let length = USUAL_HEADER_BYTES; ; length *= 8) {
    const reader = new ThriftReader(await chunk.peek(length));
    try {
      return { header: reader.struct(), headerBytes: reader.position };
    } catch (error) {
      if (!(error instanceof TruncatedError) || length >= MAX_HEADER_BYTES) throw error;
    }
  }
}

async function readPage(chunk: ChunkBytes): Promise<Page> {
  const { header, headerBytes } = await peekHeader(chunk);
  const [dictionary, version2] = [header.struct(PAGE.dictionary), header.struct(PAGE.dataV2)];
  const details = dictionary ?? version2 ?? header.struct(PAGE.data);
  if (!details) throw new Error('a page is of an unknown kind');
  const encoding = details.count(version2 ? PAGE_DETAILS.encodingV2 : PAGE_DETAILS.encoding);
  const length = headerBytes + header.count(PAGE.compressedBytes);
  const uncompressedBytes = header.count(PAGE.uncompressedBytes);
  if (Math.max(uncompressedBytes, length) > MAX_PAGE_BYTES) {
    throw notSupported(`Parquet pages over ${MAX_PAGE_BYTES / 2 ** 20} MiB, as in '${chunk.input.label}'`);
  }
  const bytes = await chunk.take(length);
  const crc = header.optionalInteger(PAGE.crc);
  if (crc !== undefined && crc >>> 0 !== crc32(bytes.subarray(headerBytes)))
    throw new Error('a page fails its checksum');
  return {
    bytes,
    uncompressedBytes,
    valueCount: details.count(PAGE_DETAILS.valueCount),
    isDictionary: dictionary !== undefined,
    usesDictionary: encoding === ENCODING.dictionary || encoding === ENCODING.plainDictionary,
  };
}

export async function* pageRuns(chunk: ChunkBytes, totalValues: number): AsyncGenerator<PageRun> {
  let dictionary: Page | undefined;
  for (let valuesLeft = totalValues; valuesLeft > 0; ) {
    const pages: Page[] = [];
    let [valueCount, bytes] = [0, 0];
    // Each run decodes the dictionary again, so a large dictionary calls for long runs.
    while (valueCount < Math.min(Math.max(RUN_ROWS, dictionary?.valueCount ?? 0), valuesLeft) && bytes < RUN_BYTES) {
      const page = await readPage(chunk);
      if (page.isDictionary && !dictionary) {
        dictionary = page;
        continue;
      }
      valueCount += page.valueCount;
      if (page.isDictionary || valueCount > valuesLeft) throw new Error('the pages do not add up to the count of rows');
      pages.push(page);
      bytes += page.uncompressedBytes;
    }
    yield { dictionary: pages.some((page) => page.usesDictionary) ? dictionary : undefined, pages, valueCount };
    valuesLeft -= valueCount;
  }
}

/** All pages as one run. A nested column's rows may cross the edges of pages. */
export async function wholeRun(chunk: ChunkBytes, valueCount: number): Promise<PageRun> {
  const runs = await Array.fromAsync(pageRuns(chunk, valueCount));
  return {
    dictionary: runs.find((run) => run.dictionary)?.dictionary,
    pages: runs.flatMap((run) => run.pages),
    valueCount,
  };
}
