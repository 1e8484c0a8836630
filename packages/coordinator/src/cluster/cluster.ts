import type { Chunk, EngineStatus, QueryTask, WorkerReport } from '@quern/core';

/** How long a cancelled query waits for its workers to stop. */
export const CANCEL_WAIT_MS = 500;

export interface Query extends Pick<QueryTask, 'queryId' | 'fragments' | 'settings'> {
  /** Its receiver cannot give rows back, so the first ones are best held until the query can no longer fail. */
  readonly holdsRows?: boolean;
}

export interface NodeStatus {
  readonly id: string;
  readonly address: string;
  /** Only active workers get tasks. An isolated one has lost touch with other workers, or with the store. */
  readonly state: 'active' | 'draining' | 'isolated';
  readonly threads: number;
  readonly heartbeatAgeMs: number;
  /** As of its last heartbeat. */
  readonly engine: EngineStatus;
}

/** Since the process started. */
export interface ClusterCounters {
  retries: number;
  /** Those that went without draining. */
  lostWorkers: number;
}

export interface Cluster {
  /** What to plan for. A plan for one worker is wrong on more, so check it in the turn in which the plan is run. */
  readonly workerCount: number;
  /** Whether any worker takes tasks. */
  readonly isReady: boolean;
  readonly counters: ClusterCounters;
  /** Whether a worker has lately asked to join, which shows that it has no coordinator. */
  readonly isSought: boolean;
  nodes(): NodeStatus[];
  /** Rejects with the signal's reason. */
  whenReady(signal: AbortSignal): Promise<void>;
  /**
   * Gives the result's chunks to `onResult` in order, one at a time. Rejects with the first error or with the signal's
   * reason, once the workers have stopped. One that is lost, or slow to obey the signal, may still write files.
   */
  execute(query: Query, onResult: (chunk: Chunk) => Promise<void>, signal: AbortSignal): Promise<WorkerReport[]>;
  /** Takes workers for a coordinator that has taken over. */
  lead(leader: Leader): void;
  /** Lets the workers go, and takes none until `lead` is called again. */
  standBy(): void;
  close(): Promise<void>;
}

export interface Leader {
  /** While it is false, workers get no heartbeats, and so look for another coordinator. */
  isConfirmed(): boolean;
  /** A worker that nobody waited for has stopped, and may have left files. */
  onStraggler(): void;
}
