// Hexadecimal digits in generated code, sixteen at a time.
import { type I64, i32, V128 } from '@quern/wasm';
import { LANE_NUMBERS, repeated } from './characters.ts';

const ALPHABETS = { lower: Buffer.from('0123456789abcdef'), upper: Buffer.from('0123456789ABCDEF') };

/** The first digit of each byte, and the second. */
export function hexDigitsOf(bytes: V128, letters: 'lower' | 'upper'): [V128, V128] {
  const table = V128.ofBytes(ALPHABETS[letters]);
  return [table.lookUp(bytes.shrUnsigned(1, i32(4))), table.lookUp(bytes.and(repeated(0x0f)))];
}

/** The digits of a word's bytes, taken in the order of memory or from the highest. */
export function hexOfWord(word: I64, letters: 'lower' | 'upper', first: 'lowest' | 'highest'): V128 {
  const [high, low] = hexDigitsOf(V128.splat(8, word), letters);
  const byteAt = (lane: number): number => (first === 'lowest' ? lane >> 1 : 7 - (lane >> 1));
  return high.shuffle(
    low,
    LANE_NUMBERS.map((lane) => byteAt(lane) + 16 * (lane & 1)),
  );
}

const NOT_A_DIGIT = 0xff;

/** For each byte, its value as a digit of any base up to 36. */
export const DIGIT_VALUES = Uint8Array.from({ length: 256 }, (_, byte) => {
  const value = Number.parseInt(String.fromCharCode(byte), 36);
  return Number.isNaN(value) ? NOT_A_DIGIT : value;
});
