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
  private restart: Promise<void> | undefined;
  private closed = false;

  static async start({ threads, memoryBytes, store, tempDir }: EngineOptions): Promise<Engine> {
    const options = { threads, store, tempDir, heapBytes: memoryBytes * HEAP_SHARE };
    return new Engine(options, await ThreadPool.start(options));
  }

  private constructor(options: PoolOptions, pool: ThreadPool) {
    this.options = options;
    this.pool = pool;
  }

  async run(task: QueryTask, exchange: Exchange, signal: AbortSignal): Promise<TaskReport> {
    if (this.pool.failure && !this.closed) {
      this.restart ??= this.replacePool();
      await this.restart;
    }
    return new QueryRun(this.pool, task, exchange).run(signal);
  }

  status(): EngineStatus {
    return this.pool.ledger.status();
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.restart;
    await this.pool.close(() => new QuernError('shuttingDown', 'The worker is shutting down'));
  }

  private async replacePool(): Promise<void> {
    try {
      this.pool = await ThreadPool.start(this.options);
      // Nothing else would free the old heap before the new one has filled.
      collectGarbage();
    } finally {
      this.restart = undefined;
    }
  }
}
