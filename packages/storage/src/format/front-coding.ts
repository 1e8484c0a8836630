// Sorted strings, each as the length that it shares with the one before, the length of the rest, and the rest.
// Lengths take seven bits a byte, lowest first.
import {
  type Address,
  CELL,
  commonPrefixLength,
  copyBytes,
  endsOf,
  forRange,
  type Heap,
  hashBytes,
  type I32,
  type I64,
  i32,
  i64,
  loop,
  type Runtime,
  touchAhead,
  type Variable,
  variable,
} from '@quern/wasm';

const MAX_LENGTH_BYTES = 5;
const MORE = 0x80;

export const frontCodedBound = (count: number, stringBytes: number): number =>
  stringBytes + 2 * MAX_LENGTH_BYTES * count;

export function stringAt(heap: Heap, cells: Address, index: number): Buffer {
  const cell = heap.bytes(cells + index * CELL.bytes, CELL.bytes);
  return heap.bytes(Number(cell.readBigUInt64LE(CELL.address)), cell.readUInt32LE(CELL.length));
}

function writeLength(cursor: Variable<I64>, length: I32): void {
  const rest = variable(length);
  loop(({ exit }) => {
    const [at, bits] = [cursor.get(), rest.get()];
    const isLast = bits.lt(MORE);
    at.store(1, isLast.select(bits, bits.or(MORE)));
    cursor.set(at.add(1));
    exit.jumpIf(isLast);
    rest.set(bits.shrUnsigned(7));
  });
}

function readLength(cursor: Variable<I64>): I32 {
  const [length, shift] = [variable(i32(0)), variable(i32(0))];
  loop(({ exit }) => {
    const byte = cursor.get().loadI32(1);
    cursor.update((at) => at.add(1));
    length.update((low) => low.or(byte.and(MORE - 1).shl(shift.get())));
    exit.jumpIf(byte.lt(MORE));
    shift.update((bits) => bits.add(7));
  });
  return length.get();
}

/** Returns the bytes written. */
export function encodeFrontCoded(runtime: Runtime, cells: Address, count: number, target: Address): number {
  const kernel = runtime.kernel('frontCoding.encode', ['address', 'address', 'address'], (first, strings, start) => {
    const cursor = variable(start);
    const [previous, previousLength] = [variable(start), variable(i32(0))];
    const entryAt = (index: I64): [I64, I32] => {
      const cell = first.at(index, CELL.bytes);
      return [cell.loadI64(8, CELL.address), cell.loadI32(4, CELL.length)];
    };
    forRange(i64(0), strings, (index) => {
      touchAhead(index, strings, (ahead) => endsOf(...entryAt(ahead)));
      const [address, length] = entryAt(index);
      const shorter = length.lt(previousLength.get()).select(length, previousLength.get());
      const shared = commonPrefixLength(address, previous.get(), shorter);
      const rest = length.sub(shared);
      writeLength(cursor, shared);
      writeLength(cursor, rest);
      copyBytes(cursor.get(), address.at(shared), rest);
      cursor.update((at) => at.at(rest));
      previous.set(address);
      previousLength.set(length);
    });
    return cursor.get().sub(start);
  });
  return kernel(cells, count, target);
}

/** Lays the strings end to end at `bytes`, and fills their cells, with hashes. */
export function decodeFrontCoded(
  runtime: Runtime,
  source: Address,
  cells: Address,
  count: number,
  bytes: Address,
): void {
  const params = ['address', 'address', 'i32', 'address'] as const;
  const kernel = runtime.kernel('frontCoding.decode', params, (start, first, strings, target) => {
    const cursor = variable(start);
    const [previous, next] = [variable(target), variable(target)];
    forRange(i32(0), strings, (index) => {
      const shared = readLength(cursor);
      const rest = readLength(cursor);
      const [address, length] = [next.get(), shared.add(rest)];
      copyBytes(address, previous.get(), shared);
      copyBytes(address.at(shared), cursor.get(), rest);
      const cell = first.at(index, CELL.bytes);
      cell.store(4, length, CELL.length);
      cell.store(8, address, CELL.address);
      cursor.update((at) => at.at(rest));
      previous.set(address);
      next.set(address.at(length));
    });
    // A pass of its own, because a load that spans two stores still in flight has to wait for both.
    forRange(i32(0), strings, (index) => {
      const cell = first.at(index, CELL.bytes);
      cell.store(4, hashBytes(cell.loadI64(8, CELL.address), cell.loadI32(4, CELL.length)), CELL.hash);
    });
  });
  kernel(source, cells, count, bytes);
}
