// What operators hash and sort in place of a value, so that they need to know only bytes and numbers.
import { datetimeType, decimalType, type Expression, MAX_PRECISION, type SqlType, UNSIGNED_BIGINT } from '@quern/core';
import { strictCall } from './binding.ts';
import { areHeldAlike } from './logic/comparable.ts';
import { isExact, isTemporal, isUnsigned, scaleOf, wholeDigitsOf } from './numbers/numeric-types.ts';

/** Has equal bytes or numbers exactly where the values are equal. It is the value itself where that will do. */
export function groupingKey(value: Expression): Expression {
  return value;
}

/** Its bytes or numbers are in the order in which ORDER BY puts the values. */
export function orderingKey(value: Expression): Expression {
  return groupingKey(value);
}

/** A type that holds every value of both, if there is one. */
function sharedForm(left: SqlType, right: SqlType): SqlType | undefined {
  if (isUnsigned(left) && isUnsigned(right)) return UNSIGNED_BIGINT;
  if (!isExact(left) || !isExact(right)) return undefined;
  const scale = Math.max(scaleOf(left), scaleOf(right));
  const precision = Math.max(wholeDigitsOf(left), wholeDigitsOf(right)) + scale;
  return precision <= MAX_PRECISION ? decimalType(precision, scale) : undefined;
}

/** The arguments of a bound equality, in forms that are held alike. No conversion loses a digit or can fail. */
export function joinKeys(left: Expression, right: Expression): [Expression, Expression] | undefined {
  if (areHeldAlike(left.type, right.type)) return [left, right];
  const form = isTemporal(left.type) && isTemporal(right.type) ? datetimeType() : sharedForm(left.type, right.type);
  if (!form) return undefined;
  const inForm = (side: Expression): Expression =>
    areHeldAlike(side.type, form) ? side : strictCall('cast', [side], form);
  return [inForm(left), inForm(right)];
}
