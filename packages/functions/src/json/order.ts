// Keys whose bytes compare as MySQL compares JSON values. No key is the start of another.
import { type Json, JsonNumber, sortedMembers } from '@quern/core';

/** In the order of the types. `end` closes an array or an object, so that a shorter one sorts first. */
const TAGS = {
  end: '\x00',
  null: '\x01',
  negative: '\x02',
  zero: '\x03',
  positive: '\x04',
  string: '\x05',
  object: '\x06',
  array: '\x07',
  false: '\x08',
  true: '\x09',
};

const EXPONENT_BIAS = 5000;

/** The place of the first digit, then the digits. For a negative number each is taken from 9, which turns the order. */
function numberKey({ text }: JsonNumber): string {
  const [mantissa, exponent = '0'] = text.replace(/^-/, '').split('e');
  const [whole, fraction = ''] = mantissa.split('.');
  const digits = (whole + fraction).replace(/^0+/, '');
  if (digits === '') return TAGS.zero;
  const size = `${EXPONENT_BIAS + Number(exponent) + digits.length - fraction.length}${digits.replace(/0+$/, '')}`;
  if (!text.startsWith('-')) return `${TAGS.positive}${size}\x00`;
  return `${TAGS.negative}${size.replace(/\d/g, (digit) => String(9 - Number(digit)))}\xff`;
}

const stringKey = (text: string): string => `${TAGS.string}${text.replaceAll('\x00', '\x00\x01')}\x00\x00`;

/** It has one character for each byte. MySQL leaves the order of unequal objects open. */
export function keyOf(value: Json): string {
  if (typeof value === 'string') return stringKey(value);
  if (value instanceof JsonNumber) return numberKey(value);
  if (Array.isArray(value)) return TAGS.array + value.map(keyOf).join('') + TAGS.end;
  if (!(value instanceof Map)) return TAGS[`${value}`];
  return (
    TAGS.object +
    sortedMembers(value)
      .map(([key, member]) => stringKey(key) + keyOf(member))
      .join('') +
    TAGS.end
  );
}
