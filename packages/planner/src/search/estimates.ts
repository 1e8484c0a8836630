// How many rows and values a plan is likely to have. Unlike facts, estimates may be wrong.
import { columnsIn, distinctCountOf, type Expression, rowCountOf, type Table } from '@quern/core';
import { scaleOf } from '@quern/functions';
import { statisticsOf } from '../analysis/statistics.ts';

export interface ValueEstimate {
  readonly distinct: number;
  /** The distinct values before conditions on other columns dropped rows. Two joined columns share the larger domain. */
  readonly domain: number;
  /** The rows that the values were drawn from, which bound the domain of several columns together. */
  readonly sourceRows: number;
  readonly nullShare: number;
  /** With a decimal's scale applied. */
  readonly bounds?: { readonly min: number; readonly max: number };
  /** Whether a runtime filter on it would reach a scan. */
  readonly isScanned: boolean;
}

/** Gives nothing for a column that the plan doesn't have. */
export type ColumnEstimates = (id: number) => ValueEstimate | undefined;

export interface Estimate {
  readonly rows: number;
  /** The nanoseconds of work that would shrink with the rows if a runtime filter reached the scans. */
  readonly work: number;
  readonly columns: ColumnEstimates;
}

/** Keeps products of many tables finite. */
const MAX_ROWS = 1e30;
/** A sketch's count within this ratio of an upper bound is taken to be that bound, as it is for keys. */
const SKETCH_TOLERANCE = 0.82;

export const clampRows = (rows: number): number => Math.min(Math.max(rows, 1), MAX_ROWS);

export const distinctValues = (count: number): ValueEstimate => ({
  distinct: count,
  domain: count,
  sourceRows: count,
  nullShare: 0,
  isScanned: false,
});

function estimateStored(table: Table, storedId: number): ValueEstimate {
  const { nullCount, bounds } = statisticsOf(table, storedId);
  const sourceRows = Math.max(rowCountOf(table.segments), 1);
  const span = typeof bounds?.min === 'bigint' ? Number(BigInt(bounds.max) - bounds.min) + 1 : Infinity;
  const most = Math.min(sourceRows - nullCount, span);
  const counted = distinctCountOf(table.segments.map(({ statistics }) => statistics[storedId]));
  const distinct = Math.max(counted >= most * SKETCH_TOLERANCE ? most : counted, 1);
  const type = table.columns.find(({ id }) => id === storedId)?.type;
  const unit = 10 ** (type ? scaleOf(type) : 0);
  return {
    distinct,
    domain: distinct,
    sourceRows,
    nullShare: nullCount / sourceRows,
    bounds: bounds && { min: Number(bounds.min) / unit, max: Number(bounds.max) / unit },
    isScanned: true,
  };
}

const stored = new WeakMap<Table, ValueEstimate[]>();

export function storedValues(table: Table, storedId: number): ValueEstimate {
  const columns = stored.get(table) ?? [];
  stored.set(table, columns);
  columns[storedId] ??= estimateStored(table, storedId);
  return columns[storedId];
}

/** The distinct values that are left when `kept` of `rows` rows are picked at random. */
export function distinctAmong(distinct: number, rows: number, kept: number): number {
  if (kept >= rows) return distinct;
  return Math.max(-distinct * Math.expm1(Math.max(rows / distinct, 1) * Math.log1p(-kept / rows)), 1);
}

export function changed(
  columns: ColumnEstimates,
  change: (values: ValueEstimate) => Partial<ValueEstimate>,
): ColumnEstimates {
  return (id) => {
    const values = columns(id);
    return values && { ...values, ...change(values) };
  };
}

/** The columns of `kept` of the rows. */
export const thinned = ({ columns, rows }: Estimate, kept: number): ColumnEstimates =>
  kept >= rows ? columns : changed(columns, ({ distinct }) => ({ distinct: distinctAmong(distinct, rows, kept) }));

export function numberOf(expression: Expression): number | undefined {
  if (expression.kind !== 'literal' || expression.value === null) return undefined;
  if (expression.value instanceof Uint8Array) return undefined;
  return Number(expression.value) / 10 ** scaleOf(expression.type);
}

const NUMERIC_KINDS = new Set(['integer', 'decimal', 'float']);

/** The operand of a cast from one kind of number to another, or else the expression itself. */
export function uncast(expression: Expression): Expression {
  if (expression.kind !== 'call' || expression.name !== 'cast') return expression;
  const [operand] = expression.args;
  return NUMERIC_KINDS.has(expression.type.kind) && NUMERIC_KINDS.has(operand.type.kind) ? uncast(operand) : expression;
}

/** A function is taken to keep the values of its most varied argument apart, unless its form says otherwise. */
export function valuesOf(expression: Expression, columns: ColumnEstimates): ValueEstimate {
  const value = uncast(expression);
  if (value.kind === 'column') return columns(value.id) ?? distinctValues(1);
  let widest = distinctValues(1);
  if (value.kind === 'literal') return widest;
  for (const id of columnsIn([value]).keys()) {
    const column = columns(id);
    if (column && column.domain >= widest.domain) widest = column;
  }
  const isBoolean = value.type.kind === 'integer' && value.type.boolean;
  const most = isBoolean ? 2 : (value.name === 'mod' && Math.abs(numberOf(value.args[1]) ?? 0)) || Infinity;
  const capped = (count: number): number => Math.max(Math.min(count, most), 1);
  return { ...widest, distinct: capped(widest.distinct), domain: capped(widest.domain), bounds: undefined };
}

/** The share of the values of `probe` that `build` has too. */
export const sharedValues = (probe: ValueEstimate, build: ValueEstimate): number =>
  Math.min(build.distinct / Math.max(probe.domain, build.domain), 1);

/**
 * The share of all pairs of rows whose keys are equal. The columns of a composite key are seldom independent: where
 * each side takes them from one source, the key is taken to identify a row of the smaller source.
 */
export function keySelectivity(domains: readonly number[], smallerSourceRows: number): number {
  const independent = domains.reduce((product, domain) => product * domain, 1);
  return 1 / Math.max(Math.min(independent, smallerSourceRows), ...domains, 1);
}
