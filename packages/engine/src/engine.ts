import { type EngineStatus, QuernError, type QueryTask, type TaskReport } from '@quern/core';
import type { SharedStore } from '@quern/storage';
import type { Exchange } from './exchange.ts';
import { QueryRun } from './run/query-run.ts';
import { collectGarbage } from './threads/garbage.ts';
import { type PoolOptions, ThreadPool } from './threads/pool.ts';

export interface EngineOptions {
  readonly threads: number;
  readonly memoryBytes: number;
  readonly store: SharedStore;
  /** A local folder, for spilled rows. */
  readonly tempDir: string;
}

/** The rest of the memory is left for JavaScript and for decoding files. */
const HEAP_SHARE = 0.8;

/** A worker's threads, heap and column cache. */
export class Engine {
  private readonly options: PoolOptions;
  private pool: ThreadPool;
  private closed = false;

  constructor({ threads, memoryBytes, store, tempDir }: EngineOptions) {
    this.options = { threads, store, tempDir, heapBytes: memoryBytes * HEAP_SHARE };
    this.pool = new ThreadPool(this.options);
  }

  async run(task: QueryTask, exchange: Exchange, signal: AbortSignal): Promise<TaskReport> {
    if (this.pool.failure && !this.closed) {
      this.pool = new ThreadPool(this.options);
      // Nothing else would free the old heap before the new one has filled.
      void this.pool.loaded.then(collectGarbage);
    }
    return new QueryRun(this.pool, task, exchange).run(signal);
  }

  status(): EngineStatus {
    return this.pool.ledger.status();
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.pool.close(() => new QuernError('shuttingDown', 'The worker is shutting down'));
  }
}
