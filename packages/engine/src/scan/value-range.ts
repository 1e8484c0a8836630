// Conditions that compare a column with literals, as ranges that zone maps and SIMD filters understand.
import { type Column, type Expression, isUnsigned64, physicalOf, type SqlType, type Value } from '@quern/core';
import { scaleOf } from '@quern/functions';
import type { Zones } from '@quern/storage';
import type { SortedStrings, Vector } from '@quern/wasm';
import type { TopBound } from '../pipeline/batch.ts';
import type { ColumnOutline } from './segment-reader.ts';

interface Limit {
  readonly value: Exclude<Value, null>;
  readonly inclusive: boolean;
}

export interface ValueRange {
  readonly column: Column;
  readonly low?: Limit;
  readonly high?: Limit;
  /** Whether the rows outside the range are those that pass. */
  readonly negated?: boolean;
  readonly nullPasses?: boolean;
  /** Set where rows inside the range may still fail the condition. */
  readonly loose?: boolean;
}

const MIRRORED: Record<string, string | undefined> = {
  equal: 'equal',
  not_equal: 'not_equal',
  less: 'greater',
  less_or_equal: 'greater_or_equal',
  greater: 'less',
  greater_or_equal: 'less_or_equal',
};

const familyOf = (type: SqlType): string => (type.kind === 'decimal' ? 'integer' : type.kind);

/** The literal's value, if it can be compared with the column's held values as it is. */
function comparable(column: Column, other: Expression): Limit['value'] | undefined {
  if (other.kind !== 'literal' || other.value === null || Number.isNaN(other.value)) return undefined;
  const alike = familyOf(other.type) === familyOf(column.type) && scaleOf(other.type) === scaleOf(column.type);
  return alike ? other.value : undefined;
}

function isBefore(left: Limit['value'], right: Limit['value']): boolean {
  return left instanceof Uint8Array && right instanceof Uint8Array ? Buffer.compare(left, right) < 0 : left < right;
}

function rangeOfList(column: Column, list: readonly Expression[]): ValueRange | undefined {
  const values = list.map((item) => comparable(column, item)).filter((value) => value !== undefined);
  if (values.length < list.length) return undefined;
  const low = { value: values.reduce((least, value) => (isBefore(value, least) ? value : least)), inclusive: true };
  const high = { value: values.reduce((most, value) => (isBefore(most, value) ? value : most)), inclusive: true };
  return { column, low, high, loose: values.length > 1 };
}

export function rangeOfCondition(condition: Expression): ValueRange | undefined {
  if (condition.kind !== 'call' || condition.args.length < 2) return undefined;
  const [first, ...rest] = condition.args;
  if (condition.name === 'in') return first.kind === 'column' ? rangeOfList(first, rest) : undefined;
  const mirrored = MIRRORED[condition.name];
  const [column, other, name] = first.kind === 'column' ? [first, rest[0], condition.name] : [rest[0], first, mirrored];
  if (!mirrored || column.kind !== 'column') return undefined;
  const value = comparable(column, other);
  if (value === undefined) return undefined;
  const limit = { value, inclusive: name !== 'less' && name !== 'greater' };
  if (name === 'equal' || name === 'not_equal') return { column, low: limit, high: limit, negated: name !== 'equal' };
  return name?.startsWith('less') ? { column, high: limit } : { column, low: limit };
}

export function rangeOfBound({ column, descending, value, inclusive }: TopBound): ValueRange | undefined {
  if (Number.isNaN(value)) return undefined;
  return descending ? { column, low: { value, inclusive } } : { column, high: { value, inclusive }, nullPasses: true };
}

const floorDivide = (value: bigint, step: bigint): bigint => (value >= 0n ? value / step : (value - step + 1n) / step);

function codeLimits({ low, high }: ValueRange, sorted: SortedStrings, size: number): [bigint, bigint] {
  const firstAfter = ({ value }: Limit, skipEqual: boolean): bigint => {
    const { code, found } = sorted.search(value as Uint8Array);
    return BigInt(code + Number(found && skipEqual));
  };
  return [low ? firstAfter(low, !low.inclusive) : 0n, (high ? firstAfter(high, high.inclusive) : BigInt(size)) - 1n];
}

/** Inclusive limits on the stored numbers of a vector at most 8 bytes wide. */
function storedLimits(range: ValueRange, vector: Vector): [bigint, bigint] {
  const { dictionary, width } = vector;
  if (dictionary?.sorted) return codeLimits(range, dictionary.sorted, dictionary.size);
  const unsigned = isUnsigned64(range.column.type);
  const least = width === 8 && !unsigned ? -(2n ** 63n) : 0n;
  const most = least + 2n ** BigInt(8 * width) - 1n;
  const base = width === 8 ? 0n : unsigned ? BigInt.asUintN(64, vector.base) : BigInt.asIntN(64, vector.base);
  const step = width === 8 ? 1n : BigInt.asUintN(64, vector.step);
  const lastBefore = ({ value }: Limit, equalToo: boolean): bigint =>
    floorDivide((value as bigint) - base - (equalToo ? 0n : 1n), step);
  const low = range.low ? lastBefore(range.low, !range.low.inclusive) + 1n : least;
  const high = range.high ? lastBefore(range.high, range.high.inclusive) : most;
  return [low < least ? least : low, high > most ? most : high];
}

/** Which rows of a block pass. */
export const VERDICT = { none: 0, some: 1, all: 2 } as const;

/** A range in the terms of one segment's column. */
export class StoredRange {
  readonly range: ValueRange;
  readonly column: ColumnOutline;
  /** The stored numbers from `low` to `low + span`, where comparing with them settles the rows that are not NULL. */
  readonly interval: { readonly low: bigint; readonly span: bigint; readonly isEmpty: boolean } | undefined;
  /** For each block, by its zone map. */
  readonly verdicts: readonly number[];

  constructor(range: ValueRange, column: ColumnOutline) {
    const { vector } = column;
    const limits = vector.width <= 8 && physicalOf(range.column.type) !== 'float64' && storedLimits(range, vector);
    const low = Number(limits ? limits[0] : (range.low?.value ?? Number.NEGATIVE_INFINITY));
    const high = Number(limits ? limits[1] : (range.high?.value ?? Number.POSITIVE_INFINITY));
    const exact = limits !== false && Number.isSafeInteger(low) && Number.isSafeInteger(high);
    this.range = range;
    this.column = column;
    this.interval =
      limits && !range.loose
        ? { low: limits[0], span: limits[1] - limits[0], isEmpty: limits[0] > limits[1] }
        : undefined;
    this.verdicts = verdictsOf(range, column.zones, low, high, exact);
  }
}

/** Limits that are not `exact` were rounded, or may be exclusive. */
function verdictsOf(range: ValueRange, zones: Zones, low: number, high: number, exact: boolean) {
  const { negated, nullPasses, loose } = range;
  const { min, max, nullCounts } = zones;
  const verdicts: number[] = [];
  for (let block = 0; block < min.length; block++) {
    const outside = min[block] > max[block] || max[block] < low || min[block] > high || low > high;
    const inside = exact ? min[block] >= low && max[block] <= high : min[block] > low && max[block] < high;
    const hasNulls = nullCounts[block] > 0;
    if (negated ? inside : outside) verdicts.push(hasNulls && nullPasses ? VERDICT.some : VERDICT.none);
    else
      verdicts.push((negated ? outside : inside) && !loose && (nullPasses || !hasNulls) ? VERDICT.all : VERDICT.some);
  }
  return verdicts;
}
