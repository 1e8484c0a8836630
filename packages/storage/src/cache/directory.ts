// Which columns are in the heap, who has them pinned, and in what order they were last used. All threads share it.
import { type Account, type Address, type Heap, Lock, outOfMemory, PAGE_BYTES } from '@quern/wasm';

/** Evenly spread bits. */
export type Key = readonly [number, number, number, number];

/** A slot is reused after an eviction, and then has another generation. */
export interface Entry {
  readonly slot: number;
  readonly generation: number;
  readonly address: Address;
}

/** Keeps the columns that were fetched with it in the heap. It can be used again after a release. */
export interface Pins {
  /** For the cache alone. */
  readonly slots: Set<number>;
  readonly account: Account | undefined;
  release(): void;
}

/** No unpinned column begins below `lowestPage`. */
const HEADER = { lock: 0, firstFree: 1, slotsUsed: 2, lowestPage: 3, words: 16 };
const BUCKET_COUNT = 2 ** 17;
/** A slot's words. `next` links its bucket or the free slots, and `older` and `newer` the ring of unpinned ones. */
const SLOT = { key: 0, generation: 4, pins: 5, page: 6, pages: 7, next: 8, older: 9, newer: 10, words: 11 };
/** As many as the largest heap has pages, so the heap fills first. Untouched slots take no memory. */
const SLOT_COUNT = 2 ** 22;
/** Holds no column. It ends a list, and stands between the newest and the oldest of the ring. */
const NONE = 0;

/** A slot is named by the index of its first word. */
export class Directory {
  private readonly heap: Heap;
  private readonly header: Int32Array;
  private readonly buckets: Int32Array;
  private readonly words: Int32Array;
  private readonly lock: Lock;

  static createState(): SharedArrayBuffer {
    return new SharedArrayBuffer(4 * (HEADER.words + BUCKET_COUNT + SLOT_COUNT * SLOT.words));
  }

  constructor(state: SharedArrayBuffer, heap: Heap) {
    const all = new Int32Array(state);
    this.heap = heap;
    this.header = all.subarray(0, HEADER.words);
    this.buckets = all.subarray(HEADER.words, HEADER.words + BUCKET_COUNT);
    this.words = all.subarray(HEADER.words + BUCKET_COUNT);
    this.lock = new Lock(this.header, HEADER.lock);
  }

  newPins(account?: Account): Pins {
    const slots = new Set<number>();
    const release = (): void => {
      this.lock.holding(() => {
        for (const slot of slots) {
          account?.refund(this.words[slot + SLOT.pages] * PAGE_BYTES);
          if (--this.words[slot + SLOT.pins] === 0) this.linkAsNewest(slot);
        }
      });
      slots.clear();
    };
    return { slots, account, release };
  }

  isCurrent({ slot, generation }: Entry): boolean {
    return this.words[slot + SLOT.generation] === generation;
  }

  /** Returns false where the entry has been evicted. */
  pin(entry: Entry, pins: Pins): boolean {
    if (pins.slots.has(entry.slot)) return this.isCurrent(entry);
    return this.lock.holding(() => {
      if (!this.isCurrent(entry)) return false;
      this.pinSlot(entry.slot, pins);
      return true;
    });
  }

  /** Pins the key's block of the heap, which is allocated, and begins with `zeroBytes` zeros, if it is new. */
  acquire(key: Key, sizeBytes: number, zeroBytes: number, pins: Pins, mayAllocate: boolean): Entry {
    const existing = this.lock.holding(() => this.findAndPin(key, pins));
    if (existing) return existing;
    if (!mayAllocate) throw outOfMemory(this.heap.sizeBytes);
    // Allocating may evict, which takes the lock. Another thread may add the key meanwhile.
    const address = this.heap.allocate(sizeBytes, 'cache');
    this.heap.fill(address, zeroBytes, 0);
    const entry = this.lock.holding(() => this.findAndPin(key, pins) ?? this.add(key, address, sizeBytes, pins));
    if (entry.address !== address) this.heap.free(address);
    return entry;
  }

