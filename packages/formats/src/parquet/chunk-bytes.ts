import { readRanges } from '../columnar.ts';
import type { Input } from '../input.ts';
import type { ColumnChunk } from './footer.ts';

/** What all the columns of a row group read ahead together. */
const READ_AHEAD_BYTES = { local: 16 * 2 ** 20, remote: 64 * 2 ** 20 };
/** Enough to look for the last page's header without another read. */
const SLACK_BYTES = 1024;

/** Reads the bytes of one column of one row group, from first to last, in a few large steps. */
export class ChunkBytes {
  readonly input: Input;
  readonly chunk: ColumnChunk;
  private readonly stepBytes: number;
  private position: number;
  /** What has been read from `position` on. */
  private ahead: Buffer = Buffer.alloc(0);

  /** Makes the first read of all at once. Each has a share in proportion to its size, so most groups are read whole. */
  static async open(input: Input, chunks: readonly ColumnChunk[]): Promise<ChunkBytes[]> {
    const total = chunks.reduce((sum, chunk) => sum + chunk.compressedBytes, 1);
    const share = Math.min(1, READ_AHEAD_BYTES[input.isRemote ? 'remote' : 'local'] / total);
    const readers = chunks.map((chunk) => new ChunkBytes(input, chunk, Math.ceil(share * chunk.compressedBytes)));
    const ranges = readers.map(({ position, stepBytes }) => ({
      start: position,
      end: Math.min(input.size, position + stepBytes + SLACK_BYTES),
    }));
    for (const [index, bytes] of (await readRanges(input, ranges)).entries()) readers[index].ahead = bytes;
    return readers;
  }

  private constructor(input: Input, chunk: ColumnChunk, stepBytes: number) {
    this.input = input;
    this.chunk = chunk;
    this.stepBytes = stepBytes;
    this.position = chunk.firstPage;
  }

  /** At least `length` bytes, or all that the file has left. */
  async peek(length: number): Promise<Buffer> {
    const { input, chunk, ahead, position } = this;
    const bytesLeft = input.size - position;
    if (ahead.length >= Math.min(length, bytesLeft)) return ahead;
    const step = Math.min(this.stepBytes, chunk.firstPage + chunk.compressedBytes - position);
    const bytes = Buffer.allocUnsafe(Math.min(bytesLeft, Math.max(length, step) + SLACK_BYTES));
    await input.fill(position + ahead.length, bytes.subarray(ahead.copy(bytes)));
    this.ahead = bytes;
    return bytes;
  }

  async take(length: number): Promise<Buffer> {
    if (this.position + length > this.input.size) throw new Error('a page runs past the end of the file');
    const bytes = await this.peek(length);
    this.ahead = bytes.subarray(length);
    this.position += length;
    return bytes.subarray(0, length);
  }
}
