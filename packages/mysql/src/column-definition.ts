// How a result's column is described to the client.
import {
  COLLATION_IDS,
  collationOf,
  type DatetimeType,
  type IntegerType,
  type SqlType,
  type StringType,
} from '@quern/core';
import type { ColumnDefinition } from './handler.ts';
import type { PacketWriter } from './packet-writer.ts';

const FIELD_TYPE = {
  tiny: 1,
  short: 2,
  long: 3,
  float: 4,
  double: 5,
  null: 6,
  timestamp: 7,
  longLong: 8,
  int24: 9,
  date: 10,
  time: 11,
  datetime: 12,
  year: 13,
  json: 245,
  decimal: 246,
  blob: 252,
  varString: 253,
  string: 254,
};
const FLAG = { notNull: 1, blob: 16, unsigned: 32, zeroFill: 64, binary: 128, enum: 256 };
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

function integerWireType({ bits, unsigned, boolean, year }: IntegerType): WireType {
  if (year) return { code: FIELD_TYPE.year, width: 4, flags: FLAG.unsigned | FLAG.zeroFill };
  const { code, signedWidth, unsignedWidth } = INTEGERS[bits];
  return unsigned ? { code, width: unsignedWidth, flags: FLAG.unsigned } : { code, width: boolean ? 1 : signedWidth };
}

const fractionWidth = (digits: number): number => (digits === 0 ? 0 : 1 + digits);

function datetimeWireType({ timestamp, fractionDigits }: DatetimeType): WireType {
  return {
    code: timestamp ? FIELD_TYPE.timestamp : FIELD_TYPE.datetime,
    width: 19 + fractionWidth(fractionDigits),
    decimals: fractionDigits,
    flags: FLAG.binary,
  };
}

function stringWireType(type: StringType): WireType {
  const { binary, form, maxLength, members, json } = type;
  if (json) return { code: FIELD_TYPE.json, width: 0xffff_ffff, flags: FLAG.binary | FLAG.blob };
  return {
    code: members ? FIELD_TYPE.string : STRING_CODES[form],
    width: Math.min(binary ? maxLength : maxLength * MAX_CHARACTER_BYTES, 0xffff_ffff),
    flags: (binary ? FLAG.binary : 0) | (form === 'large' ? FLAG.blob : 0) | (members ? FLAG.enum : 0),
    collation: binary ? BINARY_COLLATION : COLLATION_IDS[collationOf(type)],
  };
}

function wireTypeOf(type: SqlType): WireType {
  switch (type.kind) {
    case 'integer':
      return integerWireType(type);
    case 'float':
      return type.bits === 32
        ? { code: FIELD_TYPE.float, width: 12, decimals: ANY_DECIMALS }
        : { code: FIELD_TYPE.double, width: 22, decimals: ANY_DECIMALS };
    case 'decimal':
      return { code: FIELD_TYPE.decimal, width: type.precision + (type.scale > 0 ? 2 : 1), decimals: type.scale };
    case 'date':
      return { code: FIELD_TYPE.date, width: 10, flags: FLAG.binary };
    case 'datetime':
      return datetimeWireType(type);
    case 'time': {
      const decimals = type.fractionDigits;
      return { code: FIELD_TYPE.time, width: 10 + fractionWidth(decimals), decimals, flags: FLAG.binary };
    }
    case 'string':
      return stringWireType(type);
    case 'null':
      return { code: FIELD_TYPE.null, width: 0, flags: FLAG.binary };
  }
}

export function writeColumnDefinition(writer: PacketWriter, { name, type, origin }: ColumnDefinition): void {
  const wireType = type.kind === 'integer' && type.boolean && !origin ? CONDITION : wireTypeOf(type);
  const { code, width, decimals = 0, flags = 0, collation = BINARY_COLLATION } = wireType;
  const table = origin?.table ?? '';
  writer
    .begin()
    .prefixedText('def')
    .prefixedText(origin?.database ?? '')
    .prefixedText(table)
    .prefixedText(table);
  writer
    .prefixedText(name)
    .prefixedText(origin?.name ?? '')
    .length(FIXED_FIELDS_BYTES);
  writer.integer(collation, 2).integer(width, 4).integer(code, 1);
  writer
    .integer(flags | (type.nullable ? 0 : FLAG.notNull), 2)
    .integer(decimals, 1)
    .integer(0, 2)
    .end();
}
