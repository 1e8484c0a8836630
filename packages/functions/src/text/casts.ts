// Conversions to and from strings.
import { isUtf8 } from 'node:buffer';
import {
  formatValue,
  isUnsigned64,
  QuernError,
  type SqlType,
  type StringType,
  TEXT,
  typeName,
  type Value,
} from '@quern/core';
import { choose, forRange, type I32, i32, i64, loop, routine, variable, when, whileLoop } from '@quern/wasm';
import { callEvaluator } from '../evaluator.ts';
import { isTemporal } from '../numbers/numeric-types.ts';
import { allocateString, intOf, type Scalar, type SqlValue, Text, textOf } from '../sql-value.ts';
import { MAX_FRACTION_DIGITS } from '../temporal/calendar.ts';
import { toTemporal } from '../temporal/casts.ts';
import { formatAs } from '../temporal/format.ts';
import { printTime } from '../temporal/time-casts.ts';
import { bufferOf } from './arguments.ts';
import { bytesOfFirst } from './characters.ts';
import { allocateResult, append, quotedValue, raiseAbout, textBetween } from './results.ts';
import { textToNumber } from './to-number.ts';
import { isValidUtf8 } from './utf8.ts';

const [SPACE, MINUS, ZERO] = Buffer.from(' -0');
const MAX_INTEGER_BYTES = 20;

/** Writes from the last digit backward, so the text ends where its room does. */
const printInteger = routine(['i64', 'i32'], ['i64', 'i64'], (value, isNegative) => {
  const end = allocateString(i32(MAX_INTEGER_BYTES)).add(MAX_INTEGER_BYTES);
  const [start, rest] = [variable(end), variable(isNegative.select(i64(0).sub(value), value))];
  const prepend = (byte: I32): void => {
    start.update((address) => address.sub(1));
    start.get().store(1, byte);
  };
  loop(({ exit }) => {
    const higher = rest.get().divUnsigned(10);
    prepend(rest.get().sub(higher.mul(10)).toI32().add(ZERO));
    rest.set(higher);
    exit.jumpIf(higher.isZero());
  });
  when(isNegative, () => prepend(i32(MINUS)));
  return [start.get(), end];
});

function printedOnHost(value: SqlValue): Text {
  const print = ([held]: readonly Value[]) =>
    Buffer.from(formatValue(typeof held === 'bigint' ? held : Number(held), value.type));
  return textOf(callEvaluator(print, [value], TEXT));
}

function printed(value: SqlValue): Text {
  const { type } = value;
  switch (type.kind) {
    case 'string':
      return textOf(value);
    case 'integer':
      if (type.year) return printedOnHost(value);
      return textBetween(...printInteger(intOf(value), isUnsigned64(type) ? i32(0) : intOf(value).lt(0)));
    case 'date':
      return formatAs(value, Buffer.from('%Y-%m-%d'));
    case 'datetime': {
      if (type.fractionDigits === 0) return formatAs(value, Buffer.from('%Y-%m-%d %T'));
      const { address, length } = formatAs(value, Buffer.from('%Y-%m-%d %T.%f'));
      return new Text(address, length.sub(MAX_FRACTION_DIGITS - type.fractionDigits));
    }
    case 'time':
      return printTime(value);
    default:
      return printedOnHost(value);
  }
}

const SHOWN_INVALID_BYTES = 6;
const CHARACTER_SIZES = [1, 2, 3, 4];

/** Shows the bytes from the first that is wrong, as MySQL does. */
export function invalidText(bytes: Buffer): QuernError {
  let valid = 0;
  const nextSize = () =>
    CHARACTER_SIZES.find((size) => bytes[valid] < 0x80 || isUtf8(bytes.subarray(valid, valid + size)));
  for (let size = nextSize(); size && valid < bytes.length; size = nextSize()) valid += size;
  const shown = bytes
    .toString('latin1', valid, valid + SHOWN_INVALID_BYTES)
    .replace(/[^ -~]/g, (byte) => `\\x${Buffer.from(byte, 'latin1').toString('hex').toUpperCase()}`);
  const more = bytes.length > valid + SHOWN_INVALID_BYTES ? '...' : '';
  return new QuernError('badColumnValue', `Incorrect string value: '${shown}${more}'`);
}

function lengthWithoutTrailingSpaces(text: Text): I32 {
  const length = variable(text.length);
  whileLoop(
    () => length.get().gt(0),
    ({ exit }) => {
      const last = length.get().sub(1);
      exit.jumpIf(text.address.at(last).loadI32(1).ne(SPACE));
      length.set(last);
    },
  );
  return length.get();
}

/** The bytes that the type has room for. An assignment may drop only spaces, and those only from text. */
function fittingLength(text: Text, to: StringType, strict: boolean): I32 {
  const cut = (): I32 => {
    const kept = bytesOfFirst(text, i64(to.maxLength), to.binary || to.form === 'large');
    const tooLong = (bytes: Value) =>
      new QuernError('dataTooLong', `Data too long for ${typeName(to)}: ${quotedValue(bytes, TEXT)}`);
    if (strict)
      when(kept.lt(to.binary ? text.length : lengthWithoutTrailingSpaces(text)), () =>
        raiseAbout({ type: to, scalar: text }, tooLong),
      );
    return kept;
  };
  return choose(text.length.gtUnsigned(to.maxLength), cut, () => text.length);
}

function padWithZeros(text: Text, length: number): Text {
  const padded = allocateResult('cast', i64(length));
  forRange(append(padded.address, text), padded.address.add(length), (address) => address.store(1, i32(0)));
  return padded;
}

/** MySQL pads a CHAR with spaces and removes them when it is read, so here they are removed when it is stored. */
function fitted(text: Text, to: StringType, strict: boolean): Text {
  const kept = new Text(text.address, fittingLength(text, to, strict));
  if (to.form !== 'fixed') return kept;
  if (to.binary) return padWithZeros(kept, to.maxLength);
  return strict ? new Text(kept.address, lengthWithoutTrailingSpaces(kept)) : kept;
}

/** From or to a string. The value is not NULL. */
export function emitTextCast(value: SqlValue, to: SqlType, strict: boolean): Scalar | SqlValue {
  if (to.kind !== 'string') return isTemporal(to) ? toTemporal(value, to, strict) : textToNumber(value, to, strict);
  const text = printed(value);
  if (value.type.kind !== 'string' || !value.type.binary || to.binary) return fitted(text, to, strict);
  const isInvalid = isValidUtf8(text).not();
  if (!strict) return { type: to, scalar: fitted(text, to, strict), isNull: isInvalid };
  when(isInvalid, () => raiseAbout(value, (bytes) => invalidText(bufferOf(bytes))));
  return fitted(text, to, strict);
}
