// SQL types, and the five physical representations that they share.
import { type Coercibility, type Collation, DEFAULT_COLLATION } from './collation.ts';

export interface IntegerType {
  readonly kind: 'integer';
  readonly bits: 8 | 16 | 24 | 32 | 64;
  readonly unsigned: boolean;
  /** BOOLEAN is TINYINT(1), as in MySQL: the flag changes only how the type is shown. */
  readonly boolean?: true;
  /** YEAR is a SMALLINT UNSIGNED that holds 0, or 1901 to 2155. */
  readonly year?: true;
  readonly nullable: boolean;
}

/** A FLOAT is held as the double that equals it. */
export interface FloatType {
  readonly kind: 'float';
  readonly bits: 32 | 64;
  readonly nullable: boolean;
}

/** Held as the value times 10^scale. */
export interface DecimalType {
  readonly kind: 'decimal';
  readonly precision: number;
  readonly scale: number;
  readonly nullable: boolean;
}

/** Held as days since 1970-01-01. */
export interface DateType {
  readonly kind: 'date';
  readonly nullable: boolean;
}

/** Held as microseconds since 1970-01-01 00:00:00. A TIMESTAMP column stores UTC; expressions see session time. */
export interface DatetimeType {
  readonly kind: 'datetime';
  readonly fractionDigits: number;
  readonly timestamp: boolean;
  readonly nullable: boolean;
}

/** Held as microseconds, which may be negative or more than a day. */
export interface TimeType {
  readonly kind: 'time';
  readonly fractionDigits: number;
  readonly nullable: boolean;
}

/**
 * Text is valid UTF-8. Storage and operators know only the order of its bytes: where a collation, an ENUM or JSON has
 * another, the binder has them work on a key whose bytes are in that order.
 */
export interface StringType {
  readonly kind: 'string';
  readonly binary: boolean;
  /** CHAR or BINARY, VARCHAR or VARBINARY, and the TEXT or BLOB family. */
  readonly form: 'fixed' | 'varying' | 'large';
  /** In characters for CHAR and VARCHAR, otherwise in bytes. */
  readonly maxLength: number;
  /** Absent for the default, unless `coercibility` is set. */
  readonly collation?: Collation;
  readonly coercibility?: Coercibility;
  /** An ENUM is held as the text of its member, which a dictionary stores as compactly as its number. */
  readonly members?: readonly string[];
  /** JSON is held as the text that MySQL prints for it. */
  readonly json?: true;
  readonly nullable: boolean;
}

/** The type of a bare NULL. */
export interface NullType {
  readonly kind: 'null';
  readonly nullable: boolean;
}

export type SqlType =
  IntegerType | FloatType | DecimalType | DateType | DatetimeType | TimeType | StringType | NullType;

export type Physical = 'int64' | 'int128' | 'int256' | 'float64' | 'string';

export const MAX_COLUMN_PRECISION = 38;
export const MAX_PRECISION = 65;
export const MAX_SCALE = 30;
export const INT64_PRECISION = 18;
export const MAX_STRING_BYTES = 64 * 1024 * 1024;

export const integerType = (bits: IntegerType['bits'], unsigned = false): IntegerType => ({
  kind: 'integer',
  bits,
  unsigned,
  nullable: false,
});

export const decimalType = (precision: number, scale: number): DecimalType => ({
  kind: 'decimal',
  precision,
  scale,
  nullable: false,
});

export const datetimeType = (fractionDigits = 0): DatetimeType => ({
  kind: 'datetime',
  fractionDigits,
  timestamp: false,
  nullable: false,
});

export const timeType = (fractionDigits = 0): TimeType => ({ kind: 'time', fractionDigits, nullable: false });

export const BOOLEAN: IntegerType = { ...integerType(8), boolean: true };
export const INT = integerType(32);
export const BIGINT = integerType(64);
export const UNSIGNED_BIGINT = integerType(64, true);
export const YEAR: IntegerType = { ...integerType(16, true), year: true };
export const FLOAT: FloatType = { kind: 'float', bits: 32, nullable: false };
export const DOUBLE: FloatType = { kind: 'float', bits: 64, nullable: false };
export const DATE: DateType = { kind: 'date', nullable: false };
export const NULL_TYPE: NullType = { kind: 'null', nullable: true };
export const TEXT: StringType = {
  kind: 'string',
  binary: false,
  form: 'varying',
  maxLength: MAX_STRING_BYTES,
  nullable: false,
};
export const BYTES: StringType = { ...TEXT, binary: true };
export const JSON_TYPE: StringType = { ...TEXT, form: 'large', json: true };

export const isJson = (type: SqlType): boolean => type.kind === 'string' && type.json === true;
export const isYear = (type: SqlType): boolean => type.kind === 'integer' && type.year === true;
export const membersOf = (type: SqlType): readonly string[] | undefined =>
  type.kind === 'string' ? type.members : undefined;

