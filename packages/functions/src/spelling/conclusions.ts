// From the shapes of all of a file's fields to each column's spelling, and to a type that loses none of its values.
import {
  BIGINT,
  BOOLEAN,
  DATE,
  DOUBLE,
  datetimeType,
  decimalType,
  type FileField,
  INT64_PRECISION,
  type InferredField,
  MAX_COLUMN_PRECISION,
  MAX_SCALE,
  type Spelling,
  type SqlType,
  TEXT,
  timeType,
} from '@quern/core';
import { nullable } from '../binding.ts';
import { MAX_FRACTION_DIGITS } from '../temporal/calendar.ts';
import { DATE_ORDERS } from './dates.ts';
import type { Separator } from './numbers.ts';
import { digitsOf, flagsOf, RULED_OUT, SHAPE } from './shapes.ts';

export interface SurveyedField {
  /** The result of `field_shapes`. */
  readonly shape: bigint;
  readonly raw: FileField['raw'];
  readonly spelling: Spelling;
}

export type Convention = keyof typeof RULED_OUT;

export const SEPARATORS: readonly Separator[] = ['.', ','];
const NUMBERS = SHAPE.number | SHAPE.nonFinite;
const DATES = SHAPE.date | SHAPE.dateWithClock;
const NO_VALUE = SHAPE.text | SHAPE.code;
const KINDS = NO_VALUE | NUMBERS | DATES | SHAPE.truth | SHAPE.time;

const possible = <T extends Convention>(choices: readonly T[], flags: number): T[] =>
  choices.filter((choice) => !(flags & RULED_OUT[choice]));

/** A column's own values decide. Where they leave a choice, those of the file's other columns do. */
function settled<T extends Convention>(choices: readonly T[], own: number, ofFile: number): T | undefined {
  const left = possible(choices, own);
  const agreed = left.length > 1 ? possible(left, ofFile) : left;
  return agreed.length === 1 ? agreed[0] : undefined;
}

function numberType(shape: bigint, separator: Separator): SqlType {
  const flags = flagsOf(shape);
  const { whole, scale } = digitsOf(shape, separator);
  const inexact = flags & SHAPE.beyondDouble ? TEXT : DOUBLE;
  if (!(flags & SHAPE.number) || flags & RULED_OUT[separator]) return TEXT;
  if (flags & (SHAPE.exponent | SHAPE.nonFinite)) return inexact;
  if (flags & SHAPE.bareExponent) return scale > 0 ? inexact : TEXT;
  if (whole + scale > MAX_COLUMN_PRECISION || scale > MAX_SCALE) return inexact;
  if (scale === 0 && !(flags & SHAPE.beyondBigint)) return BIGINT;
  // The widest that is held as compactly leaves room for rows that are added later.
  return decimalType(whole + scale <= INT64_PRECISION ? INT64_PRECISION : MAX_COLUMN_PRECISION, scale);
}

function typeOf({ shape, raw }: SurveyedField, { dateOrder, decimalSeparator }: Spelling): SqlType {
  const flags = flagsOf(shape);
  const holdsOnly = (kinds: number): boolean => (flags & kinds) !== 0 && (flags & KINDS & ~kinds) === 0;
  const fractionDigits = flags & SHAPE.micros ? MAX_FRACTION_DIGITS : flags & SHAPE.millis ? 3 : 0;
  if (raw === 'strings' && flags & SHAPE.missing) return TEXT;
  if (holdsOnly(SHAPE.time)) return timeType(fractionDigits);
  if (holdsOnly(DATES) && possible(dateOrder ? [dateOrder] : DATE_ORDERS, flags).length > 0) {
    return flags & SHAPE.dateWithClock ? datetimeType(fractionDigits) : DATE;
  }
  if (raw === 'strings') return TEXT;
  if (holdsOnly(SHAPE.truth)) return BOOLEAN;
  return holdsOnly(NUMBERS) ? numberType(shape, decimalSeparator ?? '.') : TEXT;
}

/** A column that stays ambiguous has its type all the same, and fails only where it is read. */
export function concludeFields(fields: readonly SurveyedField[]): InferredField[] {
  const ofFile = fields.map(({ shape }) => flagsOf(shape)).reduce((all, own) => (own & NO_VALUE ? all : all | own), 0);
  return fields.map((field) => {
    const own = flagsOf(field.shape);
    const spelling = {
      ...field.spelling,
      dateOrder: field.spelling.dateOrder ?? settled(DATE_ORDERS, own, ofFile),
      decimalSeparator: field.spelling.decimalSeparator ?? settled(SEPARATORS, own, ofFile),
    };
    return { type: nullable(typeOf(field, spelling)), spelling };
  });
}
