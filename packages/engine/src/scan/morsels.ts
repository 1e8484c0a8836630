// Shares out the blocks of some segments among threads. A thread keeps to one segment, since work on a dictionary
// pays off over the whole of it. When no segment is left unstarted, it helps with the one that has most left.
// It does so too where the heap has no room for the columns of one more segment.
import { type Fragment, type ScanSource, type SegmentReference, segmentBytesOf } from '@quern/core';
import { BLOCK_ROWS } from '@quern/wasm';

const MIN_BLOCKS_TO_HELP = 4;
/** Of the heap, for the columns that one scan's threads have pinned. */
const PINNED_SHARE = 0.3;

export const maxOpenSegments = (source: ScanSource, heapBytes: number): number =>
  Math.max(1, Math.floor((heapBytes * PINNED_SHARE) / segmentBytesOf(source)));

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
  private readonly maxOpen: number;
  /** No segment before this one has blocks left. */
  private firstOpen = 0;

  static cursorCount(segments: readonly SegmentReference[]): number {
    return 1 + segments.length;
  }

  constructor(cursors: Int32Array, segments: readonly SegmentReference[], maxOpen: number) {
    this.maxOpen = maxOpen;
    this.cursors = cursors;
    this.segments = segments;
  }

  /** Gives -1 when there is no more work. */
  claimSegment(): number {
    const { cursors, segments } = this;
    for (;;) {
      const next = Atomics.load(cursors, 0);
      while (this.firstOpen < next && this.blocksLeft(this.firstOpen) <= 0) this.firstOpen++;
      let [busiest, most, open] = [-1, 0, 0];
      for (let index = this.firstOpen; index < next; index++) {
        const left = this.blocksLeft(index);
        if (left > 0) open++;
        if (left > most) [busiest, most] = [index, left];
      }
      this.helping = next === segments.length || open >= this.maxOpen;
      if (this.helping) return next < segments.length || most >= MIN_BLOCKS_TO_HELP ? busiest : -1;
      if (Atomics.compareExchange(cursors, 0, next, next + 1) === next) return next;
    }
  }

  nextBlock(segment: number): number {
    return Atomics.load(this.cursors, 1 + segment);
  }

  /** May give a block past the segment's end. */
  claimBlock(segment: number): number {
    return Atomics.add(this.cursors, 1 + segment, 1);
  }

  private blocksLeft(segment: number): number {
    return blockCountOf(this.segments[segment]) - this.nextBlock(segment);
  }
}
