import type { JoinOperator } from '@quern/core';
import { i32, variable, when, whileLoop } from '@quern/wasm';
import type { RowKernel } from '../compiler/row-kernel.ts';
import { RowFilter } from '../operators/row-filter.ts';
import type { Place } from '../pipeline/pipeline.ts';
import type { StepContext } from '../pipeline/step.ts';
import { selectLive } from './live-rows.ts';
import { addsNulls, Probe } from './probe.ts';
import type { JoinTable } from './table.ts';
import { defineTableColumns } from './table-batch.ts';

export class InPlaceProbe extends Probe {
  private readonly filters: readonly RowFilter[];
  private readonly marker: RowKernel | undefined;

  constructor(context: StepContext, join: JoinOperator, table: JoinTable, place: Place) {
    super(context, join, table, place);
    const { batch } = place;
    const { mark, conditions } = join;
    defineTableColumns(context, batch, table, this.heads, addsNulls(join));
    this.filters = conditions.map((condition) => new RowFilter(context, batch, condition));
    if (!mark) return;
    this.defineMark(mark);
    this.marker = this.markKernel(true);
  }

  push(): void {
    const { context, heads, selection, table } = this;
    const { batch } = this.place;
    const count = this.lookUp(heads, selection);
    if (table.matched) this.recordChains(count);
    switch (this.join.gives) {
      case 'none':
        return;
      case 'inner':
      case 'semi':
        batch.select(selection, count);
        for (const filter of this.filters) filter.apply();
        break;
      case 'anti':
        batch.select(
          selection,
          selectLive(
            context,
            'unmatched',
            batch,
            selection,
            [heads],
            (rows) => (position) => rows.at(position, 4).loadI32().isZero(),
          ),
        );
        break;
      default:
        this.marker?.run(heads, this.found, this.unknown);
    }
    this.passOn(batch);
  }

  /** Whoever marks a chain's first row marks all of it, so each chain is walked about once. */
  private recordChains(count: number): void {
    const { context, selection, table } = this;
    const words = [this.heads, table.matched, table.next];
    selectLive(
      context,
      `match chains ${table.next !== 0}`,
      { selection, count },
      selection,
      words,
      (heads, matched, next) => (position) => {
        const row = variable(heads.at(position, 4).loadI32());
        const walk = (): void => {
          matched.at(row.get()).store(1, i32(1));
          row.set(table.next ? next.at(row.get(), 4).loadI32() : i32(0));
        };
        when(matched.at(row.get()).loadI32(1).isZero(), () => whileLoop(() => row.get().ne(0), walk));
        return i32(1);
      },
    );
  }
}
