// A worker's copies of blocks of segments: one file of equal slots, which one thread fills and all threads read. The
// file has no name and its index is in memory, so nothing of it, whole or torn, outlives the process.
import { randomUUID } from 'node:crypto';
import { openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { join } from 'node:path';

export const BLOCK_BYTES = 2 ** 20;

export interface SharedCacheFile {
  readonly descriptor: number;
  /** For each slot, how often it has been written. It rises before the bytes change. */
  readonly versions: Int32Array;
  readonly lastUsesMs: Float64Array;
}

/** Where a block was put. It is there until the slot's version rises. */
export interface Place {
  readonly slot: number;
  readonly version: number;
}

export class CacheFile {
  private readonly shared: SharedCacheFile;

  static createShared(folder: string, sizeBytes: number): SharedCacheFile {
    const slotCount = Math.floor(sizeBytes / BLOCK_BYTES);
    const path = join(folder, `quern-cache-${randomUUID()}`);
    const descriptor = openSync(path, 'wx+', 0o600);
    unlinkSync(path);
    return {
      descriptor,
      versions: new Int32Array(new SharedArrayBuffer(4 * slotCount)),
      lastUsesMs: new Float64Array(new SharedArrayBuffer(8 * slotCount)),
    };
  }

  constructor(shared: SharedCacheFile) {
    this.shared = shared;
  }

  get slotCount(): number {
    return this.shared.versions.length;
  }

  /** Of the first `count` slots. */
  leastRecentlyUsed(count: number): number {
    const { lastUsesMs } = this.shared;
    let oldest = 0;
    for (let slot = 1; slot < count; slot++) if (lastUsesMs[slot] < lastUsesMs[oldest]) oldest = slot;
    return oldest;
  }

  /** Gives nothing if the disk is full or failing. */
  write(slot: number, bytes: Uint8Array): Place | undefined {
    const version = (Atomics.add(this.shared.versions, slot, 1) + 1) | 0;
    this.touch(slot);
    try {
      const written = writeSync(this.shared.descriptor, bytes, 0, bytes.length, slot * BLOCK_BYTES);
      return written === bytes.length ? { slot, version } : undefined;
    } catch {
      return undefined;
    }
  }

  /** False if the block has gone, even during the read, or the disk is failing. */
  read({ slot, version }: Place, offset: number, target: Uint8Array): boolean {
    const { descriptor, versions } = this.shared;
    try {
      const count = readSync(descriptor, target, { position: slot * BLOCK_BYTES + offset });
      if (count < target.length || Atomics.load(versions, slot) !== version) return false;
    } catch {
      return false;
    }
    this.touch(slot);
    return true;
  }

  private touch(slot: number): void {
    this.shared.lastUsesMs[slot] = performance.timeOrigin + performance.now();
  }
}
