// What the parts of a pipeline share.
import type { QuerySettings, StepProfile, WorkerOptimization } from '@quern/core';
import { Arena, type Heap, type Runtime } from '@quern/wasm';
import type { QueryMemory } from '../memory/query-memory.ts';
import { Batch } from './batch.ts';

export interface Source {
  readonly batch: Batch;
  /** Fills the batch, perhaps with no live rows. Gives false when there are no more. */
  next(): boolean | Promise<boolean>;
}

/** An operator or a sink. */
export interface Step {
  /** The batch that it passes on, where that is not the one that it takes. */
  readonly passes?: Batch | undefined;
  /** The batch has at least one live row. */
  push(): void;
  /** Called every few milliseconds, on a stage's last step. */
  idle?(): void;
  /** Passes on the rows that an operator has set aside, once no more will come. It may use `resumeLater`. */
  drain?(): void;
  /** Called every few milliseconds between the source's batches, to `drain` rows that have waited too long. */
  catchUp?(): void;
  /** Called after the last batch. */
  finish?(): void | Promise<void>;
}

/** The memory, settings and profile of one step on one thread. */
export class StepContext {
  readonly runtime: Runtime;
  readonly heap: Heap;
  readonly settings: QuerySettings;
  readonly memory: QueryMemory;
  readonly profile: StepProfile = { rows: 0, timeMs: 0, memoryBytes: 0, counters: {} };
  /** Lasts until the query ends. */
  readonly arena: Arena;
  private readonly arenas: Arena[] = [];
  private readonly cleanUps: (() => void)[] = [];

  constructor(runtime: Runtime, settings: QuerySettings, memory: QueryMemory) {
    this.memory = memory;
    this.runtime = runtime;
    this.heap = runtime.heap;
    this.settings = settings;
    this.arena = this.newArena();
  }

  /** For memory that is reset along the way. */
  newArena(): Arena {
    const arena = new Arena(this.heap, this.memory.account);
    this.arenas.push(arena);
    return arena;
  }

  /** For a step within this one, whose rows are not counted as this one's. */
  child(): StepContext {
    const child = new StepContext(this.runtime, this.settings, this.memory);
    this.onRelease(() => child.release());
    return child;
  }

  newBatch(): Batch {
    return new Batch(this.newArena());
  }

  uses(optimization: WorkerOptimization): boolean {
    return !this.settings.disabledOptimizations.includes(optimization);
  }

  /** Counts something for EXPLAIN ANALYZE. */
  note(counter: string, amount = 1): void {
    if (!this.settings.profile || amount === 0) return;
    this.profile.counters[counter] = (this.profile.counters[counter] ?? 0) + amount;
  }

  get sizeBytes(): number {
    return this.arenas.reduce((sum, arena) => sum + arena.sizeBytes, 0);
  }

  measureMemory(): void {
    this.profile.memoryBytes = Math.max(this.profile.memoryBytes, this.sizeBytes);
  }

  onRelease(cleanUp: () => void): void {
    this.cleanUps.push(cleanUp);
  }

  release(): void {
    for (const cleanUp of this.cleanUps.splice(0)) cleanUp();
    for (const arena of this.arenas) arena.release();
  }
}
