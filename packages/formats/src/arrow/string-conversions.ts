import { isAscii, isUtf8 } from 'node:buffer';
import { BYTES, MAX_STRING_BYTES, type StringColumn, TEXT } from '@quern/core';
import { MAX_CHUNK_BYTES } from '../limits.ts';
import { BadValue, type Conversion, type Mapping, type Values } from './values.ts';

const UUID_BYTES = 16;
const UUID_LENGTH = 36;
const MAX_OFFSET = 2 ** 31 - 1;
const MAX_INLINE_BYTES = 12;

function findRow({ offsets, bytes, nulls }: StringColumn, test: (value: Uint8Array) => boolean): number {
  return offsets.subarray(1).findIndex((end, row) => !nulls?.[row] && test(bytes.subarray(offsets[row], end)));
}

/** Strings that are valid end to end are each valid unless one begins inside a character. */
function isAllUtf8({ offsets, bytes }: StringColumn): boolean {
  const all = bytes.subarray(offsets[0]);
  if (isAscii(all)) return true;
  for (let row = 0; row < offsets.length && offsets[row] < bytes.length; row++) {
    if ((bytes[offsets[row]] & 0xc0) === 0x80) return false;
  }
  return isUtf8(all);
}

function evenOffsets(count: number, length: number): Int32Array {
  const offsets = new Int32Array(count + 1);
  for (let row = 1; row <= count; row++) offsets[row] = row * length;
  return offsets;
}

/** The rows stand for more text than a chunk may hold, so fewer should be converted at once. */
export class TooManyBytes extends Error {}

export function requireRoom(byteCount: number, rowCount: number): void {
  if (byteCount > MAX_CHUNK_BYTES && rowCount > 1) throw new TooManyBytes();
}

const tooLong = (row: number): BadValue =>
  new BadValue('dataTooLong', `String longer than ${MAX_STRING_BYTES / 2 ** 20} MiB`, row);

function checked(values: Values, strings: Pick<StringColumn, 'offsets' | 'bytes'>): StringColumn {
  const column: StringColumn = { physical: 'string', nulls: values.nulls, ...strings };
  if (column.bytes.length - column.offsets[0] <= MAX_STRING_BYTES) return column;
  const row = findRow(column, (value) => value.length > MAX_STRING_BYTES);
  if (row < 0) return column;
  throw tooLong(row);
}

export const bytes: Conversion<StringColumn> = (values) => checked(values, values.strings());

export const largeBytes: Conversion<StringColumn> = (values) => {
  const wide = values.offsets(BigInt64Array);
  const length = Number(wide[values.count] - wide[0]);
  const bytes = values.elements(Uint8Array, 2, Number(wide[0]), length);
  if (length > MAX_OFFSET) throw values.count > 1 ? new TooManyBytes() : tooLong(0);
  // Differences below 2^31 are right in the low halves alone.
  const halves = new Int32Array(wide.buffer, wide.byteOffset, 2 * wide.length);
  const offsets = new Int32Array(wide.length);
  for (let row = 1; row < offsets.length; row++) offsets[row] = halves[2 * row] - halves[0];
  return checked(values, { offsets, bytes });
};

/** A view is four words: the length, then either the bytes themselves, or a prefix, a buffer and an offset in it. */
export const viewedBytes: Conversion<StringColumn> = (values) => {
  const { count, nulls } = values;
  const [words, inline] = [values.view(Uint32Array, 4), values.view(Uint8Array, 16)];
  const offsets = new Int32Array(count + 1);
  let total = 0;
  for (let row = 0; row < count; row++) {
    if (!nulls?.[row]) total += words[4 * row];
    offsets[row + 1] = total;
  }
  requireRoom(total, count);
  if (total > MAX_STRING_BYTES) throw tooLong(0);
  const bytes = new Uint8Array(total);
  for (let row = 0; row < count; row++) {
    const [start, length] = [offsets[row], offsets[row + 1] - offsets[row]];
    if (length > MAX_INLINE_BYTES) {
      bytes.set(values.elements(Uint8Array, 2 + words[4 * row + 2], words[4 * row + 3], length), start);
    } else for (let at = 0; at < length; at++) bytes[start + at] = inline[16 * row + 4 + at];
  }
  return { physical: 'string', nulls, offsets, bytes };
};

export const textIn =
  (convert: Conversion<StringColumn>): Conversion<StringColumn> =>
  (values) => {
    const column = convert(values);
    const row = isAllUtf8(column) ? -1 : findRow(column, (value) => !isUtf8(value));
    if (row < 0) return column;
    throw new BadValue('invalidCharacters', 'Text that is not valid UTF-8', row);
  };

export const text = textIn(bytes);

export const fixedBytes = (length: number): Mapping => ({
  type: { ...BYTES, maxLength: length },
  convert: (values) => ({
    physical: 'string',
    nulls: values.nulls,
    offsets: evenOffsets(values.count, length),
    bytes: values.view(Uint8Array, length),
  }),
});

const uuidText: Conversion = (values) => {
  const digits = Buffer.from(values.view(Uint8Array, UUID_BYTES)).toString('hex');
  const bytes = Buffer.from(digits.replace(/(.{8})(.{4})(.{4})(.{4})(.{12})/g, '$1-$2-$3-$4-$5'));
  return { physical: 'string', nulls: values.nulls, offsets: evenOffsets(values.count, UUID_LENGTH), bytes };
};

export const uuid: Mapping = { type: { ...TEXT, maxLength: UUID_LENGTH }, convert: uuidText };
