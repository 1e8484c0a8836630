// Maps the leaves of a Parquet file's schema onto Quern's types.
import {
  BIGINT,
  BOOLEAN,
  BYTES,
  DATE,
  DOUBLE,
  datetimeType,
  FLOAT,
  INT,
  INT64_PRECISION,
  integerType,
  MAX_COLUMN_PRECISION,
  NULL_TYPE,
  TEXT,
  timeType,
} from '@quern/core';
import { monthDayMillisecond } from '../arrow/intervals.ts';
import * as numbers from '../arrow/number-conversions.ts';
import { decimalTypeOf } from '../arrow/scalar-types.ts';
import * as strings from '../arrow/string-conversions.ts';
import type { Mapping } from '../arrow/values.ts';
import { CONVERTED, DECIMAL, ELEMENT, INTEGER, LOGICAL, PHYSICAL, TIME_UNIT, TIMESTAMP } from './specification.ts';
import type { Struct } from './thrift.ts';

/** What the decoder is told that a column is. With few annotations, it leaves most values as they are stored. */
export interface DecodedAs {
  readonly physical: number;
  readonly typeLength?: number;
  readonly convertedType?: number;
  readonly precision?: number;
}

export interface Leaf extends Mapping {
  readonly decodedAs: DecodedAs;
}

/** A logical type, or what the older converted type says in its place. */
export class Annotation {
  readonly element: Struct;

  constructor(element: Struct) {
    this.element = element;
  }

  logical(id: number): Struct | undefined {
    return this.element.struct(ELEMENT.logicalType)?.struct(id);
  }

  converted(...types: number[]): boolean {
    return types.some((type) => type === this.element.optionalInteger(ELEMENT.convertedType));
  }

  is(logicalId: number, ...convertedTypes: number[]): boolean {
    return this.logical(logicalId) !== undefined || this.converted(...convertedTypes);
  }

  isInteger(bits: number, signed: boolean, convertedType: number): boolean {
    const integer = this.logical(LOGICAL.integer);
    if (!integer) return this.converted(convertedType);
    return integer.count(INTEGER.bits) === bits && integer.flag(INTEGER.signed) === signed;
  }
}

const NARROW_INTEGERS = [
  { type: integerType(8), convertedType: CONVERTED.int8, convert: numbers.int8 },
  { type: integerType(16), convertedType: CONVERTED.int16, convert: numbers.int16 },
  { type: integerType(8, true), convertedType: CONVERTED.uint8, convert: numbers.uint8 },
  { type: integerType(16, true), convertedType: CONVERTED.uint16, convert: numbers.uint16 },
  { type: integerType(32, true), convertedType: CONVERTED.uint32, convert: numbers.uint32 },
];

function mapInt32(annotation: Annotation, decodedAs: DecodedAs): Leaf {
  if (annotation.is(LOGICAL.date, CONVERTED.date)) {
    return { type: DATE, decodedAs, convert: numbers.bounded(numbers.int32, DATE) };
  }
  for (const { type, convertedType, convert } of NARROW_INTEGERS) {
    if (annotation.isInteger(type.bits, !type.unsigned, convertedType)) {
      return { type, decodedAs: { ...decodedAs, convertedType }, convert };
    }
  }
  return { type: annotation.is(LOGICAL.null) ? NULL_TYPE : INT, decodedAs, convert: numbers.int32 };
}

function mapInt64(annotation: Annotation, decodedAs: DecodedAs): Leaf {
  if (!annotation.is(LOGICAL.timestamp, CONVERTED.timestampMillis, CONVERTED.timestampMicros)) {
    const unsigned = annotation.isInteger(64, false, CONVERTED.uint64);
    return { type: { ...BIGINT, unsigned }, decodedAs, convert: numbers.int64 };
  }
  const logical = annotation.logical(LOGICAL.timestamp);
  const unit = logical?.struct(TIMESTAMP.unit);
  const isMillis = unit ? unit.struct(TIME_UNIT.millis) : annotation.converted(CONVERTED.timestampMillis);
  const type = { ...datetimeType(isMillis ? 3 : 6), timestamp: logical?.flag(TIMESTAMP.utc) ?? true };
  if (unit?.struct(TIME_UNIT.nanos)) return { type, decodedAs, convert: numbers.nanoseconds };
  return { type, decodedAs, convert: isMillis ? numbers.milliseconds : numbers.bounded(numbers.int64, type) };
}