/** The collation of text, and the default for any other type. */
export const collationOf = (type: SqlType): Collation =>
  (type.kind === 'string' && type.collation) || DEFAULT_COLLATION;

/** Text under a collation, held as a column holds it unless `coercibility` is given. Other types have none. */
export function withCollation<T extends SqlType>(type: T, collation: Collation, coercibility?: Coercibility): T {
  if (type.kind !== 'string' || type.binary || type.json) return type;
  const named = collation === DEFAULT_COLLATION && !coercibility ? undefined : collation;
  return type.collation === named && type.coercibility === coercibility
    ? type
    : { ...type, collation: named, coercibility };
}

export function withNullable<T extends SqlType>(type: T, nullable: boolean): T {
  return type.nullable === nullable ? type : { ...type, nullable };
}

export function physicalOf(type: SqlType): Physical {
  switch (type.kind) {
    case 'float':
      return 'float64';
    case 'string':
      return 'string';
    case 'decimal':
      if (type.precision <= INT64_PRECISION) return 'int64';
      return type.precision <= MAX_COLUMN_PRECISION ? 'int128' : 'int256';
    default:
      return 'int64';
  }
}

/** Whether the 64 bits that hold a value are read without a sign. Narrower unsigned types fit a signed word. */
export const isUnsigned64 = (type: SqlType): boolean => type.kind === 'integer' && type.bits === 64 && type.unsigned;

/** Inclusive bounds on the held form of an integer, decimal, date, datetime or time. */
export interface Range {
  readonly min: bigint;
  readonly max: bigint;
}

export const MICROS_PER_DAY = 86_400_000_000n;
/** 0000-01-01 to 9999-12-31. */
const DAYS: Range = { min: -719_528n, max: 2_932_896n };
/** 838:59:59. */
export const MAX_TIME_MICROS = 3_020_399_000_000n;

export function rangeOfType(type: SqlType): Range | undefined {
  switch (type.kind) {
    case 'integer': {
      const span = 1n << BigInt(type.bits);
      return type.unsigned ? { min: 0n, max: span - 1n } : { min: -span / 2n, max: span / 2n - 1n };
    }
    case 'decimal': {
      const max = 10n ** BigInt(type.precision) - 1n;
      return { min: -max, max };
    }
    case 'date':
      return DAYS;
    case 'datetime':
      return { min: DAYS.min * MICROS_PER_DAY, max: (DAYS.max + 1n) * MICROS_PER_DAY - 1n };
    case 'time':
      return { min: -MAX_TIME_MICROS, max: MAX_TIME_MICROS };
    case 'null':
      return { min: 0n, max: 0n };
    default:
      return undefined;
  }
}

const INTEGER_NAMES = { 8: 'tinyint', 16: 'smallint', 24: 'mediumint', 32: 'int', 64: 'bigint' };

const quotedMember = (member: string): string => `'${member.replaceAll('\\', '\\\\').replaceAll("'", "''")}'`;

function stringTypeName({ binary, form, maxLength, members, json }: StringType): string {
  if (json) return 'json';
  if (members) return `enum(${members.map(quotedMember).join()})`;
  if (form !== 'large') return `${form === 'varying' ? 'var' : ''}${binary ? 'binary' : 'char'}(${maxLength})`;
  const size = maxLength < 2 ** 8 ? 'tiny' : maxLength < 2 ** 16 ? '' : maxLength < 2 ** 24 ? 'medium' : 'long';
  return size + (binary ? 'blob' : 'text');
}

/** The type as MySQL's DESCRIBE spells it. */
export function typeName(type: SqlType): string {
  switch (type.kind) {
    case 'integer':
      if (type.year) return 'year';
      return type.boolean ? 'tinyint(1)' : INTEGER_NAMES[type.bits] + (type.unsigned ? ' unsigned' : '');
    case 'float':
      return type.bits === 32 ? 'float' : 'double';
    case 'decimal':
      return `decimal(${type.precision},${type.scale})`;
    case 'datetime':
      return (type.timestamp ? 'timestamp' : 'datetime') + (type.fractionDigits ? `(${type.fractionDigits})` : '');
    case 'time':
      return type.fractionDigits ? `time(${type.fractionDigits})` : 'time';
    case 'string':
      return stringTypeName(type);
    default:
      return type.kind;
  }
}

/** Equal for two types exactly when they differ in nothing but whether they can be NULL. */
export const valueTypeKey = (type: SqlType): string =>
  type.kind === 'string' && type.collation
    ? `${typeName(type)} ${type.collation} ${type.coercibility ?? 'implicit'}`
    : typeName(type);

/** Equal for two types exactly when they are the same type. */
export const typeKey = (type: SqlType): string => valueTypeKey(type) + (type.nullable ? '?' : '');

/**
 * One value outside a column: a bigint for the integer representations (never negative for an unsigned type),
 * a number for floats, and bytes for strings.
 */
export type Value = bigint | number | Uint8Array | null;
