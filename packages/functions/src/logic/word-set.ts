// Tests a word against many constants with two reads and no branch: a cuckoo table, whose empty slots repeat a member.
import { type I32, type I64, StaticMemory } from '@quern/wasm';

const FIRST_FACTORS = [0x9e3779b97f4a7c15n, 0xc2b2ae3d27d4eb4fn];
const SLOTS_PER_WORD = 3;
const MAX_EVICTIONS = 200;
const MAX_TRIES = 8;

/** The word in each slot, or nothing if they don't settle. */
function settle(words: readonly bigint[], factors: readonly bigint[], bits: number): BigUint64Array | undefined {
  const shift = BigInt(64 - bits);
  const [first, second] = factors.map((factor) =>
    words.map((word) => Number(BigInt.asUintN(64, (word ^ (word >> 32n)) * factor) >> shift)),
  );
  const holders = new Int32Array(2 ** bits).fill(-1);
  for (let index = 0; index < words.length; index++) {
    for (let [homeless, slot, evictions] = [index, first[index], 0]; homeless >= 0; evictions++) {
      if (evictions === MAX_EVICTIONS) return undefined;
      [holders[slot], homeless] = [homeless, holders[slot]];
      slot = slot === first[homeless] ? second[homeless] : first[homeless];
    }
  }
  return BigUint64Array.from(holders, (holder) => words[Math.max(0, holder)]);
}

/** Emits nothing, and gives nothing, for constants that no hash tried can spread. */
export function isAmongWords(word: I64, constants: readonly bigint[]): I32 | undefined {
  const words = [...new Set(constants.map((constant) => BigInt.asUintN(64, constant)))];
  const bits = Math.ceil(Math.log2(SLOTS_PER_WORD * words.length));
  for (let tries = 1n; tries <= MAX_TRIES; tries++) {
    const factors = FIRST_FACTORS.map((factor) => BigInt.asIntN(64, factor ** tries));
    const slots = settle(words, factors, bits);
    if (!slots) continue;
    const [table, folded] = [new StaticMemory(new Uint8Array(slots.buffer)).address(), word.xor(word.shrUnsigned(32))];
    const [first, second] = factors.map((factor) => table.at(folded.mul(factor).shrUnsigned(64 - bits), 8).loadI64());
    return first.eq(word).or(second.eq(word));
  }
  return undefined;
}
