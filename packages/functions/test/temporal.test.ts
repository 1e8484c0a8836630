import {
  BIGINT,
  DATE,
  datetimeType,
  decimalType,
  type Expression,
  formatValue,
  INT,
  literal,
  TEXT,
  timeType,
} from '@quern/core';
import { assignTo, bindCall, castTo, findScalar } from '@quern/functions';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bind, boundsOf, evaluate, integer, SESSION } from './numbers.ts';
import { type Argument, computed, run, shown, text } from './strings.ts';

const RUNS = { seed: 1, numRuns: 500 };
const PRECISE = datetimeType(6);
const anyMicros = fc.bigInt(boundsOf(PRECISE));

test('the parts of a datetime are those that JavaScript finds, and lie in their declared ranges', () => {
  const property = fc.property(anyMicros, (micros) => {
    const microsecond = ((micros % 1_000_000n) + 1_000_000n) % 1_000_000n;
    const date = new Date(Number((micros - microsecond) / 1000n));
    const parts = {
      year: date.getUTCFullYear(),
      quarter: Math.floor(date.getUTCMonth() / 3) + 1,
      month: date.getUTCMonth() + 1,
      day: date.getUTCDate(),
      dayofweek: date.getUTCDay() + 1,
      weekday: (date.getUTCDay() + 6) % 7,
      dayofyear: (date.getTime() - new Date(date).setUTCMonth(0, 1)) / 86_400_000 + 1,
      hour: date.getUTCHours(),
      minute: date.getUTCMinutes(),
      second: date.getUTCSeconds(),
      microsecond,
      date: Math.floor(date.getTime() / 86_400_000),
    };
    for (const [name, expected] of Object.entries(parts)) {
      const call = bind(name, literal(micros, PRECISE));
      expect(evaluate(call), name).toBe(BigInt(expected));
      const range = call.kind === 'call' && findScalar(name)?.range?.([{ min: micros, max: micros }], call);
      expect(range && range.min <= expected && expected <= range.max, name).toBe(true);
    }
  });
  fc.assert(property, RUNS);
});

test('a datetime is printed, and read back', () => {
  const property = fc.property(anyMicros, (micros) => {
    const printed = formatValue(micros, PRECISE);
    expect(shown(castTo(literal(micros, PRECISE), TEXT))).toBe(printed);
    expect(shown(assignTo(text(printed), DATE))).toBe(printed.slice(0, 10));
    for (const spelling of [printed, printed.replaceAll('-', '/'), printed.replace(/[- :]/g, '')])
      expect(evaluate(assignTo(text(spelling), PRECISE))).toBe(micros);
  });
  fc.assert(property, RUNS);
});

test.each([
  ['%a %W %w %b %M %c %m %D %d %e %j %Y %y', 'Sun Sunday 0 Jan January 1 01 3rd 03 3 003 2021 21'],
  ['%H %k %h %I %l %i %S %s %f %p %r %T', '00 0 12 12 12 04 05 05 250000 AM 12:04:05 AM 00:04:05'],
  ['%U %u %V %v %X %x', '01 00 01 53 2021 2020'],
  ['%% %q é %', '% q é %'],
  ['%r'.repeat(40), '12:04:05 AM'.repeat(40)],
  ['', null],
])('DATE_FORMAT with %j, literal or computed', (format, expected) => {
  for (const given of [format, computed(format)])
    expect(run('date_format', '2021-01-03 00:04:05.25', given)).toBe(expected);
});

const decimal = (held: bigint, scale: number): Expression => literal(held, decimalType(18, scale));

