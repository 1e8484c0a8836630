// How two values of any types are compared. Wherever it is exact, a literal takes the form of what it is compared
// with, so that a scan can test a column as it is stored.
import {
  BIGINT,
  DATE,
  datetimeType,
  decimalType,
  type Expression,
  isJson,
  isUnsigned64,
  isYear,
  type Literal,
  literal,
  MAX_PRECISION,
  MICROS_PER_DAY,
  physicalOf,
  type SqlType,
  timeType,
} from '@quern/core';
import type { I32 } from '@quern/wasm';
import { isNullLiteral, literalInteger, literalText, textLiteral } from '../binding.ts';
import { comparedStrings } from '../collation/sort-key.ts';
import { asDouble, asNumber, castTo, strictCastTo } from '../conversion.ts';
import { jsonKeyOf, jsonValueOf } from '../json/conversions.ts';
import { powerOfTen, rescale, roundedQuotient } from '../numbers/bounds.ts';
import { carried } from '../numbers/carried.ts';
import { Exact } from '../numbers/exact.ts';
import { isExact, isTemporal, scaleOf } from '../numbers/numeric-types.ts';
import { equalScalars, lessThan, type SqlValue } from '../sql-value.ts';
import { storedInstantOf } from '../temporal/session-time.ts';
import { fullYear } from '../year.ts';

const FULL_DATETIME = datetimeType(6);
const WHOLE_DAY = /^\s*(\d{6}|\d{8}|\d{1,4}\D\d{1,2}\D\d{1,2}([ T]0+:0+(:0+(\.0*)?)?)?)\s*$/;
const TEMPORAL_DIGITS = /^\d{8}(\d{6})?$/;
const PLAIN_NUMBER = /^([+-]?\d{1,35})(?:\.(\d{0,30}))?$/;

/** A literal that is no date is an error, as in MySQL 8. */
function asTemporal(expression: Expression, other: SqlType): Expression | undefined {
  if (isTemporal(expression.type)) return expression;
  const text = literalText(expression) ?? TEMPORAL_DIGITS.exec(String(literalInteger(expression)))?.[0];
  if (text === undefined) return expression.type.kind === 'string' ? castTo(expression, FULL_DATETIME) : undefined;
  // As in MySQL, the Z that ends an ISO time is passed over, and the time is in the session's zone.
  const local = text.replace(/(?<=:\d\d(\.\d{1,9})?)Z$/, '');
  return strictCastTo(textLiteral(local), other.kind === 'date' && WHOLE_DAY.test(local) ? DATE : FULL_DATETIME);
}

