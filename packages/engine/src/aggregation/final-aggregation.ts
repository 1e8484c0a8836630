// FinalHashAgg: gives the groups of one unit after another. Nothing is copied until a later step asks for a column.
import { type Address, BLOCK_ROWS } from '@quern/wasm';
import type { Batch } from '../pipeline/batch.ts';
import type { Source, StepContext } from '../pipeline/step.ts';
import type { GroupLayout } from './group-layout.ts';
import type { Unit } from './partitions.ts';
import { defineFromRecords, keyFields, type RecordList, stateFields } from './record-columns.ts';
import { REFERENCE_SCALE } from './swiss-table.ts';
import { type MergerOptions, UnitMerger } from './unit-merger.ts';

export interface FinalOptions extends MergerOptions {
  /** Whether the units' records stay until the query ends. */
  readonly recordsLast: boolean;
}

export class FinalAggregation implements Source {
  readonly batch: Batch;
  private readonly nextUnit: () => Unit | undefined;
  private readonly merger: UnitMerger;
  private readonly groups: RecordList;
  private groupsEnd: Address = 0;

  constructor(context: StepContext, layout: GroupLayout, nextUnit: () => Unit | undefined, options: FinalOptions) {
    const lasting = options.recordsLast && !layout.states.grow;
    this.groups = { origin: 0, numbers: 0, stride: REFERENCE_SCALE, lasting };
    this.nextUnit = nextUnit;
    this.batch = context.newBatch();
    this.merger = new UnitMerger(context, layout, options);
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
      ({ start: groups.numbers, end: this.groupsEnd } = this.merger.merge(unit, this.leastUsefulCount()));
    }
    batch.begin(Math.min(BLOCK_ROWS, (this.groupsEnd - groups.numbers) / 4));
    return true;
  }

  /** By what the top-N that reads these groups already holds. */
  private leastUsefulCount(): number {
    const { bound } = this.batch;
    if (!bound?.descending || bound.column.id !== this.merger.buckets?.count.call.column.id) return 0;
    return Number(bound.value) + (bound.inclusive ? 0 : 1);
  }
}
