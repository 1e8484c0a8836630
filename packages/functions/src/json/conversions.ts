// Conversions to and from JSON.
import {
  BIGINT,
  BYTES,
  bytesOf,
  call,
  datetimeType,
  type Expression,
  formatValue,
  isJson,
  JSON_TYPE,
  type Json,
  JsonNumber,
  literal,
  printJson,
  QuernError,
  type SqlType,
  TEXT,
  timeType,
  type Value,
} from '@quern/core';
import { isNullLiteral, strictCall } from '../binding.ts';
import { castTo } from '../conversion.ts';
import type { ScalarFunction } from '../declaration.ts';
import { MAX_FRACTION_DIGITS } from '../temporal/calendar.ts';
import { bufferOf } from '../text/arguments.ts';
import { asDocument, badArgument, charactersOf, readHeld, readText } from './arguments.ts';
import { keyOf } from './order.ts';

/** MySQL's name for a VARBINARY in JSON. */
const BINARY_PREFIX = 'base64:type15:';

function jsonOf(value: Value, type: SqlType): Json {
  if (value === null) return null;
  if (value instanceof Uint8Array)
    return type.kind === 'string' && type.binary
      ? BINARY_PREFIX + bufferOf(value).toString('base64')
      : charactersOf(value);
  switch (type.kind) {
    case 'float':
      if (!Number.isFinite(value)) throw new QuernError('valueOutOfRange', `JSON has no number ${value}`);
      return JsonNumber.ofDouble(Number(value));
    case 'date':
      return formatValue(value, type);
    case 'datetime':
      return formatValue(value, datetimeType(MAX_FRACTION_DIGITS));
    case 'time':
      return formatValue(value, timeType(MAX_FRACTION_DIGITS));
    case 'integer':
      return type.boolean ? value !== 0n : new JsonNumber(String(value));
    default:
      return new JsonNumber(formatValue(value, type));
  }
}

/** Any SQL value as a JSON value: a string becomes a JSON string. NULL stays NULL. */
export function jsonValueOf(value: Expression): Expression {
  if (isNullLiteral(value)) return literal(null, JSON_TYPE);
  if (isJson(value.type)) return value;
  // As in MySQL, a condition is true or false, but a BOOLEAN column is a number.
  const isStoredBoolean = value.kind === 'column' && value.type.kind === 'integer' && value.type.boolean;
  return strictCall('to_json', [isStoredBoolean ? castTo(value, BIGINT) : value], JSON_TYPE);
}

/** Like `jsonValueOf`, but NULL becomes JSON's null. */
export function jsonElementOf(value: Expression): Expression {
  const json = jsonValueOf(value);
  return json.type.nullable ? call('coalesce', [json, literal(printJson(null), JSON_TYPE)], JSON_TYPE) : json;
}

function parsing(name: string, value: Expression): Expression {
  if (value.type.kind !== 'string' || isJson(value.type)) return jsonValueOf(value);
  return strictCall(name, [asDocument(value, name, 0)], JSON_TYPE);
}

/** As CAST does: a string is read as JSON text. */
export const castToJson = (value: Expression): Expression => parsing('cast_as_json', value);

const badColumnText = (problem: string): QuernError => new QuernError('badJsonText', `Invalid JSON text: ${problem}`);

/** For a value that is stored into a JSON column, which takes only JSON and its text. */
export function assignToJson(value: Expression): Expression {
  if (value.type.kind === 'string' || isNullLiteral(value)) return parsing('store_as_json', value);
  throw badColumnText('"not a JSON text, may need CAST" at position 0');
}

/** Bytes that compare as the JSON values do. */
export const jsonKeyOf = (json: Expression): Expression => strictCall('json_key', [json], BYTES);

/** Text to convert on to a number or a time. */
export const jsonScalarOf = (json: Expression): Expression => strictCall('json_scalar', [json], TEXT);

function scalarText(held: Value): Value {
  const value = readHeld(held);
  if (typeof value === 'boolean') return bytesOf(value ? '1' : '0');
  return typeof value === 'string' ? bytesOf(value) : held;
}

const conversion = (
  name: string,
  bind: (value: Expression) => Expression,
  convert: (value: Value, from: SqlType) => Value,
): ScalarFunction => ({
  name,
  arity: [1, 1],
  bind: ([value]) => bind(value),
  evaluator:
    ({ argumentTypes }) =>
    ([value]) =>
      convert(value, argumentTypes[0]),
});

export const conversionFunctions: readonly ScalarFunction[] = [
  conversion('to_json', jsonValueOf, (value, from) => printJson(jsonOf(value, from))),
  conversion('cast_as_json', castToJson, (text) => printJson(readText(text, badArgument('cast_as_json', 0)))),
  conversion('store_as_json', assignToJson, (text) => printJson(readText(text, badColumnText))),
  conversion('json_key', jsonKeyOf, (held) => bytesOf(keyOf(readHeld(held)))),
  conversion('json_scalar', jsonScalarOf, scalarText),
];
