import { SEGMENT_PREFIX, type Store, segmentKey } from '@quern/storage';
import type { CommitQueue } from './commit-queue.ts';
import { isLeased } from './lease.ts';
import { epochOf } from './query-id.ts';

/** Keeps the files of the snapshot with this number, and those of every later one. */
export interface Hold {
  sequence: number;
}

/** A scrap's is no file's id. */
const fileIdOf = (key: string): string => key.slice(SEGMENT_PREFIX.length).replace(/\.seg$/, '');

/** Removes the segment files that no snapshot, past, present or future, can need. */
export class Collector {
  readonly holds = new Set<Hold>();
  private readonly store: Store;
  private readonly queue: CommitQueue;

  constructor(store: Store, queue: CommitQueue) {
    this.store = store;
    this.queue = queue;
  }

  /** The expired files that nothing holds. */
  unneeded(): string[] {
    const { files } = this.queue.state;
    if (!files.hasExpired) return [];
    const oldest = this.holds.values().reduce((least, { sequence }) => Math.min(least, sequence), Infinity);
    const awaited = this.queue.awaitedFiles();
    return files.unneededFrom(oldest).filter((id) => !awaited.has(id));
  }

  async removeExpired(): Promise<void> {
    // They are chosen first. A lease that is taken after the look below then reads a snapshot without them.
    const ids = this.unneeded();
    if (ids.length === 0 || (await isLeased(this.store))) return;
    for (const id of ids) {
      // Only the epoch's holder knows what its queries hold. What it misses, the next one finds as orphans.
      if (this.queue.holdsEpoch) await this.store.remove(segmentKey(id));
      this.queue.state.files.forget(id);
    }
  }

  /** Safe because the log refuses segments of an earlier epoch than its own. */
  async removeOrphans(): Promise<void> {
    const { epoch } = this.queue.state.snapshot.position;
    const keys = await this.store.list(SEGMENT_PREFIX);
    await this.removeUnlogged(keys.filter((key) => epochOf(fileIdOf(key)) < epoch));
  }

  async removeUnlogged(keys: readonly string[]): Promise<void> {
    const awaited = this.queue.awaitedFiles();
    const isLogged = (id: string) => awaited.has(id) || this.queue.state.files.has(id);
    for (const key of keys.filter((key) => !isLogged(fileIdOf(key)))) await this.store.remove(key);
  }
}
