import type { Chunk, QueryTask, WorkerReport } from '@quern/core';

export type Query = Pick<QueryTask, 'queryId' | 'fragments' | 'settings'>;

export interface Cluster {
  /** What to plan for. A plan for one worker is wrong on more, so run a plan in the turn in which it was made. */
  readonly workerCount: number;
  /**
   * Gives the result's chunks to `onResult` in order, one at a time. Settles only when no worker can still write,
   * and rejects with the first error or with the signal's reason.
   */
  execute(query: Query, onResult: (chunk: Chunk) => Promise<void>, signal: AbortSignal): Promise<WorkerReport[]>;
  close(): Promise<void>;
}
