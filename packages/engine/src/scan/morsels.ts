// Shares out the blocks of some segments among threads. A thread keeps to one segment, since work on a dictionary
// pays off over the whole of it. When no segment is left unstarted, it helps with the one that has most left.
import type { Fragment, ScanSource, SegmentReference } from '@quern/core';
import { BLOCK_ROWS } from '@quern/wasm';

const MIN_BLOCKS_TO_HELP = 4;

export const blockCountOf = ({ rowCount }: SegmentReference): number => Math.ceil(rowCount / BLOCK_ROWS);

export function segmentsToScan(
  { segments }: ScanSource,
  placement: Fragment['placement'],
  ownSegments: readonly string[],
): readonly SegmentReference[] {
  const own = new Set(ownSegments);
  return placement === 'single' ? segments : segments.filter(({ id }) => own.has(id));
}

export class Morsels {
  /** Whether another thread began the current segment. */
  helping = false;
  /** Shared: the next segment, then the next block of each segment. */
  private readonly cursors: Int32Array;
  private readonly segments: readonly SegmentReference[];

  static cursorCount(segments: readonly SegmentReference[]): number {
    return 1 + segments.length;
  }

  constructor(cursors: Int32Array, segments: readonly SegmentReference[]) {
    this.cursors = cursors;
    this.segments = segments;
  }

  /** Gives -1 when there is no more work. */
  claimSegment(): number {
    const next = Atomics.add(this.cursors, 0, 1);
    this.helping = next >= this.segments.length;
    if (!this.helping) return next;
    let [busiest, most] = [-1, MIN_BLOCKS_TO_HELP - 1];
    for (const [index, segment] of this.segments.entries()) {
      const left = blockCountOf(segment) - this.nextBlock(index);
      if (left > most) [busiest, most] = [index, left];
    }
    return busiest;
  }

  nextBlock(segment: number): number {
    return Atomics.load(this.cursors, 1 + segment);
  }

  /** May give a block past the segment's end. */
  claimBlock(segment: number): number {
    return Atomics.add(this.cursors, 1 + segment, 1);
  }
}
