import type { WorkerReport } from '@quern/core';

export type Wait = 'queued' | 'waiting for a lock' | 'waiting for the client' | 'sleeping';

/** What one statement is doing, and what it has cost over all the plans that it has run. */
export class Usage {
  /** Sent to the client, or else affected. */
  rows = 0;
  retries = 0;
  /** Of its costliest plan, summed over the workers. */
  peakMemoryBytes = 0;
  spilledBytes = 0;
  /** The id under which the workers know its latest plan. */
  runId?: string;
  wait?: Wait;
  wantsProfile = false;

  beginRun(runId: string, isRetry: boolean): void {
    this.runId = runId;
    if (isRetry) this.retries++;
  }

  endRun(reports: readonly WorkerReport[]): void {
    let memoryBytes = 0;
    for (const report of reports) {
      memoryBytes += report.peakBytes;
      this.spilledBytes += report.spilledBytes;
    }
    this.peakMemoryBytes = Math.max(this.peakMemoryBytes, memoryBytes);
    this.runId = undefined;
  }

  async during<T>(wait: Wait, promise: Promise<T>): Promise<T> {
    this.wait = wait;
    try {
      return await promise;
    } finally {
      this.wait = undefined;
    }
  }
}
