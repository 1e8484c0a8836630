// CRC-32, eight bytes at a time: table k has the remainder of each byte when k zero bytes follow it.
import { forRange, type I32, i32, routine, StaticMemory, variable } from '@quern/wasm';

const POLYNOMIAL = 0xedb88320;
const TABLE_BYTES = 256 * 4;

const TABLES = Uint32Array.from({ length: 8 * 256 }, (_, index) => {
  let remainder = index & 0xff;
  for (let bits = 8 * (1 + (index >> 8)); bits > 0; bits--)
    remainder = (remainder >>> 1) ^ (remainder & 1 ? POLYNOMIAL : 0);
  return remainder;
});

export const checksumOf = routine(['i64', 'i32'], ['i32'], (address, length) => {
  const [tables, remainder] = [new StaticMemory(TABLES).address(), variable(i32(-1))];
  const entry = (table: number, byte: I32): I32 => tables.at(byte.and(0xff), 4).loadI32(4, table * TABLE_BYTES);
  const wholeEnd = address.at(length.and(-8));
  forRange(
    address,
    wholeEnd,
    (at) => {
      const word = at.loadI64().xor(remainder.get().toI64());
      const parts = Array.from({ length: 8 }, (_, table) => entry(table, word.shrUnsigned(56 - 8 * table).toI32()));
      remainder.set(parts.reduce((all, part) => all.xor(part)));
    },
    8,
  );
  forRange(wholeEnd, address.at(length), (at) =>
    remainder.update((sum) => entry(0, sum.xor(at.loadI32(1))).xor(sum.shrUnsigned(8))),
  );
  return [remainder.get().xor(-1)];
});
