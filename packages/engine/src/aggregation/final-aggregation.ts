// FinalHashAgg: merges the records of a few partitions at a time, in a table that fits the cache. The first record of
// a group takes in the others where it lies, so nothing is copied until a later step asks for a column.
import type { AggregateSink, Implementation } from '@quern/core';
import { type Address, type Arena, BLOCK_ROWS, block, type I64, type Kernel, variable } from '@quern/wasm';
import type { Batch } from '../pipeline/batch.ts';
import { Selector } from '../pipeline/selector.ts';
import type { Source, StepContext } from '../pipeline/step.ts';
import { CountBuckets, MIN_USEFUL_COUNT } from './count-buckets.ts';
import { GroupLayout } from './group-layout.ts';
import { isCandidate } from './group-survey.ts';
import { forEachRecord, type Unit } from './partitions.ts';
import { defineFromRecords, keyFields, type RecordList, stateFields } from './record-columns.ts';
import { PROBE_VARIANTS, REFERENCE_SCALE, SwissTable, TableProber } from './swiss-table.ts';

const SLOTS_PER_RECORD = 2.5;
/** Where merging is optional and leaves more than this share of a unit's records, the next units go unmerged. */
const MAX_SHARE_LEFT = 0.9;
const UNMERGED_UNITS = 15;
/** The variant of the kernel that comes after those that probe. */
const UNMERGED = PROBE_VARIANTS.names.length;

export interface MergeOptions {
  readonly candidates?: Uint8Array;
  /** After a shuffle the groups are merged again, and after a compaction their records are freed. */
  readonly use: 'result' | 'shuffle' | 'compaction';
}

/** A chain's descriptor, the table and its capacity, the end of the list of groups, the buckets, the candidates, and the arena for states that grow. */
const MERGE = ['address', 'address', 'address', 'address', 'address', 'address', 'address'] as const;

export class FinalAggregation implements Source {
  readonly batch: Batch;
  private readonly context: StepContext;
  private readonly layout: GroupLayout;
  private readonly nextUnit: () => Unit | undefined;
  private readonly table: SwissTable;
  private readonly selector: Selector;
  private readonly buckets: CountBuckets | undefined;
  private readonly candidates: Address;
  private readonly kernels: Kernel<typeof MERGE>[] = [];
  private readonly listArena: Arena;
  private list = { address: 0, capacity: 0 };
  private readonly groups: RecordList;
  private groupsEnd: Address = 0;
  private readonly partial: boolean;
  private unitsToLeave = 0;

  constructor(
    context: StepContext,
    sink: AggregateSink,
    nextUnit: () => Unit | undefined,
    { candidates, use }: MergeOptions,
  ) {
    const layout = new GroupLayout(context, sink);
    this.context = context;
    this.layout = layout;
    this.partial = use === 'shuffle';
    const lasting = use !== 'compaction' && !layout.states.states.some(({ primitive }) => primitive.appends);
    this.groups = { origin: 0, numbers: 0, stride: REFERENCE_SCALE, lasting };
    this.nextUnit = nextUnit;
    this.batch = context.newBatch();
    this.table = new SwissTable(context);
    this.selector = new Selector(context, PROBE_VARIANTS.of, PROBE_VARIANTS.names);
    this.buckets = context.uses('frequent_groups') ? CountBuckets.for(context, layout) : undefined;
    this.candidates = candidates ? context.arena.store(candidates) : 0;
    this.listArena = context.newArena();
    for (const field of [...keyFields(layout), ...stateFields(layout, layout.keys.bytes)]) {
      defineFromRecords(context, this.batch, this.groups, field);
    }
  }

  next(): boolean {
    const { batch, groups } = this;
    groups.numbers += 4 * batch.rowCount;
    if (groups.numbers === this.groupsEnd) {
      const unit = this.nextUnit();
      if (!unit) {
        batch.begin(0);
        return false;
      }
      this.merge(unit);
    }
    batch.begin(Math.min(BLOCK_ROWS, (this.groupsEnd - groups.numbers) / 4));
    return true;
  }

  private merge(unit: Unit): void {
    const { table, selector } = this;
    if (unit.records > this.list.capacity) {
      this.listArena.reset();
      this.list = { address: this.listArena.allocate(8 * unit.records), capacity: 2 * unit.records };
    }
    this.groups.numbers = this.groupsEnd = this.list.address;
    const least = this.leastUsefulCount();
    const buckets = least >= MIN_USEFUL_COUNT ? this.buckets : undefined;
    if (buckets && !buckets.measure(unit, least)) return;
    const merges = this.unitsToLeave-- <= 0;
    if (merges) table.reset(SLOTS_PER_RECORD * unit.records);
    const variant = merges ? selector.start(buckets ? 0 : unit.records) : UNMERGED;
    const index = 2 * variant + (buckets ? 1 : 0);
    this.kernels[index] ??= this.compile(PROBE_VARIANTS.names.at(variant), buckets);
    const [merge, counts] = [this.kernels[index], buckets?.address ?? 0];
    const strings = this.context.arena.handle;
    for (const descriptor of unit.descriptors) {
      this.groupsEnd = merge(
        descriptor,
        table.address,
        table.capacity,
        this.groupsEnd,
        counts,
        this.candidates,
        strings,
      );
    }
    if (!merges) return;
    selector.stop();
    const groupCount = (this.groupsEnd - this.list.address) / 4;
    if (this.partial && groupCount > MAX_SHARE_LEFT * unit.records) this.unitsToLeave = UNMERGED_UNITS;
  }

  /** By what the top-N that reads these groups already holds. */
  private leastUsefulCount(): number {
    const { bound } = this.batch;
    if (!bound?.descending || bound.column.id !== this.buckets?.count.call.column.id) return 0;
    return Number(bound.value) + (bound.inclusive ? 0 : 1);
  }

  /** Without a way of probing, it lists every record as a group. */
  private compile(variant: Implementation | undefined, buckets: CountBuckets | undefined): Kernel<typeof MERGE> {
    const { keys, states, recordBytes, key: layoutKey } = this.layout;
    const name = `final ${variant} ${buckets?.key} ${this.candidates !== 0} ${layoutKey}`;
    return this.context.runtime.kernel(
      name,
      MERGE,
      (descriptor, table, capacity, listEnd, counts, candidates, arena) => {
        const prober = new TableProber(keys, table, capacity, variant);
        const isTooRare = buckets?.emitTest(counts);
        const end = variable(listEnd);
        forEachRecord(descriptor, recordBytes, (record) =>
          block((skip) => {
            const key = keys.read(record);
            const hash = keys.hash(key);
            if (this.candidates) skip.jumpIf(isCandidate(candidates, hash).not());
            if (isTooRare) skip.jumpIf(isTooRare(hash));
            const found = (first: I64): void => {
              const incoming = states.states.map((_, index) => ({
                read: () => ({ ...states.load(record.add(keys.bytes), index), lasts: true }),
                arena,
              }));
              states.merge(first.add(keys.bytes), incoming);
            };
            const create = (): I64 => {
              end.get().store(4, record.shrUnsigned(2));
              end.update((address) => address.add(4));
              return record;
            };
            if (variant) prober.findOrInsert({ key, hash, found, create });
            else create();
          }),
        );
        return end.get();
      },
    );
  }
}
