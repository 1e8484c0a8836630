// Where in the heap an allocation goes. A cached column needs one long run of pages, which a few scattered small blocks
// would deny it even in a heap that is nearly empty. So once half of the heap has been used, the state of statements
// keeps below a boundary and the cache above it, and each moves the boundary when it needs room.
import type { PageAllocator } from './page-allocator.ts';

/** `lasting` is for what outlives statements, such as a kernel's constants. */
export type Zone = 'lasting' | 'state' | 'cache';

/** Whoever holds pages that it would give up. Each method returns whether it freed any. */
export interface Reclaimer {
  evictOldest(pages: number): boolean;
  evictBelow(page: number): boolean;
}

/** At the heap's start, for what lasts. */
const LASTING = { share: 1 / 128, maxPages: 2048 };
/** Of the heap: how far the boundary rises at a time. */
const STEP_SHARE = 1 / 32;
/** Of a cached column's pages: how far it lowers the boundary. */
const RETREAT_SHARE = 1 / 4;

export class Zones {
  reclaimer: Reclaimer = { evictOldest: () => false, evictBelow: () => false };
  private readonly pages: PageAllocator;
  /** One word, which threads may overwrite for each other: any value is safe. */
  private readonly boundary: Int32Array;
  private readonly floor: number;

  constructor(pages: PageAllocator, boundary: Int32Array) {
    this.pages = pages;
    this.boundary = boundary;
    this.floor = 1 + Math.floor(Math.min(pages.pageCount * LASTING.share, LASTING.maxPages));
  }

  /** Returns the first page, or 0 where there is no room. */
  allocate(count: number, zone: Zone): number {
    const { pages, floor } = this;
    const half = pages.pageCount >> 1;
    return (
      (zone === 'lasting' && pages.allocate(count, 1, floor)) ||
      (pages.frontier <= half && pages.allocate(count, floor)) ||
      (zone === 'cache' ? this.aboveBoundary(count) : this.belowBoundary(count)) ||
      this.evictingFrom(1, count)
    );
  }

  private aboveBoundary(count: number): number {
    const { boundary, floor } = this;
    boundary[0] = Math.max(floor, boundary[0] - Math.ceil(count * RETREAT_SHARE));
    return this.evictingFrom(boundary[0], count);
  }

  private belowBoundary(count: number): number {
    const { pages, floor, boundary } = this;
    for (let end = boundary[0]; ; ) {
      const page = pages.allocate(count, floor, end);
      if (page !== 0) return page;
      if (this.reclaimer.evictBelow(end)) continue;
      if (end >= pages.pageCount) return 0;
      end = Math.min(pages.pageCount, end + Math.ceil(pages.pageCount * STEP_SHARE));
      boundary[0] = end;
    }
  }

  private evictingFrom(first: number, count: number): number {
    for (;;) {
      const page = this.pages.allocate(count, first);
      if (page !== 0 || !this.reclaimer.evictOldest(count)) return page;
    }
  }
}
