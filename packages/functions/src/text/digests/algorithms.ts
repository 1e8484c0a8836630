// The rounds of MD5 (RFC 1321), and of SHA-1 and SHA-256 (FIPS 180-4), all unrolled. Each step waits for the one before,
// so every sum and choice takes the newest word last.
import type { I32 } from '@quern/wasm';
import type { Algorithm } from './blocks.ts';

type Mixer = (newest: I32, second: I32, third: I32) => I32;

const choice: Mixer = (newest, second, third) => second.xor(third).and(newest).xor(third);
const parity: Mixer = (newest, second, third) => second.xor(third).xor(newest);
const majority: Mixer = (newest, second, third) => second.xor(third).and(newest).xor(second.and(third));

const COUNTING_WORDS = [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476];
const fractionBits = (value: number): number => Math.floor((value % 1) * 2 ** 32);

interface Md5Round {
  readonly firstWord: number;
  readonly wordStep: number;
  readonly rotations: readonly number[];
  terms(b: I32, c: I32, d: I32): I32[];
}

const MD5_ROUNDS: readonly Md5Round[] = [
  { firstWord: 0, wordStep: 1, rotations: [7, 12, 17, 22], terms: (b, c, d) => [choice(b, c, d)] },
  { firstWord: 1, wordStep: 5, rotations: [5, 9, 14, 20], terms: (b, c, d) => [c.and(d.xor(-1)), b.and(d)] },
  { firstWord: 5, wordStep: 3, rotations: [4, 11, 16, 23], terms: (b, c, d) => [parity(b, c, d)] },
  { firstWord: 0, wordStep: 7, rotations: [6, 10, 15, 21], terms: (b, c, d) => [b.or(d.xor(-1)).xor(c)] },
];

export const MD5: Algorithm = {
  initial: COUNTING_WORDS,
  isBigEndian: false,
  compress([a, b, c, d], block) {
    for (let step = 0; step < 64; step++) {
      const { firstWord, wordStep, rotations, terms } = MD5_ROUNDS[step >> 4];
      const early = block[(firstWord + wordStep * step) % 16].add(fractionBits(Math.abs(Math.sin(step + 1)))).add(a);
      const sum = terms(b, c, d).reduce((total, term) => total.add(term), early);
      [a, b, c, d] = [d, sum.rotateLeft(rotations[step % 4]).add(b), b, c];
    }
    return [a, b, c, d];
  },
};

const SHA1_ROUNDS: readonly [Mixer, number][] = [
  [choice, 0x5a827999],
  [parity, 0x6ed9eba1],
  [majority, 0x8f1bbcdc],
  [parity, 0xca62c1d6],
];

export const SHA1: Algorithm = {
  initial: [...COUNTING_WORDS, 0xc3d2e1f0],
  isBigEndian: true,
  compress([a, b, c, d, e], block) {
    const words = [...block];
    for (let step = 0; step < 80; step++) {
      words[step] ??= parity(words[step - 8], words[step - 14], words[step - 16])
        .xor(words[step - 3])
        .rotateLeft(1);
      const [mix, constant] = SHA1_ROUNDS[Math.floor(step / 20)];
      const sum = words[step]
        .add(constant)
        .add(e)
        .add(mix(b, c, d))
        .add(a.rotateLeft(5));
      [a, b, c, d, e] = [sum, a, b.rotateLeft(30), c, d];
    }
    return [a, b, c, d, e];
  },
};

const PRIMES: number[] = [];
for (let number = 2; PRIMES.length < 64; number++)
  if (PRIMES.every((prime) => number % prime !== 0)) PRIMES.push(number);

const rotatedRight = (word: I32, ...distances: number[]): I32 =>
  distances.map((bits) => word.rotateLeft(32 - bits)).reduce((all, one) => all.xor(one));

const spread = (word: I32, first: number, second: number, shift: number): I32 =>
  rotatedRight(word, first, second).xor(word.shrUnsigned(shift));

export const SHA256: Algorithm = {
  initial: PRIMES.slice(0, 8).map((prime) => fractionBits(Math.sqrt(prime))),
  isBigEndian: true,
  compress([a, b, c, d, e, f, g, h], block) {
    const words = [...block];
    for (const [step, prime] of PRIMES.entries()) {
      words[step] ??= words[step - 16]
        .add(spread(words[step - 15], 7, 18, 3))
        .add(words[step - 7])
        .add(spread(words[step - 2], 17, 19, 10));
      const sum = words[step]
        .add(fractionBits(Math.cbrt(prime)))
        .add(h)
        .add(choice(e, f, g))
        .add(rotatedRight(e, 6, 11, 25));
      [a, b, c, d, e, f, g, h] = [
        sum.add(majority(a, b, c).add(rotatedRight(a, 2, 13, 22))),
        a,
        b,
        c,
        d.add(sum),
        e,
        f,
        g,
      ];
    }
    return [a, b, c, d, e, f, g, h];
  },
};
