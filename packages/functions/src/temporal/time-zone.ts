// The rules of time zones. Those of named zones come from Intl.
import { QuernError } from '@quern/core';
import { MICROS_PER_SECOND } from './calendar.ts';

/** A stretch of time in which a zone's offset from UTC changes at most once. All are in microseconds. */
export interface Stretch {
  /** In UTC. */
  readonly change: bigint;
  readonly before: bigint;
  readonly after: bigint;
}

export interface TimeZone {
  /** As `time_zone` shows it. */
  readonly name: string;
  /** In microseconds. Absent for a zone whose offset changes. */
  readonly fixedOffset?: bigint;
  /** Holds for every local or universal time in the same block as this one. */
  stretchAround(micros: bigint): Stretch;
}

/**
 * Time is cut into blocks of 2^37 microseconds, about 38 hours. With a margin on each side for local times, that is
 * still shorter than the week between the closest changes that any zone has made since 1970.
 */
export const BLOCK_BITS = 37n;
/** No zone is further from UTC. */
export const MAX_OFFSET_MICROS = 16n * 3600n * MICROS_PER_SECOND;
const MAX_KEPT_BLOCKS = 32_768;

/** MySQL's range of offsets: -13:59 to +14:00. */
const OFFSET_MINUTES = { min: -839, max: 840 };

function fixedZone(name: string, minutes: number): TimeZone {
  const offset = BigInt(minutes * 60) * MICROS_PER_SECOND;
  return { name, fixedOffset: offset, stretchAround: () => ({ change: 0n, before: offset, after: offset }) };
}

function offsetZone(text: string): TimeZone | undefined {
  const [, sign, hours, rest] = /^([+-])0*(\d\d?):([0-5]?\d)$/.exec(text) ?? [];
  const minutes = (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(rest));
  const isValid = minutes >= OFFSET_MINUTES.min && minutes <= OFFSET_MINUTES.max;
  return isValid ? fixedZone(`${sign}${hours.padStart(2, '0')}:${rest.padStart(2, '0')}`, minutes) : undefined;
}

function offsetAt(format: Intl.DateTimeFormat, seconds: bigint): bigint {
  const text = format.format(Number(seconds) * 1000);
  const [, sign, hours = 0, minutes = 0, rest = 0] = /GMT([+-])(\d+):(\d+)(?::(\d+))?/.exec(text) ?? [];
  const size = BigInt((Number(hours) * 60 + Number(minutes)) * 60 + Number(rest)) * MICROS_PER_SECOND;
  return sign === '-' ? -size : size;
}

/** Intl tells only the offset at an instant, so a change is found by halving. */
function findStretch(format: Intl.DateTimeFormat, block: bigint): Stretch {
  let early = ((block << BLOCK_BITS) - MAX_OFFSET_MICROS) / MICROS_PER_SECOND;
  let late = (((block + 1n) << BLOCK_BITS) + MAX_OFFSET_MICROS) / MICROS_PER_SECOND;
  const [before, after] = [offsetAt(format, early), offsetAt(format, late)];
  while (before !== after && late - early > 1n) {
    const middle = (early + late) / 2n;
    if (offsetAt(format, middle) === before) early = middle;
    else late = middle;
  }
  return { change: late * MICROS_PER_SECOND, before, after };
}

/** Intl takes these old abbreviations, which the tz database lacks, in ways that surprise: BST is Bangladesh. */
const ABBREVIATION = /^(?!CET|EET|EST|GMT|HST|MET|MST|PRC|ROC|ROK|UCT|WET)[a-z]{3}$/i;

function namedZone(text: string): TimeZone | undefined {
  if (!/^[a-z][\w/+-]{1,63}$/i.test(text) || ABBREVIATION.test(text)) return undefined;
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat('en-US', { timeZone: text, timeZoneName: 'longOffset' });
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
  const stretches = new Map<bigint, Stretch>();
  const { timeZone } = format.resolvedOptions();
  return {
    // Intl may resolve a name to an older one for the same zone.
    name: timeZone.toLowerCase() === text.toLowerCase() ? timeZone : text,
    stretchAround(micros) {
      const block = micros >> BLOCK_BITS;
      const stretch = stretches.get(block) ?? findStretch(format, block);
      if (stretches.size === MAX_KEPT_BLOCKS) stretches.clear();
      stretches.set(block, stretch);
      return stretch;
    },
  };
}

const MAX_KEPT_ZONES = 2048;
const MAX_NAME_LENGTH = 64;
const zones = new Map<string, TimeZone | undefined>();

/** The server's own zone is UTC. */
export function findTimeZone(text: string): TimeZone | undefined {
  if (text.length > MAX_NAME_LENGTH) return undefined;
  if (!zones.has(text)) {
    if (zones.size === MAX_KEPT_ZONES) zones.clear();
    const isUniversal = /^(UTC|SYSTEM)$/i.test(text);
    zones.set(text, isUniversal ? fixedZone(text.toUpperCase(), 0) : (offsetZone(text) ?? namedZone(text)));
  }
  return zones.get(text);
}

export function timeZoneNamed(text: string): TimeZone {
  const zone = findTimeZone(text);
  if (zone) return zone;
  const advice = "Give a name such as 'Europe/Paris' or an offset such as '+02:00'";
  throw new QuernError(
    'unknownTimeZone',
    `Unknown or incorrect time zone: '${text.slice(0, MAX_NAME_LENGTH)}'. ${advice}`,
  );
}

/** Gives the spelling that `time_zone` shows. */
export const checkTimeZone = (text: string): string => timeZoneNamed(text).name;

export function toLocalMicros(universal: bigint, zone: string): bigint {
  const { change, before, after } = timeZoneNamed(zone).stretchAround(universal);
  return universal + (universal < change ? before : after);
}
