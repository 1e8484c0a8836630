// IPv4 addresses to and from numbers, in generated code.
import {
  forRange,
  type I32,
  type I64,
  i32,
  i64,
  returnValue,
  routine,
  StaticMemory,
  variable,
  when,
} from '@quern/wasm';
import type { Text } from '../sql-value.ts';
import { written } from '../text/results.ts';

const [DOT, ZERO] = Buffer.from('.0');
const MAX_BYTE = 255;
export const MAX_IPV4_CHARACTERS = 15;

/**
 * Gives the address, or -1, and whether it has four parts of one to three digits. INET_ATON also takes fewer, of which
 * the last is the lowest byte: 127.1 is 127.0.0.1. Dots fall at random, so nothing branches on them.
 */
export const scanIpv4 = routine(['i64', 'i32'], ['i64', 'i32'], (address, length) => {
  const [higher, part, dots, digits, isIrregular] = Array.from({ length: 5 }, () => variable(i32(0)));
  const giveUpIf = (condition: I32): void => when(condition, () => returnValue(i64(-1), i32(0)));
  const hasOddDigits = (): I32 => digits.get().sub(1).gtUnsigned(2);
  forRange(address, address.at(length), (at) => {
    const digit = at.loadI32(1).sub(ZERO);
    const isDot = digit.eq(DOT - ZERO);
    higher.update((bytes) => isDot.select(bytes.shl(8).or(part.get()), bytes));
    part.update((value) => isDot.select(i32(0), value.mul(10).add(digit)));
    dots.update((count) => count.add(isDot));
    isIrregular.update((seen) => seen.or(isDot.and(hasOddDigits())));
    digits.update((count) => isDot.select(i32(0), count.add(1)));
    giveUpIf(isDot.select(dots.get().gt(3), digit.gtUnsigned(9).or(part.get().gt(MAX_BYTE))));
  });
  giveUpIf(digits.get().isZero());
  const number = higher.get().shl(i32(4).sub(dots.get()).shl(3)).or(part.get());
  return [number.toI64(), dots.get().eq(3).and(isIrregular.get().or(hasOddDigits()).not())];
});

/** A word for each byte: its digits and a dot, and the count of those in the upper half. */
const PART_TEXTS = Buffer.alloc(8 * (MAX_BYTE + 1));
for (let byte = 0; byte <= MAX_BYTE; byte++) PART_TEXTS[8 * byte + 4] = PART_TEXTS.write(`${byte}.`, 8 * byte);

export function ipv4Text(number: I64): Text {
  const table = new StaticMemory(PART_TEXTS).address();
  const writePart = (target: I64, shift: number): I64 => {
    const entry = table.at(number.shrUnsigned(shift).and(MAX_BYTE), 8).loadI64();
    target.store(4, entry);
    return target.add(entry.shrUnsigned(32));
  };
  return written(MAX_IPV4_CHARACTERS, (target) => [24, 16, 8, 0].reduce(writePart, target).sub(1));
}
