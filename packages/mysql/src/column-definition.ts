// How a result's column is described to the client.
import {
  COLLATION_IDS,
  collationOf,
  type DatetimeType,
  type IntegerType,
  ignoresCase,
  padsSpaces,
  type StringType,
} from '@quern/core';
import type { ColumnDefinition, Origin } from './handler.ts';
import { asLatin1, isText } from './latin1.ts';
import type { PacketWriter } from './packet-writer.ts';
import { FIELD_TYPE } from './protocol.ts';

const FLAG = {
  notNull: 1,
  primaryKey: 2,
  uniqueKey: 4,
  multipleKey: 8,
  blob: 16,
  unsigned: 32,
  zeroFill: 64,
  binary: 128,
  enum: 256,
  autoIncrement: 512,
  timestamp: 1024,
  noDefault: 4096,
  onUpdateNow: 8192,
  partOfKey: 16_384,
};
const LATIN1_COLLATION = 8;
const BINARY_COLLATION = 63;
/** In place of a count of decimals, where the point floats. */
const ANY_DECIMALS = 31;
const MAX_CHARACTER_BYTES = 4;
const FIXED_FIELDS_BYTES = 12;

interface WireType {
  readonly code: number;
  /** The most bytes in a value's text. */
  readonly width: number;
  readonly decimals?: number;
  readonly flags?: number;
  readonly collation?: number;
}

const INTEGERS = {
  8: { code: FIELD_TYPE.tiny, signedWidth: 4, unsignedWidth: 3 },
  16: { code: FIELD_TYPE.short, signedWidth: 6, unsignedWidth: 5 },
  24: { code: FIELD_TYPE.int24, signedWidth: 9, unsignedWidth: 8 },
  32: { code: FIELD_TYPE.long, signedWidth: 11, unsignedWidth: 10 },
  64: { code: FIELD_TYPE.longLong, signedWidth: 20, unsignedWidth: 20 },
};

const STRING_CODES = { fixed: FIELD_TYPE.string, varying: FIELD_TYPE.varString, large: FIELD_TYPE.blob };

/** Only a table's column is sent as TINYINT(1), which JDBC reads as a Boolean. To MySQL a condition is a BIGINT. */
const CONDITION: WireType = { code: FIELD_TYPE.longLong, width: 1 };

function integerWireType({ bits, unsigned, boolean, year }: IntegerType, isStored: boolean): WireType {
  if (boolean && !isStored) return CONDITION;
  if (year) return { code: FIELD_TYPE.year, width: 4, flags: FLAG.unsigned | FLAG.zeroFill };
  const { code, signedWidth, unsignedWidth } = INTEGERS[bits];
  return unsigned ? { code, width: unsignedWidth, flags: FLAG.unsigned } : { code, width: boolean ? 1 : signedWidth };
}

export const integerCodeOf = (type: IntegerType, isStored: boolean): number => integerWireType(type, isStored).code;

const fractionWidth = (digits: number): number => (digits === 0 ? 0 : 1 + digits);

function datetimeWireType({ timestamp, fractionDigits }: DatetimeType): WireType {
  return {
    code: timestamp ? FIELD_TYPE.timestamp : FIELD_TYPE.datetime,
    width: 19 + fractionWidth(fractionDigits),
    decimals: fractionDigits,
    flags: FLAG.binary,
  };
}

/** A driver that doesn't know a number of MySQL 8's takes a column's width in bytes for its characters. */
function collationIdOf(type: StringType): number {
  const collation = collationOf(type);
  if (padsSpaces(collation)) return COLLATION_IDS[collation];
  return ignoresCase(collation) ? COLLATION_IDS.utf8mb4_general_ci : COLLATION_IDS.utf8mb4_bin;
}

