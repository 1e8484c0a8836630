// The values that a client binds to a prepared statement, read from their binary forms.
import { isUtf8 } from 'node:buffer';
import { QuernError } from '@quern/core';
import type { Parameter } from '@quern/sql';
import { Fields } from './fields.ts';
import { FIELD_TYPE, INTEGER_BYTES } from './protocol.ts';

/** A parameter's type is two bytes: its code, then flags. */
const UNSIGNED = 0x8000;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const MAX_MICROS = 999_999;
const BINARY_CODES: ReadonlySet<number> = new Set([
  FIELD_TYPE.bit,
  FIELD_TYPE.tinyBlob,
  FIELD_TYPE.mediumBlob,
  FIELD_TYPE.longBlob,
  FIELD_TYPE.blob,
  FIELD_TYPE.geometry,
]);
const TEXT_CODES: ReadonlySet<number> = new Set([
  FIELD_TYPE.varchar,
  FIELD_TYPE.json,
  FIELD_TYPE.enum,
  FIELD_TYPE.set,
  FIELD_TYPE.varString,
  FIELD_TYPE.string,
]);

export const NULL_PARAMETER: Parameter = { kind: 'null' };

export const badParameters = (reason: string): QuernError =>
  new QuernError('badArguments', `Incorrect arguments to mysqld_stmt_execute: ${reason}`);

const pad = (value: number, digits = 2): string => String(value).padStart(digits, '0');

function integerOf(bytes: Buffer, isUnsigned: boolean): bigint | number {
  if (bytes.length === 8) return isUnsigned ? bytes.readBigUInt64LE() : bytes.readBigInt64LE();
  return isUnsigned ? bytes.readUIntLE(0, bytes.length) : bytes.readIntLE(0, bytes.length);
}

function doubleOf(value: number): Parameter {
  if (!Number.isFinite(value)) throw badParameters(`${value} is not a number that SQL has`);
  return { kind: 'number', text: Object.is(value, -0) ? '-0e0' : value.toExponential() };
}

function decimalOf(bytes: Buffer): Parameter {
  const text = bytes.toString('latin1');
  if (!DECIMAL.test(text)) throw badParameters('a DECIMAL is not a number');
  return { kind: 'number', text: text.replace('+', '') };
}

/** A date or time leaves out its last fields where they are zero. */
const partOf = (fields: Fields, byteCount: number): number => (fields.isAtEnd ? 0 : fields.integer(byteCount));

function clockOf(fields: Fields, days: number): string {
  const clock = `${pad(24 * days + partOf(fields, 1))}:${pad(partOf(fields, 1))}:${pad(partOf(fields, 1))}`;
  const micros = partOf(fields, 4);
  if (micros > MAX_MICROS) throw badParameters(`a time has ${micros} microseconds`);
  return micros === 0 ? clock : `${clock}.${pad(micros, 6)}`;
}

function datetimeOf(fields: Fields, type: 'date' | 'datetime'): Parameter {
  const date = `${pad(partOf(fields, 2), 4)}-${pad(partOf(fields, 1))}-${pad(partOf(fields, 1))}`;
  return { kind: 'temporal', type, text: type === 'date' ? date : `${date} ${clockOf(fields, 0)}` };
}

function timeOf(fields: Fields): Parameter {
  const sign = partOf(fields, 1) ? '-' : '';
  return { kind: 'temporal', type: 'time', text: sign + clockOf(fields, partOf(fields, 4)) };
}

export const isBinaryType = (type: number): boolean => BINARY_CODES.has(type & 0xff);

/** As in a literal, bytes that are not UTF-8 are binary: some drivers send every string under one type. */
export function stringParameter(bytes: Buffer, type: number): Parameter {
  return { kind: 'string', bytes, binary: isBinaryType(type) || !isUtf8(bytes) };
}

export function readParameter(fields: Fields, type: number): Parameter {
  const code = type & 0xff;
  const integerBytes = INTEGER_BYTES.get(code);
  if (integerBytes) return { kind: 'number', text: String(integerOf(fields.bytes(integerBytes), type >= UNSIGNED)) };
  switch (code) {
    case FIELD_TYPE.null:
      return NULL_PARAMETER;
    case FIELD_TYPE.float:
      return doubleOf(fields.bytes(4).readFloatLE());
    case FIELD_TYPE.double:
      return doubleOf(fields.bytes(8).readDoubleLE());
    case FIELD_TYPE.oldDecimal:
    case FIELD_TYPE.decimal:
      return decimalOf(fields.prefixedBytes());
    case FIELD_TYPE.date:
      return datetimeOf(new Fields(fields.prefixedBytes()), 'date');
    case FIELD_TYPE.datetime:
    case FIELD_TYPE.timestamp:
      return datetimeOf(new Fields(fields.prefixedBytes()), 'datetime');
    case FIELD_TYPE.time:
      return timeOf(new Fields(fields.prefixedBytes()));
    default:
      if (!TEXT_CODES.has(code) && !BINARY_CODES.has(code)) throw badParameters(`there is no type ${code}`);
      return stringParameter(fields.prefixedBytes(), type);
  }
}
