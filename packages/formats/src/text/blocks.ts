import type { FilePiece } from '@quern/core';
import type { Input } from '../input.ts';
import type { Fault, Splitter } from './splitter.ts';
import { MAX_LINE_BYTES } from './syntax.ts';

const LOCAL_BLOCK_BYTES = 2 * 2 ** 20;
const REMOTE_BLOCK_BYTES = 16 * 2 ** 20;

/**
 * Has the splitter go over a piece. Each time that it holds some rows, this gives the position in the file from which
 * their offsets count. A row at fault comes after the rows before it, and `onFault` says where to go on.
 */
export async function* splitBlocks(
  input: Input,
  piece: FilePiece,
  splitter: Splitter,
  onFault: (fault: Fault, row: FilePiece) => Promise<number>,
): AsyncGenerator<number> {
  const usualBytes = input.isRemote ? REMOTE_BLOCK_BYTES : LOCAL_BLOCK_BYTES;
  for (let [start, blockBytes] = [piece.start, usualBytes]; start < piece.end; ) {
    const length = Math.min(blockBytes, piece.end - start);
    const block = splitter.newBlock(length);
    await input.fill(start, block);
    let used = 0;
    do {
      splitter.split(used, start + length === piece.end);
      used = splitter.rowStarts[splitter.rowCount];
      if (splitter.rowCount > 0) yield start;
      if (splitter.fault) {
        const { faultEnd } = splitter;
        used = (await onFault(splitter.fault, { start: start + used, end: start + faultEnd })) - start;
        // The scanner has undone escapes in what it took for the row.
        if (used < faultEnd) await input.fill(start + used, block.subarray(used, faultEnd));
      }
    } while (used < length && (splitter.isFull || splitter.fault));
    if (used === 0 && blockBytes >= MAX_LINE_BYTES)
      used = (await onFault({ kind: 'longLine' }, { start, end: piece.end })) - start;
    blockBytes = used === 0 ? 2 * blockBytes : usualBytes;
    start += used;
  }
}
