// Whether this worker can use the store. One that can't still sends heartbeats, and would fail every query that it joins.
import { type ErrorKind, QuernError } from '@quern/core';
import type { TaskRunner } from './task-runner.ts';

const LOOK_INTERVAL_MS = 2_000;
/** Counted, not timed, since the process may be paused. It leaves time to replace one dead connection. */
const UNANSWERED_INTERVALS = 3;
const STORE_ERRORS: readonly ErrorKind[] = ['fileNotFound', 'fileRead', 'fileWrite'];

export class StoreWatch {
  isCutOff = false;
  private readonly reachStore: () => Promise<unknown>;
  private readonly onChange: (failure: Error | undefined) => void;
  private readonly timer = setInterval(() => this.tick(), LOOK_INTERVAL_MS).unref();
  private look?: { readonly verdict: PromiseWithResolvers<void>; intervals: number };

  constructor(reachStore: () => Promise<unknown>, onChange: (failure: Error | undefined) => void) {
    this.reachStore = reachStore;
    this.onChange = onChange;
  }

  /** A task that fails on a file ends only after a look, so that the coordinator hears first if the worker is to blame. */
  guard(runner: TaskRunner): TaskRunner {
    return {
      status: () => runner.status(),
      run: (task, exchange, signal) =>
        runner.run(task, exchange, signal).catch(async (error) => {
          if (!signal.aborted && STORE_ERRORS.includes(QuernError.from(error).kind)) await this.check();
          throw error;
        }),
    };
  }

  close(): void {
    clearInterval(this.timer);
  }

  private tick(): void {
    if (!this.look) void this.check();
    else if (++this.look.intervals === UNANSWERED_INTERVALS) this.conclude(new Error('The store does not answer'));
  }

  private check(): Promise<void> {
    if (this.look) return this.look.verdict.promise;
    this.look = { verdict: Promise.withResolvers(), intervals: 0 };
    void this.reachStore()
      .then(() => undefined, QuernError.from)
      .then((failure) => {
        this.conclude(failure);
        this.look = undefined;
      });
    return this.look.verdict.promise;
  }

  private conclude(failure: Error | undefined): void {
    const wasCutOff = this.isCutOff;
    this.isCutOff = failure !== undefined;
    if (this.isCutOff !== wasCutOff) this.onChange(failure);
    this.look?.verdict.resolve();
  }
}
