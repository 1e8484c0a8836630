// PreHashAgg forgets its groups whenever its table is full or bypassed, so its records grow with the rows. Once they
// take a good part of the heap, they are merged, and memory follows the groups again. Where it is still short, they spill.
import type { StepContext } from '../pipeline/step.ts';
import { FinalAggregation } from './final-aggregation.ts';
import type { GroupLayout } from './group-layout.ts';
import { type PartitionSet, type Unit, unitsOf } from './partitions.ts';
import type { Generation, PreAggregation } from './pre-aggregation.ts';
import { RecordWriter } from './spilled-records.ts';
import { piecesOf, UnitMerger } from './unit-merger.ts';

/** Of a thread's part of the heap. */
const FIRST_LIMIT_SHARE = 1 / 8;
/** If merging one partition leaves more than this share of its records, the others are left as they are. */
const MAX_SHARE_LEFT = 0.5;
/** Each spill has a run for each partition, so it waits for more than other operators do. */
const SPILL_PATIENCE = 4;

export class Compaction {
  private readonly context: StepContext;
  private readonly layout: GroupLayout;
  private readonly table: PreAggregation;
  private readonly leastLimitBytes: number;
  private limitBytes: number;
  private readonly sealed: Generation[] = [];
  private sealedBytes = 0;
  private readonly spilled: PartitionSet[] = [];
  private samples = 0;
  private units: Unit[] = [];
  private merger: { readonly groups: FinalAggregation; readonly add: () => void } | undefined;
  private spiller: { readonly merger: UnitMerger; readonly writer: RecordWriter } | undefined;
  private isWorking = false;

  constructor(context: StepContext, layout: GroupLayout, table: PreAggregation, threads: number) {
    this.context = context;
    this.layout = layout;
    this.table = table;
    this.leastLimitBytes = (context.heap.sizeBytes * FIRST_LIMIT_SHARE) / threads;
    this.limitBytes = this.leastLimitBytes;
  }

  /** Ask between batches. Rows may be added between the steps that it gives. */
  dueWork(): Generator<void> | undefined {
    if (this.isWorking) return undefined;
    const mustSpill = this.mustSpill();
    if (!mustSpill && this.table.sizeBytes < this.limitBytes) return undefined;
    this.isWorking = true;
    return this.work(mustSpill);
  }

  /** A thread that has spilled spills the rest too, which leaves room for the steps that read its groups. */
  lastWork(): Generator<void> | undefined {
    return this.spilled.length > 0 || this.mustSpill() ? this.work(true) : undefined;
  }

  /** Gives all of the thread's records. */
  finish(): PartitionSet[] {
    return [...this.spilled, ...[...this.sealed, this.table.seal()].map(({ set }) => set)];
  }

  private mustSpill(): boolean {
    return this.context.memory.mustSpill((this.sealedBytes + this.table.sizeBytes) / SPILL_PATIENCE);
  }

  private *work(spills: boolean): Generator<void> {
    this.context.measureMemory();
    this.sealedBytes += this.table.sizeBytes;
    this.sealed.push(this.table.seal());
    const sets = this.sealed.map(({ set }) => set);
    yield* spills ? this.spill(sets) : this.compact(sets);
    this.limitBytes = Math.max(this.leastLimitBytes, 2 * this.table.sizeBytes);
    this.isWorking = false;
  }

  private *compact(sets: readonly PartitionSet[]): Generator<void> {
    const { partitionCount } = this.layout;
    const sample = this.samples++ % partitionCount;
    const shareLeft = yield* this.merge(unitsOf(sets, { first: sample, stride: partitionCount }));
    for (const { recordCounts } of sets) recordCounts[sample] = 0;
    if (shareLeft > MAX_SHARE_LEFT) return;
    // The merged groups are a copy, beside the records that they come from.
    if (!this.context.memory.hasRoomFor(shareLeft * this.sealedBytes)) return yield* this.spill(sets);
    yield* this.merge(unitsOf(sets, { first: 0, stride: 1 }));
    this.releaseSealed();
    this.context.note('times that records were merged to free memory');
  }

  private *spill(sets: readonly PartitionSet[]): Generator<void> {
    const { context, layout } = this;
    const { partitionCount } = layout;
    this.spiller ??= {
      merger: new UnitMerger(context, layout, { isOptional: true }),
      writer: new RecordWriter(context, layout),
    };
    const { merger, writer } = this.spiller;
    for (let first = 0; first < partitionCount; first++) {
      for (const piece of this.cut(unitsOf(sets, { first, stride: partitionCount }))) {
        writer.add(merger.merge(piece));
        yield;
      }
      writer.endPartition();
    }
    this.spilled.push(writer.finishSet());
    this.releaseSealed();
  }

  private cut(units: readonly Unit[]): Unit[] {
    const [arena] = this.sealed[0].arenas;
    return units.flatMap((unit) => [...piecesOf(this.context, this.layout, unit, arena)]);
  }

  private releaseSealed(): void {
    for (const { arenas } of this.sealed.splice(0)) for (const arena of arenas) arena.release();
    this.sealedBytes = 0;
  }

  /** Moves the units' groups into the table's current generation, and gives how many they are for each record. */
  private *merge(units: Unit[]): Generator<void, number> {
    const records = units.reduce((sum, unit) => sum + unit.records, 0);
    this.units = this.cut(units);
    this.merger ??= this.createMerger();
    const { groups, add } = this.merger;
    let groupCount = 0;
    while (groups.next()) {
      groupCount += groups.batch.count;
      add();
      yield;
    }
    return groupCount / Math.max(1, records);
  }

  private createMerger(): NonNullable<Compaction['merger']> {
    const options = { isOptional: false, recordsLast: false };
    const groups = new FinalAggregation(this.context, this.layout, () => this.units.pop(), options);
    return { groups, add: this.table.inputFrom(groups.batch, 'groups') };
  }
}
