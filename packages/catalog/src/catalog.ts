import { filesOf, QuernError, type Segment } from '@quern/core';
import { SEGMENT_PREFIX, type Store, segmentKey } from '@quern/storage';
import type { Change } from './change.ts';
import { Chores } from './chores.ts';
import { clockMicros } from './clock.ts';
import { Collector, type Hold } from './collector.ts';
import { CommitLog } from './commit-log.ts';
import { CommitQueue } from './commit-queue.ts';
import { History } from './history.ts';
import { QueryIds } from './query-id.ts';
import { Reserve } from './reserve.ts';
import type { Snapshot } from './snapshot.ts';
import { Tenure } from './tenure.ts';

const DEFAULT_RETENTION_MS = 3_600_000;
const DEFAULT_ENTRIES_PER_CHECKPOINT = 500;
const MIN_UPKEEP_MS = 50;
const MAX_UPKEEP_MS = 5000;

export interface CatalogOptions {
  /** How long past snapshots and dropped tables are kept. */
  readonly retentionMs?: number;
  /** The fewest small entries between two checkpoints. */
  readonly entriesPerCheckpoint?: number;
}

export interface HeldSnapshot {
  readonly snapshot: Snapshot;
  release(): void;
}

function printTime(micros: number): string {
  const date = new Date(micros / 1000);
  return `${date.toISOString().replace('T', ' ').replace('Z', '')} UTC`;
}

/** Databases, tables and their segments, kept as a log in the store. */
export class Catalog {
  readonly tenure: Tenure;
  private readonly store: Store;
  private readonly log: CommitLog;
  private readonly reserve: Reserve;
  private readonly queue: CommitQueue;
  private readonly collector: Collector;
  private readonly history: History;
  private readonly retentionMicros: number;
  private readonly entriesPerCheckpoint: number;
  private readonly queryIds = new QueryIds();
  private readonly chores = new Chores();
  private readonly collect = this.chores.repeatable(() => this.collector.removeExpired());
  /** Removes the files that earlier epochs and failed queries have left. Never rejects. */
  readonly sweep = this.chores.repeatable(() => this.collector.removeOrphans());
  private readonly checkpoint = this.chores.repeatable(() => this.checkpointIfDue());
  /** After a checkpoint fails, the next waits for the timer, so that commits don't each pay for an attempt. */
  private mayCheckpoint = true;
  private timer?: NodeJS.Timeout;
  private closed = false;

  private constructor(store: Store, log: CommitLog, reserve: Reserve, options: CatalogOptions) {
    const { retentionMs = DEFAULT_RETENTION_MS, entriesPerCheckpoint = DEFAULT_ENTRIES_PER_CHECKPOINT } = options;
    this.store = store;
    this.log = log;
    this.reserve = reserve;
    this.retentionMicros = retentionMs * 1000;
    this.entriesPerCheckpoint = entriesPerCheckpoint;
    this.history = new History(store);
    this.queue = new CommitQueue(log, reserve, { retentionMicros: this.retentionMicros, onWritten: () => this.tidy() });
    this.collector = new Collector(store, this.queue);
    this.tenure = new Tenure(log, this.queue);
  }

  /** Starts a new epoch, and removes in the background what earlier ones left behind. */
  static async open(store: Store, options: CatalogOptions = {}): Promise<Catalog> {
    const reserve = new Reserve(store);
    const catalog = new Catalog(store, await CommitLog.read(store), reserve, options);
    const { chores, queue, retentionMicros } = catalog;
    await queue.takeOver();
    catalog.tidy();
    catalog.sweep();
    if (!reserve.isSpent) chores.start(reserve.fill());
    const upkeepMs = Math.min(Math.max(retentionMicros / 4000 || Infinity, MIN_UPKEEP_MS), MAX_UPKEEP_MS);
    const keepUp = chores.repeatable(() => catalog.keepUp());
    catalog.timer = setInterval(keepUp, upkeepMs).unref();
    return catalog;
  }

  /** What is durable, and so what readers may see. */
  get snapshot(): Snapshot {
    return this.log.state.snapshot;
  }

  /** With the commits that are still being written, for writers to check their changes against. */
  get tip(): Snapshot {
    return this.queue.tip;
  }

  /** The current snapshot. Its files, and those of every later one, stay until it is released. */
  hold(): HeldSnapshot {
    return { snapshot: this.snapshot, release: this.keep({ sequence: this.snapshot.position.sequence }) };
  }

  /** Keeps no later snapshot's files, so however long it is held, what it keeps does not grow. */
  holdOnly(): HeldSnapshot {
    return { snapshot: this.snapshot, release: this.keep({ only: this.snapshot }) };
  }

