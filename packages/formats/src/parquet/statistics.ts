// Rules out row groups by the least and greatest values that their writer recorded, where those can be believed.
import { type ColumnBounds, type Value, valueAt } from '@quern/core';
import { BadValue, Values } from '../arrow/values.ts';
import type { Footer, RowGroup } from './footer.ts';
import type { Leaf } from './leaf-types.ts';
import type { ReadableField } from './schema.ts';
import { PHYSICAL, STATISTICS } from './specification.ts';
import type { Struct } from './thrift.ts';

const NUMBER_BYTES = new Map([
  [PHYSICAL.boolean, 1],
  [PHYSICAL.int32, 4],
  [PHYSICAL.int64, 8],
  [PHYSICAL.float, 4],
  [PHYSICAL.double, 8],
]);

/** A bound is stored as a value is, so the column's own conversion reads it. Each of them keeps the order. */
function numberOf(stored: Buffer, { type, convert, decodedAs }: Leaf): Value {
  if (!NUMBER_BYTES.has(decodedAs.physical)) {
    return stored.length === 0 ? null : BigInt.asIntN(8 * stored.length, BigInt(`0x${stored.toString('hex')}`));
  }
  if (stored.length !== NUMBER_BYTES.get(decodedAs.physical)) return null;
  const array = { length: 1, buffers: [new Uint8Array(), new Uint8Array(stored)], children: [], dictionary: [] };
  try {
    return valueAt(convert(new Values(array)), 0, type);
  } catch (error) {
    if (error instanceof BadValue) return null;
    throw error;
  }
}

/** Writers that knew of no orders compared numbers and bytes with a sign, which is right only for signed numbers. */
function recordedBounds(footer: Footer, { firstLeaf, leaves }: ReadableField, statistics: Struct): Value[] {
  const [leaf] = leaves;
  const { type, decodedAs } = leaf;
  const isNumber = NUMBER_BYTES.has(decodedAs.physical);
  const stored = [statistics.bytes(STATISTICS.min), statistics.bytes(STATISTICS.max)];
  if (isNumber && !(type.kind === 'integer' && type.unsigned)) {
    stored[0] ??= statistics.bytes(STATISTICS.signedMin);
    stored[1] ??= statistics.bytes(STATISTICS.signedMax);
  } else if (!footer.isOrdered[firstLeaf]) return [];
  if (type.kind === 'string') return decodedAs.physical === PHYSICAL.bytes ? stored.map((bytes) => bytes ?? null) : [];
  if (!isNumber && (type.kind !== 'decimal' || footer.misordersDecimals)) return [];
  return stored.map((bytes) => (bytes ? numberOf(bytes, leaf) : null));
}

function stringsMiss(min: Uint8Array, max: Uint8Array, bounds: ColumnBounds): boolean {
  if (bounds.max instanceof Uint8Array && Buffer.compare(bounds.max, min) < 0) return true;
  // A writer may have cut the greatest value short without rounding it up.
  return bounds.min instanceof Uint8Array && Buffer.compare(bounds.min.subarray(0, max.length), max) > 0;
}

function rulesOut(footer: Footer, group: RowGroup, bounds: ColumnBounds): boolean {
  const field = footer.fields[bounds.index];
  if ('unsupported' in field || field.isNested) return false;
  const { statistics } = group.chunks[field.firstLeaf];
  if (!statistics) return false;
  if (field.type.nullable && statistics.optionalInteger(STATISTICS.nullCount) === group.rowCount) return true;
  const [min = null, max = null] = recordedBounds(footer, field, statistics);
  if (min === null || max === null) return false;
  if (min instanceof Uint8Array && max instanceof Uint8Array) return stringsMiss(min, max, bounds);
  // Also where either is NaN, after which a writer's comparisons went astray.
  if (!(min <= max)) return false;
  // Statistics leave NaN out. It is greater than every number, so only an upper bound excludes it.
  if (field.type.kind === 'float' && (bounds.max === undefined || Number.isNaN(bounds.max))) return false;
  return (bounds.max !== undefined && bounds.max < min) || (bounds.min !== undefined && bounds.min > max);
}

export const mayHoldRows = (footer: Footer, group: RowGroup, bounds: readonly ColumnBounds[]): boolean =>
  group.rowCount > 0 && !bounds.some((own) => rulesOut(footer, group, own));
