import { randomUUID } from 'node:crypto';
import { QuernError, type Segment } from '@quern/core';
import { SEGMENT_PREFIX, type Store } from '@quern/storage';
import type { Change, Entry } from './change.ts';
import { Collector } from './collector.ts';
import { CommitLog, entryKey, isDiskFull } from './commit-log.ts';
import { damagedCatalog } from './encoding.ts';
import { QueryIds } from './query-id.ts';
import { Snapshot } from './snapshot.ts';
import { Transition } from './transition.ts';

export interface HeldSnapshot {
  readonly snapshot: Snapshot;
  release(): void;
}

/** Databases, tables and their segments, kept as a log in the store. */
export class Catalog {
  private readonly log: CommitLog;
  private readonly collector: Collector;
  private readonly queryIds = new QueryIds();
  private current = Snapshot.EMPTY;
  /** The epoch that this catalog started. It collects files only while that is the latest. */
  private ownEpoch = 0;
  /** The number of the last entry whose write failed in a way that might still let it appear. */
  private doubtfulSequence = 0;
  /** Work on the log runs one job at a time. */
  private lastJob: Promise<unknown> = Promise.resolve();
  private readonly chores = new Set<Promise<unknown>>();
  private closed = false;

  private constructor(store: Store) {
    this.log = new CommitLog(store);
    this.collector = new Collector(store);
  }

  /** Starts a new epoch, and removes in the background what earlier ones left behind. */
  static async open(store: Store): Promise<Catalog> {
    const catalog = new Catalog(store);
    const { log, collector } = catalog;
    // Without this check, a lost log would make orphans of all the data.
    const hasSegments = (await store.list(SEGMENT_PREFIX)).length > 0;
    catalog.current = await log.readCheckpoint();
    await catalog.catchUp();
    if (hasSegments && catalog.sequence === 0) throw damagedCatalog(entryKey(1), 'is missing, and segments exist');
    await log.checkEnd(catalog.sequence);
    await catalog.append([{ kind: 'takeOver' }]);
    catalog.ownEpoch = catalog.sequence;
    catalog.startChore(collector.removeOrphans(catalog.current));
    catalog.startChore(log.removeScraps(catalog.sequence));
    return catalog;
  }

  get snapshot(): Snapshot {
    return this.current;
  }

  /** The current snapshot, whose files stay until it is released. */
  hold(): HeldSnapshot {
    const unhold = this.collector.hold(this.current);
    const release = () => {
      unhold();
      this.collectDropped();
    };
    return { snapshot: this.current, release };
  }

  newQueryId(): string {
    return this.queryIds.next(this.current.position.epoch);
  }

  /** Durable when it returns. All of the changes apply or none does. */
  async commit(changes: readonly Change[]): Promise<void> {
    await this.commitIf(changes, () => true);
  }

  /** As `commit`, but only onto a snapshot that passes the test, whichever coordinator made it. Tells whether it did. */
  async commitIf(changes: readonly Change[], test: (snapshot: Snapshot) => boolean): Promise<boolean> {
    const isCommitted = await this.enqueue(() => this.append(changes, test));
    await this.collectDropped();
    return isCommitted;
  }

  /** For segments that were never meant for the log, and that nothing reads any more. */
  async removeUnlogged(segments: readonly Segment[]): Promise<void> {
    await this.startChore(this.collector.remove(segments));
  }

  /** Removes the segments of a write that failed. If its commit got through after all, they stay. */
  async discard(queryId: string): Promise<void> {
    await this.enqueue(async () => {
      await this.catchUp();
      // Once the number is taken, by either entry, the doubt is settled.
      if (this.doubtfulSequence > this.sequence) await this.append([]);
    });
    await this.collector.removeUncommitted(this.current, queryId);
  }

  /** Waits for the commits and removals under way. */
  async close(): Promise<void> {
    this.closed = true;
    await this.lastJob;
    while (this.chores.size > 0) await Promise.all(this.chores);
  }

  private get sequence(): number {
    return this.current.position.sequence;
  }

  private get holdsEpoch(): boolean {
    return this.current.position.epoch === this.ownEpoch;
  }

  private enqueue<T>(job: () => Promise<T>): Promise<T> {
    if (this.closed) return Promise.reject(new QuernError('shuttingDown', 'Server shutdown in progress'));
    const result = this.lastJob.then(job);
    this.lastJob = Promise.allSettled([result]);
    return result;
  }

  /** A chore only saves space or time. Its failure fails no statement, and the next start makes up for it. */
  private startChore(work: Promise<void>): Promise<unknown> {
    const chore: Promise<unknown> = Promise.allSettled([work]).then(() => this.chores.delete(chore));
    this.chores.add(chore);
    return chore;
  }

  private collectDropped(): Promise<unknown> | undefined {
    return this.collector.hasDropped && this.holdsEpoch ? this.startChore(this.collector.removeDropped()) : undefined;
  }

  private async append(changes: Entry['changes'], test?: (snapshot: Snapshot) => boolean): Promise<boolean> {
    // Each lost race is another writer's commit, so the log always advances.
    for (;;) {
      await this.catchUp();
      if (test && !test(this.current)) return false;
      const entry = { sequence: this.sequence + 1, id: randomUUID(), time: new Date().toISOString(), changes };
      const transition = new Transition(this.current);
      transition.apply(entry);
      if (await this.write(entry)) {
        this.publish(transition);
        this.startChore(this.log.checkpointIfDue(this.current));
        return true;
      }
    }
  }

  private async write(entry: Entry): Promise<boolean> {
    try {
      return await this.log.append(entry);
    } catch (cause) {
      if (isDiskFull(cause) && !(await this.mayBeLogged(entry))) throw cause;
      const { kind, message } = QuernError.from(cause);
      this.doubtfulSequence = entry.sequence;
      throw new QuernError(kind, `${message}. The statement may or may not have been committed`, { cause });
    }
  }

  private mayBeLogged({ sequence, id }: Entry): Promise<boolean> {
    return this.log.read(sequence).then(
      (found) => found?.id === id,
      () => true,
    );
  }

  /** Applies the entries that this catalog has not seen. */
  private async catchUp(): Promise<void> {
    let entry = await this.log.read(this.sequence + 1);
    if (!entry) return;
    const transition = new Transition(this.current);
    for (; entry; entry = await this.log.read(entry.sequence + 1)) {
      try {
        transition.apply(entry);
      } catch (error) {
        const reason = QuernError.from(error).message;
        throw damagedCatalog(entryKey(entry.sequence), `does not follow from the entries before it (${reason})`);
      }
    }
    this.publish(transition);
  }

  private publish(transition: Transition): void {
    this.current = transition.finish();
    if (this.holdsEpoch) this.collector.noteDropped(transition.dropped);
  }
}
