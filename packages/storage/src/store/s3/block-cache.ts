// Which blocks of which segments a worker has, and the fetching of those that it lacks or will soon want.
import { readObjectRange } from '@quern/formats';
import { BLOCK_BYTES, type CacheFile, type Place } from './cache-file.ts';
import type { S3Store } from './s3-store.ts';

export interface Block {
  readonly objectSize: number;
  /** Its bytes themselves, where the disk could not take them or is not trusted. */
  readonly content: Place | Uint8Array;
}

/** Without these, a worker whose disk fails would fetch a block again for each of its pages. */
const MAX_BLOCKS_IN_MEMORY = 32;
const MAX_BLOCKS_AHEAD = 8;
/** Beyond this many, only blocks that a thread waits for are fetched. */
const MAX_FETCHES = 24;
/** How long the file stays as it is after the disk refused to let it grow. */
const GROWTH_PAUSE_MS = 30_000;

/** What lies beyond the end of an object. */
const EMPTY_BLOCK: Block = { objectSize: 0, content: new Uint8Array() };

export const blockName = (key: string, index: number): string => `${index} ${key}`;

export class BlockCache {
  private readonly store: S3Store;
  private readonly file: CacheFile;
  private readonly onDisk = new Map<string, Block>();
  /** The oldest comes first. */
  private readonly inMemory = new Map<string, Block>();
  private readonly fetches = new Map<string, Promise<Block>>();
  /** For each slot that the file has grown to, the block that was put there last, and its name. */
  private readonly slots: { readonly name: string; readonly block: Block }[] = [];
  private mayGrowFromMs = 0;

  constructor(store: S3Store, file: CacheFile) {
    this.store = store;
    this.file = file;
  }

  /** With `isFresh`, it is fetched again, replaces the copy, and comes as bytes. */
  async get(key: string, index: number, isFresh: boolean): Promise<Block> {
    const name = blockName(key, index);
    if (isFresh) return this.fetch(key, index);
    const block = this.known(name) ?? this.fetches.get(name) ?? this.fetch(key, index);
    // The first block is read for its header, wherever the wanted columns are.
    if (index > 0) this.readAhead(key, index);
    return block;
  }

  /** Keeps a file that this worker wrote, since it is likely to be asked to read it. */
  add(key: string, bytes: Uint8Array): void {
    for (let offset = 0; offset < bytes.length; offset += BLOCK_BYTES) {
      const name = blockName(key, offset / BLOCK_BYTES);
      if (!this.putOnDisk(name, bytes.subarray(offset, offset + BLOCK_BYTES), bytes.length)) return;
    }
  }

  private known(name: string): Block | undefined {
    return this.inMemory.get(name) ?? this.onDisk.get(name);
  }

  /** The longer the run of blocks that leads here, the likelier it is to go on. */
  private readAhead(key: string, index: number): void {
    const has = (other: number) => this.known(blockName(key, other)) ?? this.fetches.has(blockName(key, other));
    const neighbour = [index, index - 1, 0].map((other) => this.known(blockName(key, other))).find(Boolean);
    let run = 1;
    while (run < index && run < MAX_BLOCKS_AHEAD && has(index - run)) run++;
    const ahead = Math.min(2 * run - 1, MAX_BLOCKS_AHEAD);
    const end = Math.min(index + 1 + ahead, (neighbour?.objectSize ?? 0) / BLOCK_BYTES);
    for (let next = index + 1; next < end && this.fetches.size < MAX_FETCHES; next++) {
      // A thread that wants the block will meet the failure itself.
      if (!has(next)) this.fetch(key, next).catch(() => {});
    }
  }

  private fetch(key: string, index: number): Promise<Block> {
    const name = blockName(key, index);
    const fetching = readObjectRange(this.store.addressOf(key), index * BLOCK_BYTES, BLOCK_BYTES)
      .then((range) => (range ? this.keep(name, range.bytes, range.objectSize) : EMPTY_BLOCK))
      .finally(() => this.fetches.delete(name));
    this.fetches.set(name, fetching);
    return fetching;
  }

  private keep(name: string, bytes: Uint8Array, objectSize: number): Block {
    const block = { objectSize, content: bytes };
    this.inMemory.delete(name);
    if (!this.putOnDisk(name, bytes, objectSize)) this.inMemory.set(name, block);
    const [oldest] = this.inMemory.keys();
    if (this.inMemory.size > MAX_BLOCKS_IN_MEMORY) this.inMemory.delete(oldest);
    return block;
  }

  private putOnDisk(name: string, bytes: Uint8Array, objectSize: number): boolean {
    const { slots, file, onDisk } = this;
    onDisk.delete(name);
    const grows = slots.length < file.slotCount && performance.now() >= this.mayGrowFromMs;
    if (!grows && slots.length === 0) return false;
    const slot = grows ? slots.length : file.leastRecentlyUsed(slots.length);
    const evicted = slots.at(slot);
    if (evicted && onDisk.get(evicted.name) === evicted.block) onDisk.delete(evicted.name);
    const place = file.write(slot, bytes);
    if (!place) {
      this.mayGrowFromMs = performance.now() + GROWTH_PAUSE_MS;
      return false;
    }
    const block = { objectSize, content: place };
    slots[slot] = { name, block };
    onDisk.set(name, block);
    return true;
  }
}
