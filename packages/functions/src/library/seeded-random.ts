// RAND with a seed, which gives the numbers that MySQL gives.
import { randomBytes } from 'node:crypto';
import { BIGINT, call, DOUBLE, type Expression, literal, type Value, withNullable } from '@quern/core';
import { asInteger } from '../conversion.ts';
import type { ScalarFunction } from '../declaration.ts';
import { integerOf } from '../text/arguments.ts';

const MODULUS = 0x3fffffff;

function sequenceFrom(seed: Value): () => number {
  const start = (factor: bigint, added: bigint): number =>
    Number(BigInt.asUintN(32, integerOf(seed) * factor + added)) % MODULUS;
  let [first, second] = [start(0x10001n, 55_555_555n), start(0x10000001n, 0n)];
  return () => {
    first = (first * 3 + second) % MODULUS;
    second = (first + second + 33) % MODULUS;
    return first / MODULUS;
  };
}

/** A constant seed starts a sequence, and any other starts a new one for each row. NULL is 0. */
export function bindSeededRandom(given: Expression): Expression {
  const integer = asInteger(given);
  const type = withNullable(integer.type, false);
  const seed = integer.type.nullable ? call('coalesce', [integer, literal(0n, type)], type) : integer;
  if (given.kind !== 'literal') return call('first_random', [seed], DOUBLE);
  return call('next_random', [seed, literal(randomBytes(8).readBigInt64LE(), BIGINT)], DOUBLE);
}

const firstRandom: ScalarFunction = {
  name: 'first_random',
  arity: [1, 1],
  bind: ([seed]) => bindSeededRandom(seed),
  evaluator:
    () =>
    ([seed]) =>
      sequenceFrom(seed)(),
};

const MAX_SEQUENCES = 4096;
/** Those of this thread, oldest first. Compiled code outlives a statement, so it cannot hold them. */
const sequences = new Map<Value, () => number>();

/** Its second argument tells it from every other call, in this statement or another. */
const nextRandom: ScalarFunction = {
  ...firstRandom,
  name: 'next_random',
  volatile: true,
  evaluator:
    () =>
    ([seed, identity]) => {
      const next = sequences.get(identity) ?? sequenceFrom(seed);
      sequences.set(identity, next);
      if (sequences.size > MAX_SEQUENCES) sequences.delete(sequences.keys().next().value ?? null);
      return next();
    },
};

export const seededRandomFunctions: readonly ScalarFunction[] = [firstRandom, nextRandom];
