// Hands out runs of pages to any thread. Freed runs are merged, and the shortest that fits is taken from its start. So
// pages are reused before untouched ones are, whose first touch costs more than most work done on them.
import { Lock } from './lock.ts';

const LOCK = 0;
/** The first page that was never handed out. */
const FRONTIER = 1;
const USED = 2;
const BINS = 3;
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
  readonly pageCount: number;
  private readonly header: Int32Array;
  /** At a run's first and last page: its length, negated while it is free. */
  private readonly lengths: Int32Array;
  /** The free runs of a bin are a doubly linked list. Page 0 is never handed out, and ends a list. */
  private readonly next: Int32Array;
  private readonly previous: Int32Array;
  private readonly lock: Lock;

  static createState(pageCount: number): SharedArrayBuffer {
    const state = new SharedArrayBuffer(4 * (HEADER_WORDS + 3 * pageCount));
    new PageAllocator(state).link(1, pageCount - 1);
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

  get frontier(): number {
    return Atomics.load(this.header, FRONTIER);
  }

  /** Returns the first page, or 0 where there is no room from page `from` up to `to`. */
  allocate(pages: number, from = 1, to = this.pageCount): number {
    return this.lock.holding(() => {
      const run = this.findRun(pages, from, to);
      if (run === 0) return 0;
      const [page, end] = [Math.max(run, from), run + this.unlink(run)];
      if (page > run) this.link(run, page - run);
      if (page + pages < end) this.link(page + pages, end - page - pages);
      this.mark(page, pages, pages);
      this.header[USED] += pages;
      this.header[FRONTIER] = Math.max(this.header[FRONTIER], page + pages);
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
      if (page + length < this.pageCount && this.lengths[page + length] < 0) length += this.unlink(page + length);
      if (this.lengths[page - 1] < 0) {
        first += this.lengths[page - 1];
        length += this.unlink(first);
      }
      this.link(first, length);
      return pages;
    });
  }

  private findRun(pages: number, from: number, to: number): number {
    for (let bin = binOf(pages); bin < BIN_COUNT; bin++) {
      let tooShort = 0;
      for (let page = this.header[BINS + bin]; page !== 0 && tooShort < FIT_ATTEMPTS; page = this.next[page]) {
        const end = page - this.lengths[page];
        if (end - page < pages) tooShort++;
        else if (Math.max(page, from) + pages <= Math.min(end, to)) return page;
      }
    }
    return 0;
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
