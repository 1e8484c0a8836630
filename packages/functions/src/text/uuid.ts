// Version-4 UUIDs. Random bytes are fetched for a thousand at a time, since a fetch costs far more than formatting one.
import { randomFillSync } from 'node:crypto';
import { call, TEXT } from '@quern/core';
import { callHost, currentHeap, type I64, i32, StaticMemory, V128, variable, when } from '@quern/wasm';
import type { ScalarFunction } from '../declaration.ts';
import { allocateString, Text } from '../sql-value.ts';
import { LANE_NUMBERS, repeated } from './characters.ts';
import { hexDigitsOf } from './hexadecimal.ts';

const UUID_BYTES = 16;
const POOL_BYTES = 1024 * UUID_BYTES;
const SHAPE = 'xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx';
const DASH = 0x2d;
/** For each character, which of the 32 digits it is, or -1 for a dash. */
const DIGIT_AT = Array.from(SHAPE, (mark, at) => (mark === '-' ? -1 : SHAPE.slice(0, at).replaceAll('-', '').length));

const VERSION = { byte: 6, random: 0x0f, fixed: 0x40 };
const VARIANT = { byte: 8, random: 0x3f, fixed: 0x80 };
const fieldAt = (byte: number) => [VERSION, VARIANT].find((field) => field.byte === byte);

/** The address of sixteen bytes that nothing has used. The count of unused bytes lies after the pool, and starts at 0. */
function takeRandomBytes(): I64 {
  const memory = new StaticMemory(POOL_BYTES + 8);
  const bytes = currentHeap().bytes(memory.hostAddress, POOL_BYTES);
  const pool = memory.address();
  const unused = variable(pool.loadI32(4, POOL_BYTES));
  when(unused.get().isZero(), () => {
    callHost([], [], () => randomFillSync(bytes));
    unused.set(i32(POOL_BYTES));
  });
  const offset = unused.get().sub(UUID_BYTES);
  pool.store(4, offset, POOL_BYTES);
  return pool.at(offset);
}

/** Looks up all 32 digits at once, and writes them with three stores, of which the last overlaps the second. */
function formatWithSimd(random: I64, target: I64): void {
  const bytes = V128.load(random)
    .and(V128.ofBytes(LANE_NUMBERS.map((byte) => fieldAt(byte)?.random ?? 0xff)))
    .or(V128.ofBytes(LANE_NUMBERS.map((byte) => fieldAt(byte)?.fixed ?? 0)));
  const [high, low] = hexDigitsOf(bytes, 'lower');
  for (const offset of [0, 16, SHAPE.length - 16]) {
    const digits = DIGIT_AT.slice(offset, offset + 16);
    const lanes = digits.map((digit) => (digit < 0 ? 0 : (digit >> 1) + 16 * (digit & 1)));
    const dashes = V128.ofBytes(digits.map((digit) => (digit < 0 ? 0xff : 0)));
    dashes.select(repeated(DASH), high.shuffle(low, lanes)).storeAt(target, offset);
  }
}

const DIGIT_PAIRS = Buffer.from(Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)).toString('hex'));

function formatByTable(random: I64, target: I64): void {
  const table = new StaticMemory(DIGIT_PAIRS).address();
  for (const [at, digit] of DIGIT_AT.entries()) {
    if (digit < 0) target.store(1, i32(DASH), at);
    if (digit % 2 !== 0) continue;
    const [byte, field] = [random.loadI32(1, digit / 2), fieldAt(digit / 2)];
    target.store(2, table.at(field ? byte.and(field.random).or(field.fixed) : byte, 2).loadI32(2), at);
  }
}

export const uuid: ScalarFunction = {
  name: 'uuid',
  aliases: ['generateuuidv4'],
  doc: { usage: 'UUID()', summary: 'A new version-4 UUID, from a cryptographic source.' },
  arity: [0, 0],
  bind: () => call('uuid', [], { ...TEXT, maxLength: SHAPE.length }),
  emit(_, { implementation }) {
    const text = new Text(allocateString(i32(SHAPE.length)), i32(SHAPE.length));
    (implementation === 'scalar' ? formatByTable : formatWithSimd)(takeRandomBytes(), text.address);
    return text;
  },
  implementations: ['simd', 'scalar'],
  volatile: true,
};
