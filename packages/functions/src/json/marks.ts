// What all the generated code for JSON text shares.
import {
  type I32,
  type I64,
  i32,
  i64,
  reserveIn,
  returnValue,
  StaticMemory,
  type V128,
  variable,
  when,
  whileLoop,
} from '@quern/wasm';
import { allocateString, stringArena, Text } from '../sql-value.ts';
import { repeated } from '../text/characters.ts';
import { chooseText } from '../text/results.ts';

export const [QUOTE, BACKSLASH, COMMA, COLON, SPACE, MINUS, POINT, ZERO] = Buffer.from('"\\,: -.0');
export const [OPEN_BRACKET, OPEN_BRACE, CLOSE_BRACE] = Buffer.from('[{}');
/** Setting this bit makes a bracket a brace, and a letter small. */
export const CASE_BIT = 0x20;
/** A comma or a colon, and its space. */
export const SEPARATOR_BYTES = 2;
export const LANES = 16;

export const opensContainer = (byte: I32): I32 => byte.or(CASE_BIT).eq(OPEN_BRACE);
export const closesContainer = (byte: I32): I32 => byte.or(CASE_BIT).eq(CLOSE_BRACE);
export const isDigit = (byte: I32): I32 => byte.sub(ZERO).leUnsigned(9);
export const startsNumber = (byte: I32): I32 => isDigit(byte).or(byte.eq(MINUS));
export const isExponentMark = (byte: I32): I32 => byte.or(CASE_BIT).eq('e'.charCodeAt(0));

/** It is 0 where there is no value. */
export const firstByteOf = (json: Text): I32 => json.length.isZero().select(i32(0), json.address.loadI32(1));

/** Moves by `step` for as long as the address passes the test. */
export function skipWhile(start: I64, test: (address: I64) => I32, step = 1): I64 {
  const cursor = variable(start);
  whileLoop(
    () => test(cursor.get()),
    () => cursor.update((address) => address.add(step)),
  );
  return cursor.get();
}

/** The address after the digits that start here. */
export const digitsBefore = (start: I64, end: I64): I64 =>
  skipWhile(start, (address) => address.lt(end).and(isDigit(address.loadI32(1))));

/** Of a number's text. */
export const isInteger = (number: Text): I32 => digitsBefore(number.address.add(1), endOf(number)).eq(endOf(number));

/** Where the digits end without the zeros that come last. */
export const withoutLastZeros = (start: I64, end: I64): I64 =>
  skipWhile(end, (kept) => kept.gt(start).and(kept.sub(1).loadI32(1).eq(ZERO)), -1);

/** How many of sixteen bytes come before one that a string must escape. It is 16 where none does. */
export const plainBytesIn = (bytes: V128): I32 =>
  bytes
    .eq(1, repeated(QUOTE))
    .or(bytes.eq(1, repeated(BACKSLASH)))
    .or(bytes.leUnsigned(1, repeated(SPACE - 1)))
    .bitmask(1)
    .or(1 << LANES)
    .trailingZeros();

export const constantText = (bytes: Uint8Array): Text => new Text(new StaticMemory(bytes).address(), i32(bytes.length));

export const endOf = (text: Text): I64 => text.address.at(text.length);

/** Room for a result whose length is known only when it is written. Nothing else is allocated until `keepUpTo`. */
export const reserveText = (bytes: I32): I64 => reserveIn(stringArena.get(), bytes.toI64());

export function keepUpTo(start: I64, end: I64): Text {
  const length = end.sub(start).toI32();
  return new Text(allocateString(length), length);
}

/** Ends a routine that gives two addresses with zeros, to leave the work to the host. */
export const giveUpIf = (condition: I32): void => when(condition, () => returnValue(i64(0), i64(0)));

export const unlessEmpty = (text: Text, otherwise: () => Text): Text =>
  chooseText(text.length.isZero(), otherwise, () => text);
