// The text of `formatValue` for 64-bit values, written straight into a buffer with no BigInt or string on the way.
// A value arrives as its two signed 32-bit halves. Each function gives the position after what it wrote.
import { civilFromDays } from '@quern/core';

const [ZERO, MINUS, POINT, COLON, SPACE] = Buffer.from('0-.: ');
const WORD = 2 ** 32;
const MILLION = 1_000_000;
export const SECONDS_PER_DAY = 86_400;

/** For values below 100. */
function writePair(target: Buffer, at: number, value: number): number {
  const tens = (value * 103) >> 10;
  target[at] = ZERO + tens;
  target[at + 1] = ZERO + value - tens * 10;
  return at + 2;
}

/** Exactly `count` digits of a value below 2^31, which keeps the arithmetic in integers. */
function writePadded(target: Buffer, at: number, value: number, count: number): number {
  let rest = value | 0;
  let end = at + count;
  for (; end - at >= 2; end -= 2) {
    const hundreds = (rest / 100) | 0;
    writePair(target, end - 2, rest - hundreds * 100);
    rest = hundreds;
  }
  if (end > at) target[at] = ZERO + rest;
  return at + count;
}

/** For values below 2^53. */
function writeWhole(target: Buffer, at: number, value: number, minDigits: number): number {
  if (value >= 1e9) {
    const billions = Math.floor(value / 1e9);
    return writePadded(target, writeWhole(target, at, billions, minDigits - 9), value - billions * 1e9, 9);
  }
  let count = 1;
  for (let limit = 10; limit <= value; limit *= 10) count++;
  return writePadded(target, at, value, Math.max(count, minDigits));
}

/** Long division by a million, rounding down, in steps that a double holds exactly. */
export function divideByMillion(high: number, low: number): { quotient: number; remainder: number } {
  const highQuotient = Math.floor(high / MILLION);
  const rest = (high - highQuotient * MILLION) * WORD + (low >>> 0);
  const lowQuotient = Math.floor(rest / MILLION);
  return { quotient: highQuotient * WORD + lowQuotient, remainder: rest - lowQuotient * MILLION };
}

export function writeUnsigned(target: Buffer, at: number, high: number, low: number, minDigits: number): number {
  if (high === 0) return writeWhole(target, at, low >>> 0, minDigits);
  const { quotient, remainder } = divideByMillion(high >>> 0, low);
  return writePadded(target, writeWhole(target, at, quotient, minDigits - 6), remainder, 6);
}

export function writeSigned(target: Buffer, at: number, high: number, low: number, minDigits: number): number {
  if (high >= 0) return writeUnsigned(target, at, high, low, minDigits);
  target[at] = MINUS;
  return writeUnsigned(target, at + 1, low === 0 ? -high | 0 : ~high, -low | 0, minDigits);
}

function insertPoint(target: Buffer, end: number, scale: number): number {
  if (scale === 0) return end;
  for (let index = end; index > end - scale; index--) target[index] = target[index - 1];
  target[end - scale] = POINT;
  return end + 1;
}

export function writeDecimal(target: Buffer, at: number, high: number, low: number, scale: number): number {
  return insertPoint(target, writeSigned(target, at, high, low, scale + 1), scale);
}

/** No two decimals with fewer digits than these have the same nearest double, or print alike as a FLOAT. */
const DISTINCT = { double: 1e15, float: 1e6 };
const LEAST_PLAIN = 1e-6;

const USUAL_SCALE = 3;

/** Tries the greatest scale alone, which spares a computed double the search through the others. */
function hasFewDigits(magnitude: number, leastUnit: number): boolean {
  let unit = leastUnit;
  while (magnitude * unit * 10 < DISTINCT.double) unit *= 10;
  return Math.floor(magnitude * unit + 0.5) / unit === magnitude;
}

/** Most floats were short decimals once. The first scale at which one reads back the same is its shortest text. */
export function writeShortFloat(target: Buffer, at: number, value: number, isSingle: boolean): number | undefined {
  const magnitude = Math.abs(value);
  if (!(magnitude >= LEAST_PLAIN)) return undefined;
  const limit = isSingle ? DISTINCT.float : DISTINCT.double;
  for (let scale = 0, unit = 1; ; scale++, unit *= 10) {
    if (scale === USUAL_SCALE && !isSingle && !hasFewDigits(magnitude, unit)) return undefined;
    const scaled = Math.floor(magnitude * unit + 0.5);
    if (scaled >= limit) return undefined;
    if ((isSingle ? Math.fround(scaled / unit) : scaled / unit) !== magnitude) continue;
    target[at] = MINUS;
    return insertPoint(target, writeWhole(target, value < 0 ? at + 1 : at, scaled, scale + 1), scale);
  }
}

function writeField(target: Buffer, at: number, separator: number, value: number): number {
  target[at] = separator;
  return writePair(target, at + 1, value | 0);
}

/** A result has few different dates, so each slot remembers the last one that fell into it. */
const DATE_SLOTS = 4096;
const slotDays = new Int32Array(DATE_SLOTS);
const slotDates = new Int32Array(DATE_SLOTS);

/** Two bytes of year, then the month and the day, lowest first: the binary protocol's form, and never 0. */
export function packedDate(days: number): number {
  const slot = days & (DATE_SLOTS - 1);
  if (slotDays[slot] !== days || slotDates[slot] === 0) {
    const { year, month, day } = civilFromDays(days);
    slotDays[slot] = days;
    slotDates[slot] = year | (month << 16) | (day << 24);
  }
  return slotDates[slot];
}

export function writeDate(target: Buffer, at: number, days: number): number {
  const date = packedDate(days);
  const afterMonth = writeField(target, writePadded(target, at, date & 0xffff, 4), MINUS, (date >> 16) & 0xff);
  return writeField(target, afterMonth, MINUS, date >> 24);
}

export function writeDatetime(target: Buffer, at: number, high: number, low: number, fractionDigits: number): number {
  const { quotient: seconds, remainder: micros } = divideByMillion(high, low);
  const days = Math.floor(seconds / SECONDS_PER_DAY);
  const time = (seconds - days * SECONDS_PER_DAY) | 0;
  let end = writeField(target, writeDate(target, at, days | 0), SPACE, time / 3600);
  end = writeField(target, end, COLON, ((time / 60) | 0) % 60);
  end = writeField(target, end, COLON, time % 60);
  if (fractionDigits === 0) return end;
  target[end] = POINT;
  return writePadded(target, end + 1, micros, 6) - (6 - fractionDigits);
}
