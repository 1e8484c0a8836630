// The probe side of a join. Where each row has at most one candidate, or only its having one matters, the batch passes
// on in place. Otherwise its rows are paired with their candidates in a batch of their own.
import { BOOLEAN, call, columnsIn, type Expression, type JoinMark, type JoinOperator, QuernError } from '@quern/core';
import { isTrue, isVolatile } from '@quern/functions';
import { type Address, BLOCK_ROWS, i32, narrowVector, variable, when, whileLoop } from '@quern/wasm';
import { rowKernel } from '../compiler/dictionary-evaluation.ts';
import type { RowKernel } from '../compiler/row-kernel.ts';
import { RowFilter } from '../operators/row-filter.ts';
import type { Batch } from '../pipeline/batch.ts';
import type { Place } from '../pipeline/pipeline.ts';
import type { Step, StepContext } from '../pipeline/step.ts';
import { LANES } from '../rows/byte-mask.ts';
import { fillBytes } from '../rows/fill.ts';
import { selectLive } from './live-rows.ts';
import { type Lookup, lookupIn } from './lookup.ts';
import { Pairs, selectUnflagged } from './pairs.ts';
import type { JoinTable } from './table.ts';
import { defineTableColumns } from './table-batch.ts';

const givesPairs = ({ gives }: JoinOperator): boolean => gives === 'inner' || gives === 'left' || gives === 'single';
const addsNulls = ({ gives }: JoinOperator): boolean => gives === 'left' || gives === 'single';

function staysInPlace(join: JoinOperator, table: JoinTable): boolean {
  const isPlain = join.conditions.length === 0 && !join.mark?.test;
  if (!givesPairs(join)) return isPlain || (join.gives === 'semi' && !table.next && !table.matched);
  // A top-N's bound reaches the scan through a batch that stays in place, and would hide matches from the table.
  return !table.next && !table.matched && (isPlain || join.gives === 'inner');
}

/** What both ways of probing share. */
abstract class Probe implements Step {
  protected readonly context: StepContext;
  protected readonly join: JoinOperator;
  protected readonly table: JoinTable;
  protected readonly place: Place;
  protected readonly lookUp: Lookup;
  protected readonly heads: Address;
  protected readonly selection: Address;
  /** A byte for each probe row: whether it has a match, and whether its mark is NULL unless it has one. */
  protected readonly found: Address;
  protected readonly unknown: Address;

  constructor(context: StepContext, join: JoinOperator, table: JoinTable, place: Place) {
    this.context = context;
    this.join = join;
    this.table = table;
    this.place = place;
    const onlySelects = ['inner', 'semi'].includes(join.gives) && table.columns.size === 0 && !table.matched;
    this.lookUp = lookupIn(context, place.batch, join.keys, table, !onlySelects || !staysInPlace(join, table));
    [this.heads, this.selection] = [0, 1].map(() => context.arena.allocate(4 * BLOCK_ROWS));
    [this.found, this.unknown] = [0, 1].map(() => context.arena.allocate(BLOCK_ROWS));
    if (table.rowCount === 0 && ['inner', 'semi', 'none'].includes(join.gives)) place.enough();
  }

  abstract push(): void;

  protected defineMark({ column, test, nullAware }: JoinMark): void {
    const { context, found, unknown, place } = this;
    place.batch.define(column, () => {
      const scratch = place.batch.strings.allocate(4 * (place.batch.count + LANES));
      const settle = (): number =>
        selectLive(context, 'null marks', place.batch, scratch, [found, unknown], (trues, nulls) => (position) => {
          const isNull = nulls.at(position).loadI32(1).and(trues.at(position).loadI32(1).isZero());
          nulls.at(position).store(1, isNull);
          return isNull;
        });
      return narrowVector('int64', found, 1, (test || nullAware) && settle() > 0 ? unknown : 0, 0n, 1n);
    });
  }

  protected passOn(batch: Batch): void {
    if (batch.count > 0) this.place.next.push();
  }
}

class InPlaceProbe extends Probe {
  private readonly filters: readonly RowFilter[];
  private readonly marker: RowKernel | undefined;

