// The ends of the period that holds a date or datetime: DATE_TRUNC and LAST_DAY.
import { DATE, datetimeType, type Expression, MICROS_PER_DAY, QuernError } from '@quern/core';
import { type I32, i32 } from '@quern/wasm';
import { literalText, strictCall, textLiteral } from '../binding.ts';
import type { ScalarFunction } from '../declaration.ts';
import { Bounds } from '../numbers/bounds.ts';
import { bufferOf } from '../text/arguments.ts';
import { asTemporal } from './arguments.ts';
import {
  civilOf,
  DAYS_BEFORE_EPOCH,
  dayInWeek,
  dayNumberRange,
  daysOf,
  daysOfCivil,
  lastDayOfMonth,
  microsOf,
  startOfDay,
  validRange,
} from './calendar.ts';
import { UNITS, type Unit, unitNamed } from './intervals.ts';
import { unitOf } from './parts.ts';

const LONGEST_MONTH_DAYS = 31n;

const longestMicrosOf = ({ size, inMonths }: Unit): bigint =>
  inMonths ? size * LONGEST_MONTH_DAYS * MICROS_PER_DAY : size;

/** For a unit that is longer than a day. The first week of the year 0 starts with the year. */
function firstDayOf(days: I32, { size, inMonths }: Unit): I32 {
  if (!inMonths) {
    const monday = days.sub(dayInWeek(days, i32(1)));
    return monday.lt(-DAYS_BEFORE_EPOCH).select(i32(-DAYS_BEFORE_EPOCH), monday);
  }
  const { year, month } = civilOf(days);
  return daysOfCivil({ year, month: month.sub(month.sub(1).remUnsigned(Number(size))), day: i32(1) });
}

export function truncatedTo(unit: string, value: Expression): Expression {
  const isDate = value.type.kind === 'date';
  if (longestMicrosOf(unitNamed(unit)) <= (isDate ? MICROS_PER_DAY : 1n)) return value;
  return strictCall('date_trunc', [textLiteral(unit), value], isDate ? DATE : datetimeType());
}

const dateTrunc: ScalarFunction = {
  name: 'date_trunc',
  doc: {
    usage: 'DATE_TRUNC(unit, datetime)',
    summary:
      "The start of the `'year'`, `'quarter'`, `'month'`, `'week'` (Monday), `'day'`, `'hour'`, `'minute'` or `'second'`. A date stays a date.",
  },
  arity: [2, 2],
  bind([unit, argument]) {
    const name = literalText(unit)?.toLowerCase();
    if (name === undefined || !UNITS.has(name)) {
      const units = [...UNITS.keys()].join(', ');
      throw new QuernError('badArguments', `The unit of DATE_TRUNC must be a constant, and one of ${units}`);
    }
    return truncatedTo(name, asTemporal(argument));
  },
  emit([, value], { constants, type }) {
    const unit = unitNamed(bufferOf(constants[0]).toString());
    if (longestMicrosOf(unit) <= MICROS_PER_DAY) {
      // Counting from the earliest datetime, which is a midnight, keeps the dividend positive.
      const micros = microsOf(value);
      return micros.sub(micros.sub(validRange(type).min).remUnsigned(unit.size));
    }
    const days = firstDayOf(daysOf(value), unit);
    return type.kind === 'date' ? days.toSignedI64() : startOfDay(days);
  },
  specializesOn: (argument) => argument === 0,
  range([, known], { args: [unit], type }) {
    const longest = longestMicrosOf(unitNamed(unitOf(unit))) / (type.kind === 'date' ? MICROS_PER_DAY : 1n);
    return Bounds.of(type, known)
      .subtract(new Bounds(0n, longest - 1n))
      .clamp(Bounds.of(type));
  },
};

const lastDay: ScalarFunction = {
  name: 'last_day',
  doc: { usage: 'LAST_DAY(date)', summary: 'The last day of the month.' },
  arity: [1, 1],
  bind: ([value]) => strictCall('last_day', [asTemporal(value)], DATE),
  emit: ([value]) => lastDayOfMonth(civilOf(daysOf(value))).toSignedI64(),
  range: ([known], { args: [{ type }] }) =>
    Bounds.of(DATE, dayNumberRange(Bounds.of(type, known), type))
      .add(new Bounds(0n, LONGEST_MONTH_DAYS - 1n))
      .clamp(Bounds.of(DATE)),
};

export const truncationFunctions: readonly ScalarFunction[] = [dateTrunc, lastDay];
