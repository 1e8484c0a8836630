import { isUnsigned64, type SqlType } from '@quern/core';
import { F64, type I64, SIGN_BIT } from '@quern/wasm';
import { canonicalFloatBits } from './sql-value.ts';
import { Wide } from './wide.ts';

/** A number as words, the most significant first, that order as it does when they are read without a sign. */
export function orderedWords(scalar: I64 | F64 | Wide, type: SqlType): I64[] {
  if (scalar instanceof Wide)
    return scalar.words.toReversed().map((word, at) => (at === 0 ? word.xor(SIGN_BIT) : word));
  if (!(scalar instanceof F64)) return [isUnsigned64(type) ? scalar : scalar.xor(SIGN_BIT)];
  const bits = canonicalFloatBits(scalar);
  return [bits.xor(bits.shr(63).or(SIGN_BIT))];
}
