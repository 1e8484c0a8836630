import { canonicalFloatBits, type Scalar, type SqlValue, Text, Wide } from '@quern/functions';
import { F64, finishHash, type I64, i64, mixHash } from '@quern/wasm';

/** Words that are equal exactly where two numbers of one form are. */
export function wordsOfNumber(scalar: Exclude<Scalar, Text>): readonly I64[] {
  if (scalar instanceof F64) return [canonicalFloatBits(scalar)];
  return scalar instanceof Wide ? scalar.words : [scalar];
}

/** The same on every worker and for every encoding. Tables use its high half, and routing the bits below. */
export function hashOfKeys(values: readonly SqlValue[]): I64 {
  const words = values.flatMap(({ scalar, isNull }) => {
    const own = scalar instanceof Text ? [scalar.hash().toI64()] : wordsOfNumber(scalar);
    return isNull ? own.map((word) => isNull.select(i64(0), word)) : own;
  });
  return finishHash(words.reduce(mixHash, i64(0)));
}