test.each<[string, Argument[], string | number | null]>([
  ['extract', ['minute', '2020-01-02 03:04:05'], '4'],
  ['extract', ['day_microsecond', '2020-01-02 03:04:05.06'], '2030405060000'],
  ['extract', ['year_month', '2020-01-02'], '202001'],
  ['hour', ['10:05:03'], '10'],
  ['hour', ['100:05:03'], '100'],
  ['year', ['no date'], null],
  ['week', ['2008-12-31', 1], '53'],
  ['week', ['2000-01-01', 2], '52'],
  ['date_add', ['2020-01-31', 1, 'month'], '2020-02-29'],
  ['date_sub', ['2020-02-29 10:00:00', 1, 'year'], '2019-02-28 10:00:00'],
  ['date_add', ['2020-12-31', 25, 'hour'], '2021-01-01 01:00:00'],
  ['date_add', ['2020-01-31', decimal(15n, 1), 'second'], '2020-01-31 00:00:01.5'],
  ['date_add', ['2020-01-31', '-1 2:3', 'day_minute'], '2020-01-29 21:57:00'],
  ['date_add', ['2020-01-31', '1:2:3', 'minute_second'], null],
  ['date_add', ['9999-12-31', 1, 'day'], null],
  ['date_add', ['2020-01-31', 2 ** 32, 'month'], null],
  ['date_sub', ['2020-01-31', 2 ** 62, 'week'], null],
  ['datediff', ['2020-03-01 00:00:00', '2020-02-28 23:59:59'], '2'],
  ['to_days', ['2007-10-07'], '733321'],
  ['from_days', [730_669], '2000-07-03'],
  ['from_days', [365], null],
  ['from_unixtime', [decimal(15n, 1)], '1970-01-01 00:00:01.5'],
  ['from_unixtime', [-1], null],
  ['from_unixtime', [2 ** 62], null],
  ['unix_timestamp', ['2015-11-13 10:20:19.012'], '1447410019.012'],
  ['unix_timestamp', ['1969-12-31'], '0'],
])('%s, case %#', (name, args, expected) => {
  expect(run(name, ...args)).toBe(expected);
});

test('a datetime as a number is its digits, and is rounded as a time', () => {
  const time = castTo(text('1999-12-31 23:59:59.75'), datetimeType(2));
  expect(shown(castTo(time, decimalType(16, 2)))).toBe('19991231235959.75');
  expect(shown(castTo(time, BIGINT))).toBe('20000101000000');
  expect(shown(castTo(castTo(time, DATE), INT))).toBe('19991231');
});

test("the clock and Unix times are in the session's zone", () => {
  const session = { ...SESSION, nowMicros: 86_399_987_654n, timeZone: '+01:00' };
  const inZone = (name: string, ...args: Expression[]) => shown(bindCall(name, args, session));
  expect(inZone('now', integer(2))).toBe('1970-01-02 00:59:59.98');
  expect([inZone('curdate'), inZone('utc_date')]).toEqual(['1970-01-02', '1970-01-01']);
  expect(inZone('from_unixtime', integer(0))).toBe('1970-01-01 01:00:00');
  expect(inZone('unix_timestamp', text('1970-01-01 01:00:05'))).toBe('5');
  expect(inZone('to_session_time', literal(0n, datetimeType()))).toBe('1970-01-01 01:00:00');
  expect(inZone('from_session_time', literal(0n, datetimeType()))).toBe('1969-12-31 23:00:00');
});

test.each(['America/St_Johns', 'Australia/Lord_Howe', 'Africa/Casablanca'])(
  'times in %s are those of Intl',
  (timeZone) => {
    const format = new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'medium' });
    const property = fc.property(fc.integer({ min: 86_400, max: 2 ** 31 - 1 }), (seconds) => {
      const universal = literal(BigInt(seconds) * 1_000_000n, datetimeType());
      const local = format.format(seconds * 1000);
      for (const zone of [timeZone, computed(timeZone)]) {
        expect(run('convert_tz', universal, 'UTC', zone)).toBe(local);
        expect(run('convert_tz', local, zone, zone)).toBe(local);
      }
    });
    fc.assert(property, { ...RUNS, numRuns: 100 });
  },
);

test('a TIME is printed, and read back from its text and its digits', () => {
  const type = timeType(6);
  const property = fc.property(fc.oneof(fc.bigInt(boundsOf(type)), fc.bigInt(0n, 86_400_000_000n)), (micros) => {
    const time = literal(micros, type);
    expect(shown(castTo(time, TEXT))).toBe(formatValue(micros, type));
    for (const form of [TEXT, decimalType(13, 6)]) expect(evaluate(assignTo(castTo(time, form), type))).toBe(micros);
  });
  fc.assert(property, RUNS);
});
