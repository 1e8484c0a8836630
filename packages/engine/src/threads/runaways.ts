// A job looks at its stop flag between batches, but one batch of long strings and a costly pattern can take hours.
// Only ending the thread stops that.
import { setTimeout } from 'node:timers/promises';
import type { Worker } from 'node:worker_threads';

const CHECK_MS = 100;
/** Of the thread's own CPU time, so that neither an overloaded machine nor a slow disk makes a job look stuck. */
const PATIENCE_MS = 600;
/** Other queries would have to start again, and those that have sent rows would fail. */
const PATIENCE_IN_COMPANY_MS = 3000;

export interface AbandonedJob {
  readonly worker: Worker;
  hasEnded(): boolean;
  /** Whether it is the job that its thread is executing, and not one that waits behind another. */
  isExecuting(): boolean;
  hasCompany(): boolean;
}

/** Gives false when the job has ended by itself, and true if it won't. */
export async function isRunaway({ worker, hasEnded, isExecuting, hasCompany }: AbandonedJob): Promise<boolean> {
  let start: NodeJS.CpuUsage | undefined;
  for (;;) {
    await setTimeout(CHECK_MS, undefined, { ref: false });
    // It rejects once the thread has exited.
    const usage = hasEnded() ? undefined : await worker.cpuUsage().catch(() => undefined);
    if (!usage || hasEnded()) return false;
    start = isExecuting() ? (start ?? usage) : undefined;
    if (start && (usage.user - start.user) / 1000 > (hasCompany() ? PATIENCE_IN_COMPANY_MS : PATIENCE_MS)) return true;
  }
}
