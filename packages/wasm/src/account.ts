// Who holds the heap's pages. Each statement has an account, whose counters all threads share.
import { type Address, type Heap, outOfMemory, PAGE_BYTES } from './heap.ts';

/** In pages. */
const COUNTER = { held: 0, peak: 1, spilled: 2, words: 4 } as const;

/** A statement that holds most of the heap may not take this last share of it, so that it fails, and not the others. */
const KEPT_FOR_OTHERS = 0.1;

export class Account {
  readonly heap: Heap;
  private readonly counters: Int32Array;

  /** Room for the counters of this many accounts. */
  static createTable(count: number): SharedArrayBuffer {
    return new SharedArrayBuffer(4 * COUNTER.words * count);
  }

  /** Without a table, no other thread sees it. */
  constructor(heap: Heap, table = Account.createTable(1), index = 0) {
    this.heap = heap;
    this.counters = new Int32Array(table, 4 * COUNTER.words * index, COUNTER.words);
  }

  get heldBytes(): number {
    return Atomics.load(this.counters, COUNTER.held) * PAGE_BYTES;
  }

  get peakBytes(): number {
    return Atomics.load(this.counters, COUNTER.peak) * PAGE_BYTES;
  }

  get spilledBytes(): number {
    return Atomics.load(this.counters, COUNTER.spilled) * PAGE_BYTES;
  }

  allocate(bytes: number): Address {
    const { sizeBytes, neededBytes } = this.heap;
    const isGreedy = neededBytes + bytes > sizeBytes * (1 - KEPT_FOR_OTHERS) && this.heldBytes + bytes > sizeBytes / 2;
    if (isGreedy) throw outOfMemory(sizeBytes);
    const address = this.heap.allocate(bytes, 'state');
    this.charge(Math.max(1, bytes));
    return address;
  }

  free(address: Address): void {
    this.refund(this.heap.free(address));
  }

  /** For memory that the statement keeps others from freeing. */
  charge(bytes: number): void {
    const pages = Math.ceil(bytes / PAGE_BYTES);
    const held = Atomics.add(this.counters, COUNTER.held, pages) + pages;
    if (held > this.counters[COUNTER.peak]) this.counters[COUNTER.peak] = held;
  }

  refund(bytes: number): void {
    Atomics.sub(this.counters, COUNTER.held, Math.ceil(bytes / PAGE_BYTES));
  }

  noteSpilled(bytes: number): void {
    Atomics.add(this.counters, COUNTER.spilled, Math.ceil(bytes / PAGE_BYTES));
  }

  /** For its next statement. What the last one holds may still be on its way back. */
  reopen(): void {
    this.counters[COUNTER.peak] = this.counters[COUNTER.spilled] = 0;
  }
}
