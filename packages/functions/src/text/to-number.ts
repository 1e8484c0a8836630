// Text to numbers. A load does this for every field, so plain spellings are read in generated code, and only the
// rest, errors included, in JavaScript.
import { DOUBLE, physicalOf, type SqlType, WORDS, writeWords } from '@quern/core';
import {
  choose,
  type F64,
  type I32,
  type I64,
  i32,
  i64,
  loop,
  returnValue,
  routine,
  StaticMemory,
  variable,
  when,
  whileLoop,
} from '@quern/wasm';
import { callEvaluator } from '../evaluator.ts';
import { Bounds, powerOfTen } from '../numbers/bounds.ts';
import { heldAs } from '../numbers/exact.ts';
import { emitNumericCast, floatPowerOfTen, MAX_EXACT_EXPONENT } from '../numbers/numeric-cast.ts';
import { floatOf, intOf, type Scalar, type SqlValue, textOf, widen } from '../sql-value.ts';
import { Wide } from '../wide.ts';
import { bufferOf } from './arguments.ts';
import { readDouble, readExact } from './read-number.ts';

const [PLUS, MINUS, POINT, ZERO] = Buffer.from('+-.0');
const EVERY_BYTE = 0x0101010101010101n;
const MAX_WORD = 2n ** 64n - 1n;
/** In place of the count of digits after the point. It is more than any type has. */
export const NOT_PLAIN = 1 << 30;

/** The number that eight digits spell, whose values are in the bytes of a word. Each step joins pairs of lanes. */
export function joinDigits(digits: I64): I64 {
  const join = (lanes: I64, bits: number, mask: bigint): I64 =>
    lanes
      .mul(10 ** (bits / 8))
      .add(lanes.shrUnsigned(bits))
      .and(mask);
  return join(join(join(digits, 8, 0x00ff00ff00ff00ffn), 16, 0x0000ffff0000ffffn), 32, 0xffffffffn);
}

/** Reads `[sign]digits[.digits]`, and gives all its digits as one unsigned word, and how many follow the point. */
const scan = routine(['i64', 'i32'], ['i64', 'i32'], (address, length) => {
  const giveUpIf = (condition: I32): void => when(condition, () => returnValue(i64(0), i32(NOT_PLAIN)));
  const end = address.at(length);
  const first = address.loadI32(1);
  const start = address.at(first.eq(MINUS).or(first.eq(PLUS)));
  giveUpIf(start.ge(end));
  const [cursor, magnitude, afterPoint] = [variable(start), variable(i64(0)), variable(end)];
  whileLoop(
    () => cursor.get().add(8).le(end),
    ({ exit }) => {
      const digits = cursor
        .get()
        .loadI64()
        .xor(BigInt(ZERO) * EVERY_BYTE);
      const aboveNine = digits
        .add((0x7fn - 9n) * EVERY_BYTE)
        .or(digits)
        .and(0x80n * EVERY_BYTE);
      exit.jumpIf(aboveNine.ne(0).or(magnitude.get().geUnsigned(MAX_WORD / powerOfTen(8))));
      magnitude.update((higher) => higher.mul(powerOfTen(8)).add(joinDigits(digits)));
      cursor.update((position) => position.add(8));
    },
  );
  loop(({ exit, next }) => {
    const position = cursor.get();
    exit.jumpIf(position.ge(end));
    const digit = position.loadI32(1).sub(ZERO);
    cursor.set(position.add(1));
    when(digit.gtUnsigned(9), () => {
      giveUpIf(
        digit
          .ne(POINT - ZERO)
          .or(afterPoint.get().ne(end))
          .or(cursor.get().eq(end)),
      );
      afterPoint.set(cursor.get());
      next.jump();
    });
    giveUpIf(magnitude.get().geUnsigned(MAX_WORD / 10n));
    magnitude.update((higher) => higher.mul(10).add(digit.toI64()));
  });
  return [magnitude.get(), end.sub(afterPoint.get()).toI32()];
});

