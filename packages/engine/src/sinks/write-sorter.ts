// Sorts a table's new rows by its sort key, a run at a time. A run ends where its buffer is full, unless that would make
// its segment small: it then goes on with a sorter that can spill.
import type { SortOperator } from '@quern/core';
import { SortBuffer } from '../operators/sort-buffer.ts';
import type { Batch } from '../pipeline/batch.ts';
import type { Source, StepContext } from '../pipeline/step.ts';
import { sortedSource } from '../sorting/index.ts';
import { RunSorter } from '../sorting/run-sorter.ts';

const RUN_ROWS = { least: 1 << 16, spilled: 1 << 18, most: 1 << 20 };

export class WriteSorter {
  private readonly context: StepContext;
  private readonly batch: Batch;
  private readonly plan: Omit<SortOperator, 'kind'>;
  private readonly threads: number;
  private readonly bufferBytes: number;
  private readonly buffer: SortBuffer;
  private overflow: { readonly sorter: RunSorter; readonly take: () => void } | undefined;
  private sorted: Source | undefined;
  private merging: StepContext | undefined;
  private rowCount = 0;

  constructor(
    context: StepContext,
    batch: Batch,
    plan: Omit<SortOperator, 'kind'>,
    threads: number,
    bufferBytes: number,
  ) {
    this.context = context;
    this.batch = batch;
    this.plan = plan;
    this.threads = threads;
    this.bufferBytes = bufferBytes;
    this.buffer = new SortBuffer(context, plan);
  }

  get isFull(): boolean {
    if (this.overflow) return this.rowCount >= RUN_ROWS.spilled;
    return this.rowCount >= RUN_ROWS.most || (this.rowCount >= RUN_ROWS.least && this.isBufferFull);
  }

  /** Takes the batch's live rows. Gives work that must be done before it takes more, unless the run ends here. */
  add(): Generator<void> | undefined {
    const { overflow } = this;
    this.rowCount += this.batch.count;
    if (overflow) {
      overflow.take();
      return overflow.sorter.isFull ? overflow.sorter.endRun() : undefined;
    }
    this.buffer.append(this.batch);
    return this.isBufferFull ? this.handOver() : undefined;
  }

  get isDrained(): boolean {
    return this.sorted === undefined;
  }

  /** Readies the run's rows for `next`. */
  *end(): Generator<void> {
    this.sorted = this.buffer;
    if (!this.overflow) return;
    yield* this.overflow.sorter.endRun(true);
    this.merging = this.context.child();
    this.sorted = sortedSource(this.merging, this.plan, [this.overflow.sorter]);
  }

  /** Gives the next rows in order, perhaps none while it sorts. */
  next(): Batch | undefined {
    if (!this.sorted?.next()) this.sorted = undefined;
    return this.sorted?.batch;
  }

  /** Begins the next run. */
  clear(): void {
    this.merging?.release();
    this.overflow?.sorter.clear();
    this.buffer.clear();
    this.rowCount = 0;
  }

  private get isBufferFull(): boolean {
    const { sizeBytes } = this.buffer;
    const { memory } = this.context;
    return sizeBytes > this.bufferBytes || (sizeBytes > memory.pieceBytes && memory.mustSpill(sizeBytes));
  }

  private *handOver(): Generator<void> {
    const sorter = new RunSorter(this.context, this.plan, this.threads);
    yield* this.buffer.moveTo(sorter);
    this.overflow = { sorter, take: sorter.inlet(this.batch) };
  }
}