/** A time in 32 bits counts milliseconds. Its annotation has the fields of a timestamp's. */
function mapTime(annotation: Annotation, decodedAs: DecodedAs): Leaf {
  const { physical } = decodedAs;
  if (physical === PHYSICAL.int32) return { type: timeType(3), decodedAs, convert: numbers.timeInMilliseconds };
  if (physical !== PHYSICAL.int64) throw new Error('a time column has an invalid physical type');
  const isNanos = annotation.logical(LOGICAL.time)?.struct(TIMESTAMP.unit)?.struct(TIME_UNIT.nanos);
  const type = timeType(6);
  return { type, decodedAs, convert: numbers.bounded(isNanos ? numbers.nanoseconds : numbers.int64, type) };
}

function mapDecimal(annotation: Annotation, decodedAs: DecodedAs): Leaf {
  const logical = annotation.logical(LOGICAL.decimal);
  const precision = logical?.count(DECIMAL.precision) ?? annotation.element.count(ELEMENT.precision);
  const scale = logical?.count(DECIMAL.scale) ?? annotation.element.optionalInteger(ELEMENT.scale) ?? 0;
  const { physical, typeLength } = decodedAs;
  const inInteger = physical === PHYSICAL.int32 || physical === PHYSICAL.int64;
  const type = decimalTypeOf(precision, scale);
  if (inInteger ? precision > INT64_PRECISION : physical !== PHYSICAL.bytes && physical !== PHYSICAL.fixedBytes) {
    throw new Error('a decimal column has an invalid physical type');
  }
  if (inInteger) {
    return {
      type,
      decodedAs,
      convert: numbers.bounded(physical === PHYSICAL.int32 ? numbers.int32 : numbers.int64, type),
    };
  }
  const decodesTo256Bits = typeLength === undefined ? precision > MAX_COLUMN_PRECISION : typeLength > 16;
  return {
    type,
    decodedAs: { ...decodedAs, convertedType: CONVERTED.decimal, precision },
    convert: numbers.decimal(decodesTo256Bits ? 4 : 2, type),
  };
}

function mapFixedBytes(annotation: Annotation, decodedAs: DecodedAs, length: number): Leaf {
  if (annotation.converted(CONVERTED.interval)) return { ...monthDayMillisecond, decodedAs };
  if (length === 2 && annotation.is(LOGICAL.float16)) return { type: FLOAT, decodedAs, convert: numbers.float16 };
  const isUuid = length === 16 && annotation.is(LOGICAL.uuid);
  return { ...(isUuid ? strings.uuid : strings.fixedBytes(length)), decodedAs };
}

export function mapLeaf(element: Struct): Leaf {
  const annotation = new Annotation(element);
  const physical = element.count(ELEMENT.type);
  const typeLength = physical === PHYSICAL.fixedBytes ? element.count(ELEMENT.typeLength) : undefined;
  const decodedAs = { physical, typeLength };
  if (annotation.is(LOGICAL.time, CONVERTED.timeMillis, CONVERTED.timeMicros)) return mapTime(annotation, decodedAs);
  if (annotation.is(LOGICAL.decimal, CONVERTED.decimal)) return mapDecimal(annotation, decodedAs);
  if (typeLength !== undefined) return mapFixedBytes(annotation, decodedAs, typeLength);
  switch (physical) {
    case PHYSICAL.boolean:
      return { type: BOOLEAN, decodedAs, convert: numbers.boolean };
    case PHYSICAL.int32:
      return mapInt32(annotation, decodedAs);
    case PHYSICAL.int64:
      return mapInt64(annotation, decodedAs);
    case PHYSICAL.int96:
      // The decoder's own conversion is to nanoseconds, which wrap around outside the years 1677 to 2262.
      return {
        type: datetimeType(6),
        decodedAs: { physical: PHYSICAL.fixedBytes, typeLength: 12 },
        convert: numbers.int96,
      };
    case PHYSICAL.float:
      return { type: FLOAT, decodedAs, convert: numbers.float32 };
    case PHYSICAL.double:
      return { type: DOUBLE, decodedAs, convert: numbers.float64 };
    case PHYSICAL.bytes:
      return annotation.is(LOGICAL.string, CONVERTED.utf8) ||
        annotation.is(LOGICAL.enum, CONVERTED.enum) ||
        annotation.is(LOGICAL.json, CONVERTED.json)
        ? { type: TEXT, decodedAs, convert: strings.text }
        : { type: BYTES, decodedAs, convert: strings.bytes };
    default:
      throw new Error(`unknown physical type ${physical}`);
  }
}
