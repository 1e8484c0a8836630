// Values in Parquet's PLAIN encoding, of which both dictionaries and pages without one are made.
import { isUnsigned64, physicalOf, type SqlType } from '@quern/core';
import { plainWidthOf } from '@quern/formats';
import { lessThan, type Scalar, Text, textOf, Wide } from '@quern/functions';
import { Growable } from '@quern/storage';
import {
  type Address,
  copyBytes,
  F64,
  type I64,
  i32,
  type Runtime,
  returnValue,
  reverseBytes,
  variable,
  when,
  whileLoop,
} from '@quern/wasm';
import type { StepContext } from '../pipeline/step.ts';

const LENGTH_BYTES = 4;
/** Longer strings would bloat the footer. */
const MAX_BOUND_BYTES = 512;

/** Of a value in the heap, or of a string's length. A FLOAT stays a double until its page is written. */
export const heldWidthOf = (type: SqlType): number =>
  type.kind === 'float' ? 8 : (plainWidthOf(type) ?? LENGTH_BYTES);

export const wordOf = (scalar: I64 | F64): I64 => (scalar instanceof F64 ? scalar.bits() : scalar);

/** Gives the end of what it wrote, and may write four bytes beyond. */
export function writePlain(target: I64, scalar: Scalar, type: SqlType): I64 {
  if (scalar instanceof Text) {
    target.store(LENGTH_BYTES, scalar.length);
    copyBytes(target.add(LENGTH_BYTES), scalar.address, scalar.length);
    return target.add(LENGTH_BYTES).at(scalar.length);
  }
  const words = scalar instanceof Wide ? scalar.words.toReversed().map(reverseBytes) : [wordOf(scalar)];
  for (const [index, word] of words.entries()) target.store(8, word, 8 * index);
  return target.add(heldWidthOf(type));
}

export function readPlain(address: I64, type: SqlType): Scalar {
  if (type.kind === 'string') return new Text(address.add(LENGTH_BYTES), address.loadI32());
  if (type.kind === 'float') return address.loadF64();
  const width = heldWidthOf(type);
  if (width > 8) {
    return new Wide(
      Array.from({ length: width / 8 }, (_, word) => reverseBytes(address.loadI64(8, width - 8 * word - 8))),
    );
  }
  if (width === 8) return address.loadI64();
  return type.kind === 'integer' && type.unsigned ? address.loadI64(4) : address.loadSigned(4);
}

/** Equal for two types exactly when the same code writes and compares their values. */
export const plainKeyOf = (type: SqlType): string =>
  `${physicalOf(type)} ${heldWidthOf(type)} ${isUnsigned64(type) || (type.kind === 'integer' && type.unsigned)} ${type.nullable}`;

/** Values one after another in the heap. */
export class PlainValues {
  byteLength = 0;
  private readonly runtime: Runtime;
  private readonly type: SqlType;
  private readonly memory: Growable;

  constructor({ runtime, memory }: StepContext, type: SqlType) {
    this.runtime = runtime;
    this.type = type;
    this.memory = new Growable(memory.account);
  }

  get address(): Address {
    return this.memory.address;
  }

  /** Makes room for more values. `write` takes where they go, and gives their end. */
  append(count: number, stringBytes: number, write: (end: Address) => Address): void {
    const start = this.memory.reserve(this.byteLength + (count + 1) * heldWidthOf(this.type) + stringBytes);
    this.byteLength = write(start + this.byteLength) - start;
  }

  /** As the file has them. */
  bytes(): Buffer {
    const { heap } = this.runtime;
    if (this.type.kind !== 'float' || this.type.bits === 64) return heap.bytes(this.address, this.byteLength);
    return Buffer.from(new Float32Array(heap.view(Float64Array, this.address, this.byteLength / 8)).buffer);
  }

  /** Adds the least and the greatest to `target`. Gives false if there is a NaN, which no bounds could speak for. */
  copyExtremes(target: PlainValues, scratch: Address): boolean {
    if (this.byteLength === 0) return true;
    const { runtime, type } = this;
    const find = runtime.kernel(
      `parquet extremes ${plainKeyOf(type)}`,
      ['address', 'address', 'address'],
      (first, end, found) => {
        const [next, least, greatest] = [variable(first), variable(first), variable(first)];
        whileLoop(
          () => next.get().lt(end),
          () => {
            const value = readPlain(next.get(), type);
            if (value instanceof F64) when(value.ne(value), () => returnValue(i32(0)));
            when(lessThan(value, readPlain(least.get(), type), type), () => least.set(next.get()));
            when(lessThan(readPlain(greatest.get(), type), value, type), () => greatest.set(next.get()));
            next.update((at) => (type.kind === 'string' ? at.at(textOf(value).length) : at).add(heldWidthOf(type)));
          },
        );
        found.storeF64(least.get().toF64());
        found.storeF64(greatest.get().toF64(), 8);
        return i32(1);
      },
    );
    if (!find(this.address, this.address + this.byteLength, scratch)) return false;
    for (const address of runtime.heap.view(Float64Array, scratch, 2)) {
      const length = type.kind === 'string' ? runtime.heap.bytes(address, LENGTH_BYTES).readUInt32LE() : 0;
      if (length > MAX_BOUND_BYTES) return false;
      target.append(1, length, (end) => {
        runtime.heap.copy(end, address, heldWidthOf(type) + length);
        return end + heldWidthOf(type) + length;
      });
    }
    return true;
  }

  /** Of a least and a greatest value, as statistics hold them. */
  asBounds(): { min: Buffer; max: Buffer } {
    if (this.type.kind === 'float') {
      // The two zeros compare as equal, so a bound must take in both.
      const bounds = this.runtime.heap.view(Float64Array, this.address, 2);
      bounds.set([bounds[0] === 0 ? -0 : bounds[0], bounds[1] === 0 ? 0 : bounds[1]]);
    }
    const bytes = Buffer.from(this.bytes());
    const start = this.type.kind === 'string' ? LENGTH_BYTES : 0;
    const middle = start > 0 ? start + bytes.readUInt32LE() : bytes.length / 2;
    return { min: bytes.subarray(start, middle), max: bytes.subarray(middle + start) };
  }

  release(): void {
    this.memory.release();
  }
}
