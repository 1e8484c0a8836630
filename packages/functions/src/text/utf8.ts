// Checks UTF-8 sixteen bytes at a time, by Keiser and Lemire's method: each way in which a pair of bytes can be wrong has
// a bit, and a pair is wrong where tables for three of its nibbles all have the same bit.
import { forRange, type I32, i32, routine, StaticMemory, V128, variable, when } from '@quern/wasm';
import { Text } from '../sql-value.ts';
import { hasHighBytes, LANE_NUMBERS, loadWithin, repeated } from './characters.ts';

const from = (first: number, last: number): number[] => LANE_NUMBERS.slice(first, last + 1);
const [ANY, ASCII, CONTINUATION, LEAD] = [from(0, 15), from(0, 7), from(8, 11), from(12, 15)];

/** The first byte's high and low nibbles, and the second's high one. The last, two continuations, is sometimes right. */
const WRONG_PAIRS = [
  [LEAD, ANY, [...ASCII, ...LEAD]],
  [ASCII, ANY, CONTINUATION],
  [[0xc], [0, 1], CONTINUATION],
  [[0xe], [0], [8, 9]],
  [[0xe], [0xd], [0xa, 0xb]],
  [[0xf], [0, ...from(5, 15)], [8]],
  [[0xf], from(4, 15), from(9, 11)],
  [CONTINUATION, ANY, CONTINUATION],
];

const TABLES = Uint8Array.from(
  [0, 1, 2].flatMap((place) =>
    ANY.map((nibble) =>
      WRONG_PAIRS.reduce((bits, pair, bit) => bits | (Number(pair[place].includes(nibble)) << bit), 0),
    ),
  ),
);

/** Has a bit set in each lane whose byte cannot follow the three before it. */
function errorsIn(tables: readonly V128[], previous: V128, bytes: V128): V128 {
  const earlier = (distance: number): V128 =>
    previous.shuffle(
      bytes,
      LANE_NUMBERS.map((lane) => 16 + lane - distance),
    );
  const before = earlier(1);
  const nibbles = [before.shrUnsigned(1, i32(4)), before.and(repeated(0xf)), bytes.shrUnsigned(1, i32(4))];
  const wrongPairs = nibbles.map((nibble, place) => tables[place].lookUp(nibble)).reduce((all, own) => all.and(own));
  const isThirdOrFourth = repeated(0xe0)
    .leUnsigned(1, earlier(2))
    .or(repeated(0xf0).leUnsigned(1, earlier(3)));
  return wrongPairs.xor(isThirdOrFourth.and(repeated(0x80)));
}

/** It goes on to a zero after the last byte, which shows up a character that is cut short. */
const validate = routine(['i64', 'i32'], ['i32'], (address, length) => {
  const memory = new StaticMemory(TABLES).address();
  const tables = [0, 16, 32].map((offset) => V128.load(memory, offset));
  const [previous, errors] = [variable(V128.zero()), variable(V128.zero())];
  const check = (bytes: V128): void => {
    errors.update((seen) => seen.or(errorsIn(tables, previous.get(), bytes)));
    previous.set(bytes);
  };
  const whole = length.and(-16);
  forRange(address, address.at(whole), (at) => check(V128.load(at)), 16);
  const rest = loadWithin(new Text(address, length), whole, 0);
  when(hasHighBytes(rest.or(previous.get())), () => check(rest));
  return [errors.get().anyTrue().not()];
});

export const isValidUtf8 = (text: Text): I32 => validate(text.address, text.length)[0];
