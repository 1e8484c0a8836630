// STR_TO_DATE: the type that a format gives, and the datetime that the fields of a text stand for.
import {
  DATE,
  datetimeType,
  daysFromCivil,
  type Expression,
  MICROS_PER_DAY,
  QuernError,
  type SqlType,
  TEXT,
  timeType,
} from '@quern/core';
import { literalText, nullable, strictCall } from '../binding.ts';
import { asString } from '../conversion.ts';
import type { ScalarFunction } from '../declaration.ts';
import { bufferOf } from '../text/arguments.ts';
import { quotedValue } from '../text/results.ts';
import { MAX_FRACTION_DIGITS } from './calendar.ts';
import { type Fields, FormatReader } from './format-reader.ts';
import { clockMicros, daysOfDate } from './reading.ts';

/** A day of the month is in neither, since MySQL also takes it as part of a TIME. */
const [DATE_LETTERS, CLOCK_LETTERS] = ['abcjMmUuVvWwXxYy', 'fHhIiklrSsT'];

function resultType(format: Expression): SqlType {
  const text = literalText(format);
  if (text === undefined) return datetimeType(MAX_FRACTION_DIGITS);
  const used = new Set(text.matchAll(/%./gs).map(([specifier]) => specifier[1]));
  const usesAny = (letters: string): boolean => [...letters].some((letter) => used.has(letter));
  if (!usesAny(CLOCK_LETTERS)) return DATE;
  const digits = used.has('f') ? MAX_FRACTION_DIGITS : 0;
  return usesAny(DATE_LETTERS) ? datetimeType(digits) : timeType(digits);
}

const MAX_DAY = 31;
const MAX_WEEK = 53;
/** The specifier of the year that goes with each of a week. The other weeks are in the calendar's year. */
const WEEK_YEARS: Readonly<Record<string, string | undefined>> = { V: 'X', v: 'x' };

/** From Sunday, which is 0. The epoch was a Thursday. */
const weekdayOf = (days: number): number => (((days + 4) % 7) + 7) % 7;

/** Week 1 has the year's first Sunday or, where weeks start on Monday, 4 January. */
function daysOfWeekday(year: number, week: number, weekday: number, startsOnMonday: boolean): number {
  const intoWeek = (day: number): number => (startsOnMonday ? (day + 6) % 7 : day);
  const inFirstWeek = daysFromCivil(year, 1, startsOnMonday ? 4 : 7);
  return inFirstWeek - intoWeek(weekdayOf(inFirstWeek)) + 7 * (week - 1) + intoWeek(weekday);
}

/** A week with its weekday overrides a day of the year, which overrides a month with its day. */
function daysIn({ year, month, day, dayOfYear, week, weekYear, weekday }: Fields): number | undefined {
  if (week && (week.number > MAX_WEEK || (week.number === 0 && WEEK_YEARS[week.specifier]))) return undefined;
  if (week && weekday !== undefined) {
    if (WEEK_YEARS[week.specifier] !== weekYear?.specifier) return undefined;
    return daysOfWeekday(weekYear?.number ?? year, week.number, weekday, 'uv'.includes(week.specifier));
  }
  return dayOfYear > 0 ? daysFromCivil(year, 1, dayOfYear) : daysOfDate(year, month, day);
}

/** MySQL takes the year 0 as a missing year. */
const [FIRST_DAY, LAST_DAY] = [daysFromCivil(1, 1, 1), daysFromCivil(9999, 12, 31)];

/** A TIME counts a day of the month as so many days. */
function microsIn(fields: Fields, type: SqlType): bigint | undefined {
  const { hour, minute, second, microsecond, isAfternoon } = fields;
  if (isAfternoon !== undefined && (hour < 1 || hour > 12)) return undefined;
  const fullHour = isAfternoon === undefined ? hour : (hour % 12) + (isAfternoon ? 12 : 0);
  const days = type.kind === 'time' ? (fields.day > MAX_DAY ? undefined : fields.day) : daysIn(fields);
  const clock = clockMicros([fullHour, minute, second].map(String));
  if (days === undefined || clock === undefined || days < FIRST_DAY || days > LAST_DAY) return undefined;
  return BigInt(days) * MICROS_PER_DAY + clock + BigInt(microsecond);
}

/** Where it is `strict`, text that is no date or has more after one fails. */
const declare = (name: string, strict: boolean): ScalarFunction => ({
  name,
  arity: [2, 2],
  bind(args) {
    const [text, format] = args.map(asString);
    return strictCall(name, [text, format], nullable(resultType(format)));
  },
  evaluator:
    ({ type }) =>
    ([text, format]) => {
      const reader = new FormatReader(bufferOf(text).toString('latin1'));
      const micros = reader.read(bufferOf(format).toString('latin1')) ? microsIn(reader.fields, type) : undefined;
      if (strict && (micros === undefined || reader.hasMore())) {
        const problem = `Incorrect datetime value: ${quotedValue(text, TEXT)} for function str_to_date`;
        throw new QuernError('badTemporalValue', problem);
      }
      if (micros === undefined) return null;
      return type.kind === 'date' ? micros / MICROS_PER_DAY : micros;
    },
});

export const strToDateFunctions: readonly ScalarFunction[] = [
  {
    ...declare('str_to_date', false),
    doc: {
      usage: 'STR_TO_DATE(text, format)',
      summary:
        'The inverse of DATE_FORMAT: a date, a TIME or a datetime, as the format has those parts. It is NULL if the text does not fit.',
    },
  },
  declare('strict_str_to_date', true),
];