function stringWireType(type: StringType, isLatin1: boolean): WireType {
  const { binary, form, maxLength, members, json } = type;
  if (json) return { code: FIELD_TYPE.json, width: 0xffff_ffff, flags: FLAG.binary | FLAG.blob };
  const isConverted = isLatin1 && isText(type);
  return {
    code: members ? FIELD_TYPE.string : STRING_CODES[form],
    width: Math.min(binary || isConverted ? maxLength : maxLength * MAX_CHARACTER_BYTES, 0xffff_ffff),
    flags: (binary ? FLAG.binary : 0) | (form === 'large' ? FLAG.blob : 0) | (members ? FLAG.enum : 0),
    collation: binary ? BINARY_COLLATION : isConverted ? LATIN1_COLLATION : collationIdOf(type),
  };
}

function wireTypeOf({ type, origin }: ColumnDefinition, isLatin1: boolean): WireType {
  switch (type.kind) {
    case 'integer':
      return integerWireType(type, origin !== undefined);
    case 'float':
      return type.bits === 32
        ? { code: FIELD_TYPE.float, width: 12, decimals: ANY_DECIMALS }
        : { code: FIELD_TYPE.double, width: 22, decimals: ANY_DECIMALS };
    case 'decimal':
      return {
        code: FIELD_TYPE.decimal,
        width: type.precision + Number(type.scale > 0) + Number(!origin?.isUnsigned),
        decimals: type.scale,
      };
    case 'date':
      return { code: FIELD_TYPE.date, width: 10, flags: FLAG.binary };
    case 'datetime':
      return datetimeWireType(type);
    case 'time': {
      const decimals = type.fractionDigits;
      return { code: FIELD_TYPE.time, width: 10 + fractionWidth(decimals), decimals, flags: FLAG.binary };
    }
    case 'string':
      return stringWireType(type, isLatin1);
    case 'null':
      return { code: FIELD_TYPE.null, width: 0, flags: FLAG.binary };
  }
}

function keyFlagsOf({ id, indexes = [] }: Origin): number {
  let flags = 0;
  for (const { kind, columns } of indexes) {
    if (!columns.includes(id)) continue;
    flags |= FLAG.partOfKey;
    if (kind === 'primary') flags |= FLAG.primaryKey;
    else if (columns[0] === id) flags |= kind === 'unique' && columns.length === 1 ? FLAG.uniqueKey : FLAG.multipleKey;
  }
  return flags;
}

function storedFlagsOf(origin: Origin): number {
  const { type, autoIncrement, isUnsigned, onUpdateNow } = origin;
  let flags = keyFlagsOf(origin);
  if (autoIncrement) flags |= FLAG.autoIncrement;
  else if (!type.nullable && !origin.default) flags |= FLAG.noDefault;
  if (isUnsigned) flags |= FLAG.unsigned;
  if (onUpdateNow) flags |= FLAG.onUpdateNow;
  if (type.kind === 'datetime' && type.timestamp && (onUpdateNow || origin.default?.kind === 'now'))
    flags |= FLAG.timestamp;
  return flags;
}

/** Leaves the packet open, since a list of fields adds to it. */
export function writeColumnDefinition(writer: PacketWriter, column: ColumnDefinition, isLatin1: boolean): PacketWriter {
  const { name, type, origin } = column;
  const { code, width, decimals = 0, flags = 0, collation = BINARY_COLLATION } = wireTypeOf(column, isLatin1);
  const originFlags = origin ? storedFlagsOf(origin) : type.kind === 'string' ? 0 : FLAG.binary;
  writer.begin().prefixedText('def');
  for (const text of [origin?.database, origin?.alias ?? origin?.table, origin?.table, name, origin?.name]) {
    if (isLatin1 && text) writer.prefixedBytes(asLatin1(Buffer.from(text)));
    else writer.prefixedText(text ?? '');
  }
  writer.length(FIXED_FIELDS_BYTES).integer(collation, 2).integer(width, 4).integer(code, 1);
  writer.integer(flags | originFlags | (type.nullable ? 0 : FLAG.notNull), 2);
  return writer.integer(decimals, 1).integer(0, 2);
}
