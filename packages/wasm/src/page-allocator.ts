// Hands out runs of pages to any thread. Freed runs are merged and reused before untouched pages are, because the
// first touch of a page costs more than most work done on it.
import { Lock } from './lock.ts';

const LOCK = 0;
/** The first page that was never handed out. */
const FRONTIER = 1;
const USED = 2;
/** Of those used, the pages that their owner would give up on request. */
const SPARE = 3;
const BINS = 4;
/** Four bins for each power of two. */
const BIN_COUNT = 4 * 24;
const HEADER_WORDS = BINS + BIN_COUNT;
/** How many runs of the bin that might be too small are tried before a larger bin. */
const FIT_ATTEMPTS = 8;

function binOf(pages: number): number {
  const power = 31 - Math.clz32(pages);
  return power < 2 ? pages : 4 * power + ((pages >> (power - 2)) & 3);
}

export class PageAllocator {
  private readonly header: Int32Array;
  /** At a run's first and last page: its length, negated while it is free. */
  private readonly lengths: Int32Array;
  /** The free runs of a bin are a doubly linked list. Page 0 is never handed out, and ends a list. */
  private readonly next: Int32Array;
  private readonly previous: Int32Array;
  private readonly lock: Lock;
  private readonly pageCount: number;

  static createState(pageCount: number): SharedArrayBuffer {
    const state = new SharedArrayBuffer(4 * (HEADER_WORDS + 3 * pageCount));
    new Int32Array(state)[FRONTIER] = 1;
    return state;
  }

  constructor(state: SharedArrayBuffer) {
    const words = new Int32Array(state);
    this.pageCount = (words.length - HEADER_WORDS) / 3;
    const table = (index: number): Int32Array =>
      words.subarray(HEADER_WORDS + index * this.pageCount, HEADER_WORDS + (index + 1) * this.pageCount);
    this.header = words.subarray(0, HEADER_WORDS);
    this.lengths = table(0);
    this.next = table(1);
    this.previous = table(2);
    this.lock = new Lock(this.header, LOCK);
  }

  get usedPages(): number {
    return Atomics.load(this.header, USED);
  }

  get sparePages(): number {
    return Atomics.load(this.header, SPARE);
  }

  addSpare(pages: number): void {
    Atomics.add(this.header, SPARE, pages);
  }

  /** Returns the first page, or 0 where there is no room. */
  allocate(pages: number): number {
    return this.lock.holding(() => {
      const page = this.takeFreeRun(pages) || this.advanceFrontier(pages);
      if (page === 0) return 0;
      this.mark(page, pages, pages);
      this.header[USED] += pages;
      return page;
    });
  }

  /** Returns the run's length. */
  free(page: number): number {
    return this.lock.holding(() => {
      const pages = this.lengths[page];
      let [first, length] = [page, pages];
      if (length <= 0) throw new Error(`Page ${page} is freed but was not allocated`);
      this.header[USED] -= length;
      this.lengths[page] = 0;
      if (page + length < this.header[FRONTIER] && this.lengths[page + length] < 0)
        length += this.unlink(page + length);
      if (this.lengths[page - 1] < 0) {
        first += this.lengths[page - 1];
        length += this.unlink(first);
      }
      this.link(first, length);
      return pages;
    });
  }

  private takeFreeRun(pages: number): number {
    for (let bin = binOf(pages); bin < BIN_COUNT; bin++) {
      let page = this.header[BINS + bin];
      for (let attempt = 0; page !== 0 && attempt < FIT_ATTEMPTS; attempt++, page = this.next[page]) {
        if (-this.lengths[page] < pages) continue;
        const spare = this.unlink(page) - pages;
        if (spare > 0) this.link(page + pages, spare);
        return page;
      }
    }
    return 0;
  }

  /** Starts within the free run before the frontier, where there is one. */
  private advanceFrontier(pages: number): number {
    const frontier = this.header[FRONTIER];
    const page = frontier + Math.min(0, this.lengths[frontier - 1]);
    if (page + pages > this.pageCount) return 0;
    if (page < frontier) this.unlink(page);
    if (page + pages < frontier) this.link(page + pages, frontier - page - pages);
    else this.header[FRONTIER] = page + pages;
    return page;
  }

  private mark(page: number, pages: number, length: number): void {
    this.lengths[page] = length;
    this.lengths[page + pages - 1] = length;
  }

  private link(page: number, pages: number): void {
    const bin = BINS + binOf(pages);
    this.mark(page, pages, -pages);
    this.next[page] = this.header[bin];
    this.previous[page] = 0;
    this.previous[this.header[bin]] = page;
    this.header[bin] = page;
  }

  /** Returns the run's length. */
  private unlink(page: number): number {
    const pages = -this.lengths[page];
    const [before, after] = [this.previous[page], this.next[page]];
    if (before === 0) this.header[BINS + binOf(pages)] = after;
    else this.next[before] = after;
    this.previous[after] = before;
    return pages;
  }
}
