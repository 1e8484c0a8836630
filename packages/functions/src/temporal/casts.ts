// Conversions to and from dates and datetimes.
import { BIGINT, datetimeType, decimalType, QuernError, type SqlType, type Value } from '@quern/core';
import { choose, type I64, i64, when } from '@quern/wasm';
import { callEvaluator } from '../evaluator.ts';
import { emitNumericCast } from '../numbers/numeric-cast.ts';
import { isTemporal } from '../numbers/numeric-types.ts';
import { intOf, type Scalar, type SqlValue, Text } from '../sql-value.ts';
import { quotedValue, raiseAbout } from '../text/results.ts';
import { Wide } from '../wide.ts';
import { daysOf, isOutside, MAX_FRACTION_DIGITS, MICROS_PER_SECOND, microsOf, validRange } from './calendar.ts';
import { scanLoosely, unpackDatetime } from './loose-scanning.ts';
import { digitsOf, PARTS } from './parts.ts';
import { readValue } from './reading.ts';
import { NO_DATETIME, scanDatetime } from './scanning.ts';

const PRECISE = datetimeType(MAX_FRACTION_DIGITS);

/** A half rounds up. Counting from the earliest datetime, which is a whole second, keeps the dividend positive. */
function roundFraction(micros: I64, digits: number): I64 {
  const unit = 10 ** (MAX_FRACTION_DIGITS - digits);
  const raised = micros.add(unit / 2);
  return raised.sub(raised.sub(validRange(PRECISE).min).remUnsigned(unit));
}

function microsIn(value: SqlValue, strict: boolean): I64 {
  if (isTemporal(value.type)) return microsOf(value);
  const read = ([held]: readonly Value[]): bigint => {
    const reading = readValue(held, value.type);
    return reading && (reading.complete || !strict) ? reading.micros : NO_DATETIME;
  };
  const readOnHost = (): I64 => intOf(callEvaluator(read, [value], BIGINT));
  const orElse = (micros: I64, other: () => I64): I64 => choose(micros.eq(NO_DATETIME), other, () => micros);
  const { scalar } = value;
  if (value.type.kind === 'integer') return orElse(unpackDatetime(intOf(value)), readOnHost);
  if (!(scalar instanceof Text)) return readOnHost();
  const readRare = (): I64 => choose(scalar.length.isZero(), () => i64(NO_DATETIME), readOnHost);
  return orElse(scanDatetime(scalar), () => orElse(scanLoosely(scalar, strict), readRare));
}

export function raiseBadTemporal(value: SqlValue, to: SqlType): void {
  raiseAbout(
    value,
    (held) => new QuernError('badTemporalValue', `Incorrect ${to.kind} value: ${quotedValue(held, value.type)}`),
  );
}

/** From any type. What is no date, or lies outside the type's range, fails if `strict` and is otherwise NULL. */
export function toTemporal(value: SqlValue, to: SqlType, strict: boolean): Scalar | SqlValue {
  const from = value.type;
  if (to.kind === 'date' && isTemporal(from)) return daysOf(value).toSignedI64();
  let micros = microsIn(value, strict);
  const heldDigits = from.kind === 'datetime' ? from.fractionDigits : from.kind === 'date' ? 0 : MAX_FRACTION_DIGITS;
  if (to.kind === 'datetime' && to.fractionDigits < heldDigits) micros = roundFraction(micros, to.fractionDigits);
  const isInvalid = isOutside(micros, validRange(to));
  const scalar = to.kind === 'date' ? daysOf({ type: PRECISE, scalar: micros }).toSignedI64() : micros;
  if (!strict && to.nullable) return { type: to, scalar, isNull: isInvalid };
  when(isInvalid, () => raiseBadTemporal(value, to));
  return scalar;
}

const DATE_PARTS = ['year', 'month', 'day'];
const DATETIME_PARTS = [...DATE_PARTS, 'hour', 'minute', 'second'];
const DIGITS_WITH_FRACTION = decimalType(14 + MAX_FRACTION_DIGITS, MAX_FRACTION_DIGITS);

/** A fraction is rounded away while it is still a time, so that 59.5 seconds carry into the minutes. */
function digitsFor(value: SqlValue, to: SqlType): SqlValue {
  const { type } = value;
  if (type.kind !== 'datetime') return { type: BIGINT, scalar: digitsOf(value, DATE_PARTS) };
  if (type.fractionDigits === 0) return { type: BIGINT, scalar: digitsOf(value, DATETIME_PARTS) };
  if (to.kind === 'integer') return digitsFor({ type: datetimeType(), scalar: roundFraction(intOf(value), 0) }, to);
  const whole = Wide.of(digitsOf(value, DATETIME_PARTS)).multiply(Wide.constant(MICROS_PER_SECOND, 2));
  return { type: DIGITS_WITH_FRACTION, scalar: whole.add(Wide.of(PARTS.microsecond.of(value).toI64())) };
}

/** From or to a date or datetime, where neither side is a string. The value is not NULL. */
export function emitTemporalCast(value: SqlValue, to: SqlType, strict: boolean): Scalar | SqlValue {
  return isTemporal(to) ? toTemporal(value, to, strict) : emitNumericCast(digitsFor(value, to), to, strict);
}
