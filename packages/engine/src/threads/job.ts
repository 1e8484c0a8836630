// One piece of work on an engine thread. The jobs of a thread take turns, a few milliseconds at a time.
import type { Chunk } from '@quern/core';
import type { ColumnCache, SegmentStore } from '@quern/storage';
import { Account, type Runtime } from '@quern/wasm';
import { QueryMemory } from '../memory/query-memory.ts';
import { StepContext } from '../pipeline/step.ts';
import {
  type FromThread,
  type Held,
  type JobOrder,
  type JobResult,
  STOP,
  STOP_FLAG,
  transferablesOf,
  WINDOW_CHUNKS,
} from './messages.ts';
import type { Turns } from './turns.ts';

const SLICE_MS = 4;
/** Reading the clock costs about as much as a simple batch. */
const BATCHES_PER_CLOCK_READING = 4;

export interface ThreadResources {
  readonly cache: ColumnCache;
  readonly runtime: Runtime;
  readonly store: SegmentStore;
  readonly threads: number;
  readonly turns: Turns;
  readonly executing: Float64Array;
  readonly accounts: SharedArrayBuffer;
  readonly tempDir: string;
  post(message: FromThread, transfer?: ArrayBuffer[]): void;
}

export class Job {
  readonly id: number;
  readonly order: JobOrder;
  readonly thread: ThreadResources;
  readonly cursors: Int32Array;
  readonly result: JobResult = { held: undefined, segments: [], traces: [], steps: [] };
  readonly memory: QueryMemory;
  private readonly contexts: StepContext[] = [];
  private readonly inputs: (Chunk | undefined)[][] = [];
  private readonly deferred: Promise<void>[] = [];
  private hasFailed = false;
  private batches = 0;
  private credits = WINDOW_CHUNKS;
  private sliceStartMs = performance.now();
  private servedMs = 0;
  private readonly waiting: (() => void)[] = [];

  constructor(id: number, order: JobOrder, thread: ThreadResources) {
    this.id = id;
    this.order = order;
    this.thread = thread;
    this.cursors = order.control.subarray(STOP_FLAG + 1);
    const { runtime, accounts, threads, tempDir } = thread;
    const { spillThresholdBytes } = order.task.settings;
    const account = new Account(runtime.heap, accounts, order.account);
    this.memory = new QueryMemory(account, { threads, spillThresholdBytes, tempDir });
  }

  get stopped(): boolean {
    return this.hasFailed || Atomics.load(this.order.control, STOP_FLAG) !== 0;
  }

  get isAbandoned(): boolean {
    return (Atomics.load(this.order.control, STOP_FLAG) & STOP.abandoned) !== 0;
  }

  /** Whether the pipeline should await `wait` before its next batch. */
  mustWait(): boolean {
    if (this.deferred.length > 0 || this.credits <= 0) return true;
    return this.isInTheWay() || (this.batches++ % BATCHES_PER_CLOCK_READING === 0 && this.isSliceOver());
  }

  /** Lets the main thread tell whose work it is, should this thread stop answering. */
  noteExecuting(): void {
    this.thread.executing[0] = this.id;
  }

  newContext(): StepContext {
    const context = new StepContext(this.thread.runtime, this.order.task.settings, this.memory);
    this.contexts.push(context);
    return context;
  }

  /** The next index of those that the threads doing this work share out. */
  readonly claim = (): number => Atomics.add(this.cursors, 0, 1);

  readonly defer = (work: Promise<void>): void => {
    this.deferred.push(work);
  };

  /** Runs long work a slice at a time. It is left unfinished if the job is stopped. */
  readonly perform = async (steps: Iterator<unknown>): Promise<void> => {
    while (!this.stopped && !steps.next().done) {
      if (this.isInTheWay() || this.isSliceOver()) await this.giveWay();
    }
  };

  readonly send = (chunk: Chunk, worker = 0): void => {
    this.credits--;
    this.thread.post({ kind: 'output', job: this.id, chunk, worker }, transferablesOf(chunk));
  };

  readonly receive = async (stream = 0): Promise<Chunk | undefined> => {
    await this.until(() => this.inputs[stream]?.length > 0);
    const chunk = this.inputs[stream]?.shift();
    if (chunk) this.thread.post({ kind: 'credit', job: this.id, stream });
    return chunk;
  };

  hold(held: Held): void {
    this.result.held = held;
  }

  async wait(): Promise<void> {
    await Promise.all(this.deferred);
    this.deferred.length = 0;
    await this.giveWay();
    await this.room();
  }

  /** After a failure, deferred work may still be using the job's memory. */
  async abandon(): Promise<void> {
    this.hasFailed = true;
    this.wake();
    await Promise.allSettled(this.deferred);
  }

  async room(): Promise<boolean> {
    await this.until(() => this.credits > 0);
    return !this.stopped;
  }

  onInput(stream: number, chunk: Chunk | undefined): void {
    this.inputs[stream] ??= [];
    this.inputs[stream].push(chunk);
    this.wake();
  }

  onCredit(): void {
    this.credits++;
    this.wake();
  }

  profile(): void {
    for (const context of this.contexts) context.measureMemory();
    this.result.steps = this.contexts.map(({ profile }) => profile);
  }

  release(): void {
    for (const context of this.contexts.splice(0)) context.release();
  }

  private isSliceOver(): boolean {
    return performance.now() - this.sliceStartMs > SLICE_MS;
  }

  /** A job that has had a whole slice makes way at once for new work. */
  private isInTheWay(): boolean {
    return this.servedMs > SLICE_MS && this.thread.turns.isWanted;
  }

  private async giveWay(): Promise<void> {
    this.servedMs += performance.now() - this.sliceStartMs;
    await this.thread.turns.next(this.servedMs);
    this.noteExecuting();
    // A batch can be slow, so the first of a slice is always timed.
    this.batches = 0;
    this.sliceStartMs = performance.now();
  }

  private wake(): void {
    for (const resolve of this.waiting.splice(0)) resolve();
  }

  private async until(condition: () => boolean): Promise<void> {
    while (!condition() && !this.stopped) {
      await new Promise<void>((resolve) => this.waiting.push(resolve));
    }
    this.sliceStartMs = performance.now();
  }
}