export function scanPlain(value: SqlValue): { magnitude: I64; fractionDigits: I32; isNegative: I32 } {
  const { address, length } = textOf(value);
  const [magnitude, fractionDigits] = scan(address, length);
  return { magnitude, fractionDigits, isNegative: address.loadI32(1).eq(MINUS) };
}

const exactOnHost = (value: SqlValue, to: SqlType, strict: boolean): SqlValue =>
  callEvaluator(([bytes]) => readExact(bufferOf(bytes), to, strict), [value], to);

function toInteger(value: SqlValue, to: SqlType, strict: boolean): I64 {
  const { magnitude, fractionDigits, isNegative } = scanPlain(value);
  const { min, max } = Bounds.of(to);
  const fits = magnitude.leUnsigned(isNegative.select(i64(-min), i64(max)));
  return choose(
    fits.and(fractionDigits.isZero()),
    () => isNegative.select(i64(0).sub(magnitude), magnitude),
    () => intOf(exactOnHost(value, to, strict)),
  );
}

/** For each count of digits after the point: the greatest magnitude that fits, and the factor that scales it. */
function scalingTable(to: SqlType, scale: number, words: number): I64 {
  const table = new BigInt64Array((scale + 1) * (words + 1));
  for (let digits = 0; digits <= scale; digits++) {
    const factor = powerOfTen(scale - digits);
    const most = Bounds.of(to).max / factor;
    table[digits * (words + 1)] = most < MAX_WORD ? most : MAX_WORD;
    writeWords(table, digits * (words + 1) + 1, words, factor);
  }
  return new StaticMemory(table).address();
}

function toDecimal(value: SqlValue, to: SqlType, scale: number, strict: boolean): Scalar {
  const physical = physicalOf(to);
  const words = physical === 'int128' || physical === 'int256' ? WORDS[physical] : 1;
  const { magnitude, fractionDigits, isNegative } = scanPlain(value);
  const needsNoRounding = fractionDigits.le(scale);
  const entry = scalingTable(to, scale, words).at(needsNoRounding.select(fractionDigits, i32(0)), 8 * (words + 1));
  const scaled = (): Wide => {
    const factor = new Wide(Array.from({ length: words }, (_, word) => entry.loadI64(8, 8 * (word + 1))));
    return Wide.of(magnitude, true).resize(words).multiply(factor).negateIf(isNegative);
  };
  const fits = needsNoRounding.and(magnitude.leUnsigned(entry.loadI64()));
  return heldAs(
    Wide.choose(fits, words, scaled, () => widen(exactOnHost(value, to, strict), words)),
    to,
  );
}

/** The powers of ten that a double holds exactly. */
const EXACT_POWERS = Float64Array.from({ length: MAX_EXACT_EXPONENT + 1 }, (_, exponent) => floatPowerOfTen(exponent));

/** One division rounds correctly where both its operands are exact. */
function toDouble(value: SqlValue, to: SqlType, strict: boolean): F64 {
  const { magnitude, fractionDigits, isNegative } = scanPlain(value);
  const divided = (): F64 => {
    const quotient = magnitude.toF64().div(new StaticMemory(EXACT_POWERS).address().at(fractionDigits, 8).loadF64());
    return isNegative.select(quotient.negate(), quotient);
  };
  return choose(magnitude.leUnsigned(2n ** 53n).and(fractionDigits.lt(EXACT_POWERS.length)), divided, () =>
    floatOf(callEvaluator(([bytes]) => readDouble(bufferOf(bytes), to, strict), [value], DOUBLE)),
  );
}

export function textToNumber(value: SqlValue, to: SqlType, strict: boolean): Scalar {
  if (to.kind === 'float') return emitNumericCast({ type: DOUBLE, scalar: toDouble(value, to, strict) }, to, strict);
  return to.kind === 'decimal' ? toDecimal(value, to, to.scale, strict) : toInteger(value, to, strict);
}
