import { SEGMENT_PREFIX, type Store, segmentKey } from '@quern/storage';
import type { CommitQueue } from './commit-queue.ts';
import type { RetiredFile } from './file-ledger.ts';
import { isLeased } from './lease.ts';
import { epochOf, queryIdOf } from './query-id.ts';
import { REQUESTS_AT_ONCE, removeAll } from './removal.ts';
import type { Snapshot } from './snapshot.ts';

/** Keeps the files of the snapshot with this number and of every later one, or else those of one snapshot. */
export type Hold = { sequence: number } | { readonly only: Snapshot };

/** The files of a query that is forgotten wait for the next epoch. */
const REMEMBERED_FAILURES = 65_536;

const filesBySnapshot = new WeakMap<Snapshot, ReadonlySet<string>>();

function needs(snapshot: Snapshot, { id, sequence }: RetiredFile): boolean {
  if (sequence <= snapshot.position.sequence) return false;
  const ids = filesBySnapshot.get(snapshot) ?? new Set(snapshot.allFiles());
  filesBySnapshot.set(snapshot, ids);
  return ids.has(id);
}

/** A scrap's is no file's id. */
const fileIdOf = (key: string): string => key.slice(SEGMENT_PREFIX.length).replace(/\.seg$/, '');

/** Removes the segment files that no snapshot, past, present or future, can need. */
export class Collector {
  readonly holds = new Set<Hold>();
  /** A worker that was frozen or cut off may write their files at any later time. */
  private readonly failedQueries = new Set<string>();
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
    let oldest = Infinity;
    const snapshots: Snapshot[] = [];
    for (const hold of this.holds) {
      if ('only' in hold) snapshots.push(hold.only);
      else oldest = Math.min(oldest, hold.sequence);
    }
    const awaited = this.queue.awaitedFiles();
    return files
      .unneededFrom(oldest)
      .filter((file) => !awaited.has(file.id) && !snapshots.some((snapshot) => needs(snapshot, file)))
      .map(({ id }) => id);
  }

  async removeExpired(): Promise<void> {
    // They are chosen first. A lease that is taken after the look below then reads a snapshot without them.
    const ids = this.unneeded();
    if (ids.length === 0 || (await isLeased(this.store))) return;
    while (ids.length > 0 && this.queue.holdsEpoch) {
      const group = ids.splice(0, REQUESTS_AT_ONCE);
      await removeAll(this.store, group.map(segmentKey));
      for (const id of group) this.queue.state.files.forget(id);
    }
  }

  noteFailure(queryId: string): void {
    const [oldest] = this.failedQueries.add(queryId);
    if (this.failedQueries.size > REMEMBERED_FAILURES) this.failedQueries.delete(oldest);
  }

  /** Safe because the log refuses segments of an earlier epoch than its own, and nobody commits a failed query's. */
  async removeOrphans(): Promise<void> {
    const { epoch } = this.queue.state.snapshot.position;
    const keys = await this.store.list(SEGMENT_PREFIX);
    const isOrphan = (id: string): boolean => epochOf(id) < epoch || this.failedQueries.has(queryIdOf(id));
    await this.removeUnlogged(keys.filter((key) => isOrphan(fileIdOf(key))));
  }

  async removeUnlogged(keys: readonly string[]): Promise<void> {
    const awaited = this.queue.awaitedFiles();
    const isLogged = (id: string) => awaited.has(id) || this.queue.state.files.has(id);
    const unlogged = keys.filter((key) => !isLogged(fileIdOf(key)));
    await removeAll(this.store, unlogged);
  }
}
