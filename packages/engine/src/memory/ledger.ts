// The accounts of a worker's running queries, as the main thread hands them out.
import type { EngineStatus, QueryTask } from '@quern/core';
import { Account, type Heap } from '@quern/wasm';
import { type MemoryLimits, QueryMemory } from './query-memory.ts';

/** Far more than the queries that a coordinator runs at once. */
const ACCOUNT_COUNT = 2 ** 16;

export interface OpenAccount {
  readonly index: number;
  readonly queryId: string;
  readonly memory: QueryMemory;
}

export class Ledger {
  readonly table = Account.createTable(ACCOUNT_COUNT);
  private readonly heap: Heap;
  private readonly limits: MemoryLimits;
  private readonly accounts = new Map<number, OpenAccount>();
  private lastIndex = 0;
  private spilledBytes = 0;

  constructor(heap: Heap, limits: MemoryLimits) {
    this.heap = heap;
    this.limits = limits;
  }

  /** Indexes come round in turn, so threads have long since freed what an earlier query held under the same one. */
  open({ queryId, settings }: Pick<QueryTask, 'queryId' | 'settings'>): OpenAccount {
    do this.lastIndex = (this.lastIndex + 1) % ACCOUNT_COUNT;
    while (this.accounts.has(this.lastIndex));
    const account = new Account(this.heap, this.table, this.lastIndex);
    account.reopen();
    const memory = new QueryMemory(account, { ...this.limits, spillThresholdBytes: settings.spillThresholdBytes });
    const opened = { index: this.lastIndex, queryId, memory };
    this.accounts.set(opened.index, opened);
    return opened;
  }

  close({ index, memory }: OpenAccount): void {
    this.accounts.delete(index);
    this.spilledBytes += memory.account.spilledBytes;
  }

  status(): EngineStatus {
    const { sizeBytes: heapBytes, usedBytes, neededBytes } = this.heap;
    const tasks = [...this.accounts.values()].map(({ queryId, memory }) => {
      const { heldBytes, peakBytes, spilledBytes } = memory.account;
      return { queryId, heldBytes, peakBytes, spilledBytes };
    });
    const cachedBytes = Math.max(0, usedBytes - neededBytes);
    return {
      threads: this.limits.threads,
      heapBytes,
      neededBytes,
      cachedBytes,
      spilledBytes: this.spilledBytes,
      tasks,
    };
  }
}