  constructor(context: StepContext, join: JoinOperator, table: JoinTable, place: Place) {
    super(context, join, table, place);
    const { batch } = place;
    const { mark, keys, conditions } = join;
    defineTableColumns(context, batch, table, this.heads, addsNulls(join));
    this.filters = conditions.map((condition) => new RowFilter(context, batch, condition));
    if (!mark) return;
    this.defineMark(mark);
    const isDoubtful = mark.nullAware && table.rowCount > 0;
    this.marker = rowKernel(context, batch, {
      key: `mark ${isDoubtful} ${table.hasNullKey}`,
      expressions: isDoubtful ? [call('is_null', [keys[0].expression], BOOLEAN)] : [],
      emit: (rows, heads, found, unknown) =>
        rows.forEach((row) => {
          found.at(row.position).store(1, heads.at(row.position, 4).loadI32().ne(0));
          unknown.at(row.position).store(1, !isDoubtful ? i32(0) : table.hasNullKey ? i32(1) : isTrue(row.value(0)));
        }),
    });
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

class PairingProbe extends Probe {
  readonly passes: Batch | undefined;
  private readonly pairs: Pairs;
  /** The leading conditions that read only the probe row, which are tested once for all its candidates. */
  private readonly guards: readonly RowFilter[];
  private readonly filters: readonly RowFilter[];
  private readonly tester: RowKernel | undefined;
  private readonly scratch: Address;
  /** Whether it matters which probe rows had a match. */
  private readonly tracksRows: boolean;

  constructor(context: StepContext, join: JoinOperator, table: JoinTable, place: Place) {
    super(context, join, table, place);
    const pairs = new Pairs(context, place.batch, table, this.heads, addsNulls(join));
    this.pairs = pairs;
    this.passes = givesPairs(join) ? pairs.batch : undefined;
    const readsTable = (condition: Expression): boolean =>
      columnsIn([condition])
        .keys()
        .some((id) => table.columns.has(id));
    const firstPaired = join.conditions.findIndex((condition) => readsTable(condition) || isVolatile(condition));
    const guardCount = firstPaired < 0 ? join.conditions.length : firstPaired;
    this.guards = join.conditions
      .slice(0, guardCount)
      .map((condition) => new RowFilter(context, place.batch, condition));
    this.filters = join.conditions.slice(guardCount).map((condition) => new RowFilter(context, pairs.batch, condition));
    this.scratch = context.arena.allocate(4 * BLOCK_ROWS);
    this.tracksRows = join.gives !== 'inner' && join.gives !== 'none';
    if (join.mark) this.defineMark(join.mark);
    const test = join.mark?.test;
    this.tester =
      test &&
      rowKernel(context, pairs.batch, {
        key: 'test pairs',
        expressions: [test],
        emit: (rows, positions, found, unknown) =>
          rows.forEach((row) => {
            const [position, outcome] = [positions.at(row.position, 4).loadI32(), row.value(0)];
            when(isTrue(outcome), () => found.at(position).store(1, i32(1)));
            if (outcome.isNull) when(outcome.isNull, () => unknown.at(position).store(1, i32(1)));
          }),
      });
  }

  push(): void {
    const { pairs, context, join } = this;
    const { batch } = this.place;
    // Unless rows without a match are wanted, the probe's columns are computed only for those that have a candidate.
    const restore = this.tracksRows && batch.checkpoint();
    batch.select(this.selection, this.lookUp(this.heads, this.selection));
    for (const guard of this.guards) guard.apply();
    pairs.begin(batch, join.gives === 'inner' || join.gives === 'left' ? BLOCK_ROWS : 2);
    if (restore) {
      restore();
      for (const flags of [this.found, this.unknown]) fillBytes(context.runtime, flags, batch.rowCount, 0);
    }
    this.proceed();
  }

  private readonly proceed = (): void => (this.pairs.hasMore ? this.round() : this.conclude());

  private round(): void {
    const { pairs, table } = this;
    pairs.advance(this.join.gives === 'none');
    const { batch } = pairs;
    for (const filter of this.filters) filter.apply();
    if (table.matched) this.flag(pairs.rows, table.matched);
    if (this.tester) {
      if (batch.count > 0) this.tester.run(pairs.positions, this.found, this.unknown);
    } else if (this.tracksRows && this.flag(pairs.positions, this.found) > 0 && this.join.gives === 'single') {
      throw new QuernError('subqueryRows', 'Subquery returns more than 1 row');
    }
    if (this.tracksRows && !this.passes && !table.matched) pairs.close(this.found);
    this.place.resumeLater(this.proceed);
    if (this.passes) this.passOn(batch);
  }

  /** Sets the byte that each live pair's number names, and gives how many were already set. */
  private flag(numbers: Address, flags: Address): number {
    return selectLive(
      this.context,
      'flag',
      this.pairs.batch,
      this.scratch,
      [numbers, flags],
      (named, bytes) => (pair) => {
        const flag = bytes.at(named.at(pair, 4).loadI32());
        const wasSet = flag.loadI32(1);
        flag.store(1, i32(1));
        return wasSet;
      },
    );
  }

  private conclude(): void {
    const { context, selection, found } = this;
    const { batch } = this.place;
    switch (this.join.gives) {
      case 'inner':
      case 'none':
        return;
      case 'left':
      case 'single':
        this.pairs.pairWithNone(found);
        this.passOn(this.pairs.batch);
        return;
      case 'semi':
        batch.select(
          selection,
          selectLive(
            context,
            'flagged',
            batch,
            selection,
            [found],
            (bytes) => (position) => bytes.at(position).loadI32(1),
          ),
        );
        break;
      case 'anti':
        batch.select(selection, selectUnflagged(context, batch, selection, found));
    }
    this.passOn(batch);
  }
}

export const probeStep = (context: StepContext, join: JoinOperator, table: JoinTable, place: Place): Step =>
  new (staysInPlace(join, table) ? InPlaceProbe : PairingProbe)(context, join, table, place);
