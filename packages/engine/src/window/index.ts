// A window sorts its rows by partition and then by its order, on all threads, however few the partitions are. Each
// thread then merges some ranges of whole partitions, and computes the calls over them.
import type { PartitionSink, SortKey, WindowCall } from '@quern/core';
import { type Address, type Arena, BLOCK_ROWS } from '@quern/wasm';
import type { Batch } from '../pipeline/batch.ts';
import type { Source, Step, StepContext } from '../pipeline/step.ts';
import { ADDRESS_BYTES, defineRecordColumns, partOf, RecordLayout, type Run } from '../sorting/records.ts';
import { RunMerger, rowCountOf } from '../sorting/run-merger.ts';
import { type SortedRows, type SortHost, sortSink } from '../sorting/sort-sink.ts';
import { CallEvaluator, readsPeers, type Unit, type WindowLayout } from './call-evaluator.ts';
import { MarkLayout, partitionKeysOf } from './marks.ts';
import { unitCutter, windowUnits } from './units.ts';

export { windowUnits };

const sortKeysOf = (sink: PartitionSink): SortKey[] => [...partitionKeysOf(sink), ...sink.orderBy];

export const partitionSink = (context: StepContext, batch: Batch, sink: PartitionSink, host: SortHost): Step =>
  sortSink(context, batch, { keys: sortKeysOf(sink), columns: sink.columns }, host);

class WindowSource implements Source {
  readonly batch: Batch;
  private readonly context: StepContext;
  private readonly layout: WindowLayout;
  private readonly evaluators: readonly CallEvaluator[];
  private readonly merger: RunMerger;
  private readonly arena: Arena;
  /** Yields with a batch, or with none while it prepares one. */
  private readonly steps: Generator<void>;
  private addresses: Address = 0;

  constructor(
    context: StepContext,
    sink: PartitionSink,
    calls: readonly WindowCall[],
    held: readonly SortedRows[],
    claim: () => number,
  ) {
    const runs = held.flatMap((rows) => rows.runs);
    this.context = context;
    this.batch = context.newBatch();
    this.arena = context.newArena();
    this.layout = { sink, records: new RecordLayout(sink.columns), marks: new MarkLayout(calls.some(readsPeers)) };
    this.merger = new RunMerger(context, this.layout.records, sortKeysOf(sink));
    this.evaluators = calls.map((call) => new CallEvaluator(context, call, this.layout, rowCountOf(runs)));
    defineRecordColumns(context, this.batch, this.layout.records, () => this.addresses);
    for (const [index, { column }] of calls.entries()) this.batch.define(column, () => this.evaluators[index].vector);
    this.steps = this.work(runs, windowUnits(held), claim);
  }

  next(): boolean {
    this.batch.begin(0);
    return !this.steps.next().done;
  }

  private *work(runs: readonly Run[], unitCount: number, claim: () => number): Generator<void> {
    const partsOf = unitCutter(this.context.runtime, this.layout, runs);
    for (let index = claim(); index < unitCount; index = claim()) {
      const unit = yield* this.prepare(partsOf(index));
      for (let first = 0; first < unit.rows.count; first += BLOCK_ROWS) {
        const end = Math.min(first + BLOCK_ROWS, unit.rows.count);
        for (const evaluator of this.evaluators) yield* evaluator.evaluate(unit, first, end);
        this.addresses = partOf(unit.rows, first).addresses;
        this.batch.begin(end - first);
        yield;
      }
      this.context.measureMemory();
      this.arena.reset();
    }
  }

  /** Marks each slice as soon as it is merged, while its records are in the cache. */
  private *prepare(parts: Run[]): Generator<void, Unit> {
    const { arena, context, layout } = this;
    const mark = layout.marks.marker(context.runtime, layout.records, layout.sink);
    const count = rowCountOf(parts);
    const [addresses, marks] = [arena.allocate(ADDRESS_BYTES * count), arena.allocate(layout.marks.bytes * count)];
    for (let merged = 0; merged < count; ) {
      if (merged > 0) yield;
      const slice = this.merger.take(parts);
      context.heap.copy(addresses + ADDRESS_BYTES * merged, slice.addresses, ADDRESS_BYTES * slice.count);
      mark(addresses, marks, merged, merged + slice.count);
      merged += slice.count;
    }
    return { rows: { addresses, count }, marks, arena };
  }
}

/** `claim` gives the next unit that no thread of this worker has taken. */
export const windowSource = (
  context: StepContext,
  sink: PartitionSink,
  calls: readonly WindowCall[],
  held: readonly SortedRows[],
  claim: () => number,
): Source => new WindowSource(context, sink, calls, held, claim);