  /** The snapshot after the last commit at or before a time, which may have a fraction. */
  async holdAsOf(timeMs: number): Promise<HeldSnapshot> {
    const timeMicros = Math.round(timeMs * 1000);
    this.checkRetained(timeMicros);
    // Until the snapshot is known, everything is kept.
    const hold = { sequence: 0 };
    const release = this.keep(hold);
    try {
      await this.settled();
      const { snapshot: latest, records } = this.log.state;
      const isPast = timeMicros < latest.position.timeMicros;
      const snapshot = isPast ? (await this.history.snapshotAt(timeMicros, records)).withoutPurged(latest) : latest;
      // A later commit of the same entry may have retired its files.
      hold.sequence = snapshot.position.sequence - 1;
      return { snapshot, release };
    } catch (error) {
      release();
      // Its history may have expired meanwhile.
      this.checkRetained(timeMicros);
      throw error;
    }
  }

  newQueryId(): string {
    return this.queryIds.next(this.snapshot.position.epoch);
  }

  /** Applies all of the changes to the tip before it returns, or none. Resolves when they are durable. */
  async submit(changes: readonly Change[]): Promise<void> {
    if (this.closed) throw new QuernError('shuttingDown', 'Server shutdown in progress');
    await this.queue.submit(changes);
  }

  /** Resolves when the present tip is durable, and fails with a write conflict if it is lost. */
  whenDurable(): Promise<void> {
    return this.queue.whenDurable();
  }

  /** Resolves when all that is queued now is durable or has failed. */
  async settled(): Promise<void> {
    await Promise.allSettled([this.whenDurable()]);
  }

  /** Resolves when the files that may go by now have gone, so that their space can be used. */
  async whenCollected(): Promise<void> {
    await this.collect();
  }

  /** Removes the files of segments that nothing reads any more, except those that the log knows. */
  async removeUnlogged(segments: readonly Segment[]): Promise<void> {
    await this.chores.start(this.removeUnlessLogged(segments.flatMap(filesOf).map(segmentKey)));
  }

  /** Removes the files that a failed query wrote, except those that the log knows. `sweep` removes later ones. */
  async discard(queryId: string): Promise<void> {
    this.collector.noteFailure(queryId);
    await this.removeUnlessLogged(await this.store.list(SEGMENT_PREFIX + queryId));
  }

  /** Waits for the commits and removals under way. */
  async close(): Promise<void> {
    this.closed = true;
    clearInterval(this.timer);
    await this.settled();
    await this.chores.finish();
    await this.chores.start(this.log.markEnd());
  }

  private async removeUnlessLogged(keys: readonly string[]): Promise<void> {
    if (keys.length === 0) return;
    // Once its number is taken, by either entry, a doubtful commit is settled. Until then its files stay.
    if (this.queue.hasDoubts) await Promise.allSettled([this.submit([])]);
    await this.collector.removeUnlogged(keys);
  }

  private keep(hold: Hold): () => void {
    this.collector.holds.add(hold);
    return () => {
      this.collector.holds.delete(hold);
      if (this.log.state.files.hasExpired) this.collect();
    };
  }

  private checkRetained(timeMicros: number): void {
    const { position } = this.tip;
    const now = Math.max(clockMicros(), position.timeMicros);
    if (timeMicros > now) {
      throw new QuernError('badArguments', `AS OF TIMESTAMP is in the future: it is now ${printTime(now)}`);
    }
    const horizon = Math.max(position.horizonMicros, now - this.retentionMicros);
    if (timeMicros < horizon) {
      const advice = 'a longer --retention keeps more from then on';
      throw new QuernError('beyondRetention', `History goes back only to ${printTime(horizon)}; ${advice}`);
    }
  }

  private tidy(): void {
    if (!this.queue.holdsEpoch) return;
    if (this.log.state.files.hasExpired) this.collect();
    if (this.mayCheckpoint && this.log.state.needsCheckpoint(this.entriesPerCheckpoint)) this.checkpoint();
  }

  private async checkpointIfDue(): Promise<void> {
    const { state } = this.log;
    // Each attempt that failed would leave a history file in the room that is kept for drops.
    if (this.reserve.isSpent || !this.mayCheckpoint || !state.needsCheckpoint(this.entriesPerCheckpoint)) return;
    const { sequence, timeMicros, horizonMicros } = state.snapshot.position;
    this.mayCheckpoint = false;
    await state.checkpoint(async (bytes, replaced) => {
      if (horizonMicros < timeMicros) await this.history.save(timeMicros, replaced);
      await this.log.checkpoint(sequence, bytes);
    });
    this.mayCheckpoint = true;
  }

  /** Lets things expire on an idle server too, and retries the chores that failed. */
  private async keepUp(): Promise<void> {
    this.mayCheckpoint = true;
    this.tidy();
    if (!this.queue.holdsEpoch) return;
    const { files, snapshot } = this.log.state;
    const horizon = clockMicros() - this.retentionMicros;
    const oldest = Math.min(files.oldestRetainedMicros, snapshot.drops[0]?.timeMicros ?? Infinity);
    // The horizon is logged before anything goes, so a later start with a longer retention cannot reach for it.
    if (oldest <= horizon || (await this.history.endingBy(horizon)).length > 0) {
      await this.submit([]);
      await this.history.removeUpTo(this.snapshot.position.horizonMicros);
    }
    await this.log.markEnd();
  }
}