  /** Frees the least recently used of the unpinned columns. */
  evictOldest(pages: number): boolean {
    const { words } = this;
    return this.lock.holding(() => {
      let freed = 0;
      while (words[NONE + SLOT.newer] !== NONE && freed <= pages) {
        freed += words[words[NONE + SLOT.newer] + SLOT.pages];
        this.evict(words[NONE + SLOT.newer]);
      }
      return freed > 0;
    });
  }

  evictBelow(page: number): boolean {
    const { words, header } = this;
    return this.lock.holding(() => {
      if (header[HEADER.lowestPage] >= page) return false;
      let hasFreed = false;
      for (let slot = words[NONE + SLOT.newer], newer = NONE; slot !== NONE; slot = newer) {
        newer = words[slot + SLOT.newer];
        if (words[slot + SLOT.page] >= page) continue;
        this.evict(slot);
        hasFreed = true;
      }
      header[HEADER.lowestPage] = page;
      return hasFreed;
    });
  }

  private findAndPin(key: Key, pins: Pins): Entry | undefined {
    const { words } = this;
    for (let slot = this.buckets[bucketOf(key[0])]; slot !== NONE; slot = words[slot + SLOT.next]) {
      if (key.some((word, index) => words[slot + SLOT.key + index] !== word)) continue;
      if (!pins.slots.has(slot)) this.pinSlot(slot, pins);
      return this.entryOf(slot);
    }
    return undefined;
  }

  private add(key: Key, address: Address, sizeBytes: number, pins: Pins): Entry {
    const { words, header, buckets } = this;
    const slot = header[HEADER.firstFree] || ++header[HEADER.slotsUsed] * SLOT.words;
    header[HEADER.firstFree] = words[slot + SLOT.next];
    words.set(key, slot + SLOT.key);
    words[slot + SLOT.page] = address / PAGE_BYTES;
    words[slot + SLOT.pages] = Math.ceil(sizeBytes / PAGE_BYTES);
    words[slot + SLOT.next] = buckets[bucketOf(key[0])];
    buckets[bucketOf(key[0])] = slot;
    words[slot + SLOT.pins] = 1;
    this.record(slot, pins);
    return this.entryOf(slot);
  }

  private evict(slot: number): void {
    const { words, header, buckets } = this;
    this.unlink(slot);
    // Under the lock, or another thread could find nothing to evict and nothing free.
    this.heap.free(words[slot + SLOT.page] * PAGE_BYTES);
    const bucket = bucketOf(words[slot + SLOT.key]);
    if (buckets[bucket] === slot) {
      buckets[bucket] = words[slot + SLOT.next];
    } else {
      let before = buckets[bucket];
      while (words[before + SLOT.next] !== slot) before = words[before + SLOT.next];
      words[before + SLOT.next] = words[slot + SLOT.next];
    }
    words[slot + SLOT.generation]++;
    words[slot + SLOT.next] = header[HEADER.firstFree];
    header[HEADER.firstFree] = slot;
  }

  private entryOf(slot: number): Entry {
    const { words } = this;
    return { slot, generation: words[slot + SLOT.generation], address: words[slot + SLOT.page] * PAGE_BYTES };
  }

  private pinSlot(slot: number, pins: Pins): void {
    if (this.words[slot + SLOT.pins]++ === 0) this.unlink(slot);
    this.record(slot, pins);
  }

  private record(slot: number, { slots, account }: Pins): void {
    slots.add(slot);
    account?.charge(this.words[slot + SLOT.pages] * PAGE_BYTES);
  }

  private linkAsNewest(slot: number): void {
    const { words } = this;
    const newest = words[NONE + SLOT.older];
    this.heap.addReclaimable(words[slot + SLOT.pages]);
    this.header[HEADER.lowestPage] = Math.min(this.header[HEADER.lowestPage], words[slot + SLOT.page]);
    words[slot + SLOT.older] = newest;
    words[slot + SLOT.newer] = NONE;
    words[newest + SLOT.newer] = slot;
    words[NONE + SLOT.older] = slot;
  }

  private unlink(slot: number): void {
    const { words } = this;
    const [older, newer] = [words[slot + SLOT.older], words[slot + SLOT.newer]];
    this.heap.addReclaimable(-words[slot + SLOT.pages]);
    words[older + SLOT.newer] = newer;
    words[newer + SLOT.older] = older;
  }
}

const bucketOf = (word: number): number => word & (BUCKET_COUNT - 1);
