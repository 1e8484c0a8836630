import type { Segment, Table } from '@quern/core';
import { SEGMENT_PREFIX, type Store, segmentKey } from '@quern/storage';
import { epochOf } from './query-id.ts';
import type { Snapshot } from './snapshot.ts';

const keysOf = (tables: readonly Table[]): string[] =>
  tables.flatMap((table) => table.segments.map((segment) => segmentKey(segment.id)));

/** Removes the segment files that no snapshot, present or future, can need. */
export class Collector {
  private readonly store: Store;
  private readonly holds = new Set<{ readonly snapshot: Snapshot }>();
  /** Tables whose drop is in the log, and whose files are still there. */
  private dropped: readonly Table[] = [];

  constructor(store: Store) {
    this.store = store;
  }

  get hasDropped(): boolean {
    return this.dropped.length > 0;
  }

  /** Keeps the snapshot's files until the returned function is called. */
  hold(snapshot: Snapshot): () => void {
    const hold = { snapshot };
    this.holds.add(hold);
    return () => this.holds.delete(hold);
  }

  noteDropped(tables: readonly Table[]): void {
    this.dropped = this.dropped.concat(tables);
  }

  async removeDropped(): Promise<void> {
    const { held = [], free = [] } = Object.groupBy(this.dropped, (table) => (this.isHeld(table) ? 'held' : 'free'));
    this.dropped = held;
    await this.remove(free.flatMap((table) => table.segments));
  }

  async remove(segments: readonly Segment[]): Promise<void> {
    for (const { id } of segments) await this.store.remove(segmentKey(id));
  }

  /** Safe because the log refuses segments of an earlier epoch than its own. */
  removeOrphans(snapshot: Snapshot): Promise<void> {
    const isOld = (key: string) => epochOf(key.slice(SEGMENT_PREFIX.length)) < snapshot.position.epoch;
    return this.removeUnused(snapshot, SEGMENT_PREFIX, isOld);
  }

  /** The query must have ended, and the snapshot must show its commit if it had one. */
  removeUncommitted(snapshot: Snapshot, queryId: string): Promise<void> {
    return this.removeUnused(snapshot, SEGMENT_PREFIX + queryId, () => true);
  }

  private isHeld({ database, name, id }: Table): boolean {
    return this.holds.values().some(({ snapshot }) => snapshot.table(database, name)?.id === id);
  }

  private async removeUnused(snapshot: Snapshot, prefix: string, mayGo: (key: string) => boolean): Promise<void> {
    const candidates = (await this.store.list(prefix)).filter(mayGo);
    if (candidates.length === 0) return;
    const tables = snapshot.databases().flatMap((database) => snapshot.tables(database));
    const used = new Set(keysOf(tables.concat(this.dropped)));
    for (const key of candidates) if (!used.has(key)) await this.store.remove(key);
  }
}
