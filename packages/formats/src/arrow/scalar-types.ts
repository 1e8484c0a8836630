// Maps Arrow's types that hold one value onto Quern's.
import {
  BOOLEAN,
  BYTES,
  DATE,
  DOUBLE,
  datetimeType,
  decimalType,
  FLOAT,
  INT64_PRECISION,
  integerType,
  MAX_COLUMN_PRECISION,
  MAX_PRECISION,
  MAX_SCALE,
  NULL_TYPE,
  TEXT,
  timeType,
} from '@quern/core';
import { DataType, DateUnit, type Decimal, type Field, type Int, type Time, type Timestamp } from 'apache-arrow';
import * as intervals from './intervals.ts';
import * as numbers from './number-conversions.ts';
import * as strings from './string-conversions.ts';
import { type Mapping, UnsupportedType } from './values.ts';

const SIGNED = { 8: numbers.int8, 16: numbers.int16, 32: numbers.int32, 64: numbers.int64 };
const UNSIGNED = { 8: numbers.uint8, 16: numbers.uint16, 32: numbers.uint32, 64: numbers.int64 };
/** By Precision. */
const FLOATS = [
  { type: FLOAT, convert: numbers.float16 },
  { type: FLOAT, convert: numbers.float32 },
  { type: DOUBLE, convert: numbers.float64 },
];
/** By IntervalUnit. */
const INTERVALS = [intervals.yearMonth, intervals.dayTime, intervals.monthDayNanosecond];
/** By TimeUnit. */
const UNITS = [
  { digits: 0, nanoseconds: 1_000_000_000n, timestamp: numbers.seconds, time: numbers.timeInSeconds },
  { digits: 3, nanoseconds: 1_000_000n, timestamp: numbers.milliseconds, time: numbers.timeInMilliseconds },
  { digits: 6, nanoseconds: 1000n, timestamp: numbers.bounded(numbers.int64, datetimeType(6)), time: numbers.int64 },
  { digits: 6, nanoseconds: 1n, timestamp: numbers.nanoseconds, time: numbers.nanoseconds },
];
const DIGITS_BY_BITS = new Map([
  [32, 9],
  [64, INT64_PRECISION],
  [128, MAX_COLUMN_PRECISION],
  [256, MAX_PRECISION],
]);

export function mapInteger({ bitWidth, isSigned }: Int) {
  return { type: integerType(bitWidth, !isSigned), convert: (isSigned ? SIGNED : UNSIGNED)[bitWidth] };
}

export function decimalTypeOf(precision: number, scale: number, maxPrecision = MAX_PRECISION) {
  const fits = precision >= 1 && precision <= maxPrecision && scale >= 0 && scale <= Math.min(precision, MAX_SCALE);
  if (!fits) throw new UnsupportedType(`DECIMAL(${precision},${scale})`);
  return decimalType(precision, scale);
}

function mapDecimal({ precision, scale, bitWidth }: Decimal): Mapping {
  const type = decimalTypeOf(precision, scale, DIGITS_BY_BITS.get(bitWidth) ?? 0);
  if (bitWidth > 64) return { type, convert: numbers.decimal(bitWidth / 64, type) };
  return { type, convert: numbers.bounded(bitWidth === 32 ? numbers.int32 : numbers.int64, type) };
}

function mapTime({ unit }: Time): Mapping {
  const type = timeType(UNITS[unit].digits);
  return { type, convert: numbers.bounded(UNITS[unit].time, type) };
}

/** With any time zone, the values count from midnight in UTC. */
function mapTimestamp({ unit, timezone }: Timestamp): Mapping {
  const { digits, timestamp } = UNITS[unit];
  return { type: { ...datetimeType(digits), timestamp: Boolean(timezone) }, convert: timestamp };
}

export function mapScalar({ type, metadata }: Pick<Field, 'type' | 'metadata'>): Mapping {
  if (DataType.isNull(type)) return { type: NULL_TYPE, convert: numbers.nothing };
  if (DataType.isBool(type)) return { type: BOOLEAN, convert: numbers.boolean };
  if (DataType.isInt(type)) return mapInteger(type);
  if (DataType.isFloat(type)) return FLOATS[type.precision];
  if (DataType.isDecimal(type)) return mapDecimal(type);
  if (DataType.isDate(type)) {
    const inDays = type.unit === DateUnit.DAY;
    return { type: DATE, convert: inDays ? numbers.bounded(numbers.int32, DATE) : numbers.dateInMilliseconds };
  }
  if (DataType.isTime(type)) return mapTime(type);
  if (DataType.isTimestamp(type)) return mapTimestamp(type);
  if (DataType.isInterval(type)) return INTERVALS[type.unit];
  if (DataType.isDuration(type)) return intervals.duration(UNITS[type.unit].nanoseconds);
  if (DataType.isUtf8(type)) return { type: TEXT, convert: strings.text };
  if (DataType.isLargeUtf8(type)) return { type: TEXT, convert: strings.textIn(strings.largeBytes) };
  if (DataType.isUtf8View(type)) return { type: TEXT, convert: strings.textIn(strings.viewedBytes) };
  if (DataType.isBinary(type)) return { type: BYTES, convert: strings.bytes };
  if (DataType.isLargeBinary(type)) return { type: BYTES, convert: strings.largeBytes };
  if (DataType.isBinaryView(type)) return { type: BYTES, convert: strings.viewedBytes };
  if (!DataType.isFixedSizeBinary(type)) throw new UnsupportedType(String(type));
  return metadata.get('ARROW:extension:name') === 'arrow.uuid' ? strings.uuid : strings.fixedBytes(type.byteWidth);
}