/** An exact literal that compares with `other` as this one does. Like MySQL, it keeps every digit of a quoted number. */
function asExactLiteral(expression: Expression, other: SqlType): Expression | undefined {
  if (expression.kind !== 'literal' || !isExact(other)) return undefined;
  const { value } = expression;
  if (typeof value === 'number') {
    if (other.kind !== 'integer' || !(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) return undefined;
    if (Number.isInteger(value)) return literal(BigInt(value), BIGINT);
    // To an integer, one fraction is as good as another.
    return literal(BigInt(Math.floor(value)) * 10n + 5n, decimalType(MAX_PRECISION, 1));
  }
  const [, whole, fraction = ''] = PLAIN_NUMBER.exec(literalText(expression) ?? '') ?? [];
  return whole ? literal(BigInt(whole + fraction), decimalType(MAX_PRECISION, fraction.length)) : undefined;
}

function asTime(expression: Expression): Expression | undefined {
  if (expression.type.kind === 'time') return expression;
  return expression.type.kind === 'string' ? castTo(expression, timeType(6)) : undefined;
}

/** A YEAR stays as it is stored. */
const asComparedNumber = (expression: Expression): Expression =>
  isYear(expression.type) ? expression : asNumber(expression);

/** A literal of one or two digits is a year's last digits. */
function besideYear(number: Expression, other: SqlType): Expression {
  if (!isYear(other) || number.kind !== 'literal' || typeof number.value !== 'bigint') return number;
  const year = scaleOf(number.type) === 0 ? fullYear(number.value) : number.value;
  return year === number.value ? number : literal(year, BIGINT);
}

/** Converts two operands to a pair that `emitEqual` and `emitLess` take. If only one is a literal, it is the right. */
export function comparable(left: Expression, right: Expression): [Expression, Expression] {
  if (isNullLiteral(right)) return [left, literal(null, left.type)];
  if (isNullLiteral(left)) return [literal(null, right.type), right];
  const [leftInstant, rightInstant] = [left, right].map(storedInstantOf);
  if (leftInstant && rightInstant) return [leftInstant, rightInstant];
  if (isJson(left.type) || isJson(right.type)) return [jsonKeyOf(jsonValueOf(left)), jsonKeyOf(jsonValueOf(right))];
  if (left.type.kind === 'string' && right.type.kind === 'string') {
    const [first, second] = comparedStrings([left, right]);
    return [first, second];
  }
  if (left.type.kind === 'time' || right.type.kind === 'time') {
    const [first, second] = [left, right].map(asTime);
    if (first && second) return [first, second];
  }
  if (isTemporal(left.type) || isTemporal(right.type)) {
    const [first, second] = [asTemporal(left, right.type), asTemporal(right, left.type)];
    if (first && second) return [first, second];
  }
  if (isYear(left.type) && /^00?$/.test(literalText(right) ?? '')) return [left, literal(2000n, BIGINT)];
  const exactLiteral = left.kind === 'literal' ? undefined : asExactLiteral(right, left.type);
  const [first, second] = [asComparedNumber(left), besideYear(exactLiteral ?? asComparedNumber(right), left.type)].map(
    carried,
  );
  return isExact(first.type) && isExact(second.type) ? [first, second] : [asDouble(first), asDouble(second)];
}

/** Strings that are compared in a group, as by IN, are all compared under one collation. */
export const underOneCollation = (values: readonly Expression[]): readonly Expression[] =>
  values.every(({ type }) => type.kind === 'null' || (type.kind === 'string' && !type.json))
    ? comparedStrings(values)
    : values;

/** How many of a type's units make one day, or the number one. */
const unitsOf = (type: SqlType): bigint => (type.kind === 'datetime' ? MICROS_PER_DAY : powerOfTen(scaleOf(type)));

/** The held forms of `type` that are next below and above an exact or temporal literal. They may be out of its range. */
export function neighboursIn(type: SqlType, { value, type: own }: Literal): [bigint, bigint] | undefined {
  if (typeof value !== 'bigint') return undefined;
  const scaled = value * unitsOf(type);
  return [roundedQuotient(scaled, unitsOf(own), 'floor'), roundedQuotient(scaled, unitsOf(own), 'ceiling')];
}

/** Whether equal values of two comparable types are held alike. */
export const areHeldAlike = (left: SqlType, right: SqlType): boolean =>
  physicalOf(left) === physicalOf(right) &&
  isUnsigned64(left) === isUnsigned64(right) &&
  unitsOf(left) === unitsOf(right);

function inUnitsOf(value: SqlValue, other: SqlType): Exact {
  const exact = Exact.of(value);
  if (value.type.kind === 'date' && other.kind === 'datetime') return exact.multiply(exact.constant(MICROS_PER_DAY));
  return rescale(exact, Math.max(scaleOf(other) - scaleOf(value.type), 0));
}

export const emitEqual = (left: SqlValue, right: SqlValue): I32 =>
  areHeldAlike(left.type, right.type)
    ? equalScalars(left.scalar, right.scalar)
    : inUnitsOf(left, right.type).eq(inUnitsOf(right, left.type));

export const emitLess = (left: SqlValue, right: SqlValue): I32 =>
  areHeldAlike(left.type, right.type)
    ? lessThan(left.scalar, right.scalar, left.type)
    : inUnitsOf(left, right.type).lt(inUnitsOf(right, left.type));
