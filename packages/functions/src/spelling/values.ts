// Reads the fields that generated code leaves over: all but the plain spellings.
import { QuernError, type Spelling, type SqlType, TEXT, type Value } from '@quern/core';
import { readTime, readValue } from '../temporal/reading.ts';
import { toLocalMicros } from '../temporal/time-zone.ts';
import { readDouble, readExact } from '../text/read-number.ts';
import { quotedValue } from '../text/results.ts';
import { spelledClock, spelledDate, wallMicros } from './dates.ts';
import { isMissingValue, nonFiniteNumber, plainNumber, spelledNumber, spelledTruth } from './numbers.ts';

/** Nothing longer is a number or a date in one of these spellings, so patterns need not look at it. */
export const MAX_SPELLED_BYTES = 400;

const quoted = (field: Buffer, { origin }: Spelling): string =>
  quotedValue(field, TEXT) + (origin ? ` in ${origin}` : '');

function plainNumberIn(field: Buffer, text: string, spelling: Spelling): string | undefined {
  const { decimalSeparator, pointMayGroup } = spelling;
  const read = (separator: '.' | ','): string | undefined => {
    const number = spelledNumber(text, separator);
    return number && plainNumber(number);
  };
  if (decimalSeparator) return read(decimalSeparator);
  const [withPoint, withComma] = [read('.'), read(',')];
  const isEvident = !text.includes(',') && withPoint !== undefined && !(pointMayGroup && withComma !== undefined);
  if (isEvident || withPoint === withComma) return withPoint;
  const advice = "add the option decimal_separator = '.' or ','";
  const problem = "the file doesn't settle whether a point or a comma marks its fractions";
  throw new QuernError('ambiguousValue', `Ambiguous number ${quoted(field, spelling)} (${problem}: ${advice})`);
}

/** For an integer, a decimal or a DOUBLE. */
export function numberIn(field: Buffer, type: SqlType, spelling: Spelling): Value {
  const read = (plain: Buffer): Value => (type.kind === 'float' ? readDouble : readExact)(plain, type, true);
  if (field.length > MAX_SPELLED_BYTES) return read(field);
  const text = field.toString().trim();
  if (isMissingValue(text)) return null;
  const plain = plainNumberIn(field, text, spelling);
  if (plain !== undefined) return read(Buffer.from(plain));
  const word =
    type.kind === 'float' ? nonFiniteNumber(text) : spelledTruth(text, type.kind === 'integer' && !!type.boolean);
  if (word !== undefined) return typeof word === 'bigint' ? read(Buffer.from(String(word))) : word;
  const kind = type.kind === 'float' ? 'double' : type.kind;
  throw new QuernError('badColumnValue', `Incorrect ${kind} value: ${quoted(field, spelling)}`);
}

const badTemporal = (kind: string, field: Buffer, spelling: Spelling): QuernError =>
  new QuernError('badTemporalValue', `Incorrect ${kind} value: ${quoted(field, spelling)}`);

interface Moment {
  readonly wallMicros: bigint;
  readonly offsetMicros?: bigint;
}

/** The rest of MySQL's spellings are taken only with a year of four digits, since 45355 and 240304 may be anything. */
const STARTS_WITH_YEAR = /^(\d{4}\D|\d{8}(T\d{6})?$|\d{14}$)(?!.*[-+]\d\d:\d\d$)/;

function momentIn(field: Buffer, kind: string, spelling: Spelling): Moment | null {
  if (field.length > MAX_SPELLED_BYTES) throw badTemporal(kind, field, spelling);
  const text = field.toString().trim();
  if (isMissingValue(text)) return null;
  const date = spelledDate(text);
  if (!date) {
    const reading = STARTS_WITH_YEAR.test(text) ? readValue(field, TEXT) : undefined;
    if (reading?.complete) return { wallMicros: reading.micros };
    throw badTemporal(kind, field, spelling);
  }
  const { days, clock } = date;
  const readsAlike = days.dmy === days.mdy && (days.ymd ?? days.dmy) === days.dmy;
  const day = spelling.dateOrder ? days[spelling.dateOrder] : (date.evidentDay ?? (readsAlike ? days.dmy : undefined));
  if (day !== undefined) return { wallMicros: wallMicros(day, clock), offsetMicros: clock?.offsetMicros };
  if (spelling.dateOrder) throw badTemporal(kind, field, spelling);
  const advice = "add the option date_order = 'dmy', 'mdy' or 'ymd'";
  const problem = "the file doesn't settle the order of day, month and year";
  throw new QuernError('ambiguousValue', `Ambiguous date ${quoted(field, spelling)} (${problem}: ${advice})`);
}

/** A time with an offset is moved to the zone, as MySQL does. A date stays the one that is written. */
export function datetimeIn(field: Buffer, kind: string, spelling: Spelling, zone: string): bigint | null {
  const moment = momentIn(field, kind, spelling);
  if (!moment) return null;
  const { wallMicros, offsetMicros } = moment;
  return offsetMicros === undefined || kind === 'date' ? wallMicros : toLocalMicros(wallMicros - offsetMicros, zone);
}

/** In UTC, where the field has an offset. */
export function instantIn(field: Buffer, spelling: Spelling): bigint | null {
  const moment = momentIn(field, 'datetime', spelling);
  return moment?.offsetMicros === undefined ? null : moment.wallMicros - moment.offsetMicros;
}

export function timeIn(field: Buffer, spelling: Spelling): bigint | null {
  if (field.length > MAX_SPELLED_BYTES) throw badTemporal('time', field, spelling);
  const text = field.toString().trim();
  if (isMissingValue(text)) return null;
  const clock = spelledClock(text);
  if (clock && clock.offsetMicros === undefined) return clock.micros;
  const reading = readTime(text);
  if (reading?.complete) return reading.micros;
  throw badTemporal('time', field, spelling);
}
