// Whether this coordinator still leads. Its commits can't follow another's takeover, but its reads could miss that
// one's commits, so they are served only on recent evidence from the store.
import type { CommitLog } from './commit-log.ts';
import type { CommitQueue } from './commit-queue.ts';
import { deposedError } from './transition.ts';

export const CHECK_INTERVAL_MS = 1_000;
const CONFIRMED_FOR_MS = 3_000;

export class Tenure {
  private readonly log: CommitLog;
  private readonly queue: CommitQueue;
  /** When the last look began that found no entry after this coordinator's. */
  private lookedMs = Number.NEGATIVE_INFINITY;
  private checking?: Promise<void>;

  constructor(log: CommitLog, queue: CommitQueue) {
    this.log = log;
    this.queue = queue;
  }

  /** Resolves when another coordinator is found to have taken over. */
  get ended(): Promise<void> {
    return this.queue.deposed;
  }

  get isConfirmed(): boolean {
    return this.queue.holdsEpoch && this.evidenceAgeMs < CONFIRMED_FOR_MS;
  }

  /** Throws if another coordinator has taken over, or if the store can't say. */
  async confirm(): Promise<void> {
    // A check that was under way may have begun before this process was paused.
    await Promise.allSettled([this.checking]);
    if (!this.isConfirmed) await this.check();
  }

  /** Throws only if another coordinator has taken over, however recently. */
  async recheck(): Promise<void> {
    await Promise.allSettled([this.checking]);
    const hasMovedOn = await this.log.hasMovedOn().catch(() => false);
    if (hasMovedOn && this.queue.holdsEpoch) await Promise.allSettled([this.queue.submit([])]);
    if (!this.queue.holdsEpoch) throw deposedError();
  }

  /** A coordinator that has just committed need not ask. */
  async renew(): Promise<void> {
    if (this.evidenceAgeMs > CHECK_INTERVAL_MS / 2) await this.check();
  }

  private get evidenceAgeMs(): number {
    return performance.now() - Math.max(this.lookedMs, this.queue.lastWriteMs);
  }

  private check(): Promise<void> {
    this.checking ??= this.look().finally(() => {
      this.checking = undefined;
    });
    return this.checking;
  }

  private async look(): Promise<void> {
    const startMs = performance.now();
    // A later entry may be one of its own, in progress or in doubt. An empty commit settles whose the log is.
    if (await this.log.hasMovedOn()) await Promise.allSettled([this.queue.whenDurable()]).then(() => this.settle());
    else this.lookedMs = startMs;
    if (!this.queue.holdsEpoch) throw deposedError();
  }

  private async settle(): Promise<void> {
    if (!this.queue.holdsEpoch || this.evidenceAgeMs <= CHECK_INTERVAL_MS / 2) return;
    // The commit that discovers one of this coordinator's own loses to it.
    await this.queue.submit([]).catch(() => this.queue.submit([]));
  }
}
