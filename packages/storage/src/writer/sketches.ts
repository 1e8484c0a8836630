// Builds a column's sketch of distinct values. Equal values must hash alike in every segment, however each holds them.
import { SKETCH_INDEX_BITS, SKETCH_REGISTERS, sketchOf } from '@quern/core';
import {
  type Address,
  finishHash,
  forRange,
  type I64,
  i64,
  mixHash,
  type Runtime,
  type Width,
  when,
} from '@quern/wasm';
import type { Block, Workspace } from './block-buffer.ts';

const SEED = 0x2545f4914f6cdd1dn;
const BYTE_VALUES = 256;

export function addToSketch(registers: I64, word: I64): void {
  const hash = finishHash(mixHash(i64(SEED), word));
  const register = registers.at(hash.shrUnsigned(64 - SKETCH_INDEX_BITS));
  const rank = hash.shl(SKETCH_INDEX_BITS).leadingZeros().add(1);
  when(rank.gt(register.loadI64(1)), () => register.store(1, rank));
}

/** Uses the workspace's scratch. `fill` may use the `BYTE_VALUES` bytes that follow the registers. */
export function buildSketch({ runtime, scratch }: Workspace, fill: (registers: Address) => void): Uint8Array {
  const registers = scratch.reserve(SKETCH_REGISTERS + BYTE_VALUES);
  runtime.heap.fill(registers, SKETCH_REGISTERS, 0);
  fill(registers);
  return sketchOf(runtime.heap.bytes(registers, SKETCH_REGISTERS));
}

const PARAMS = ['address', 'address', 'i64', 'address'] as const;

/** Marking the bytes that occur is several times cheaper than hashing each row. */
function byteKernel(runtime: Runtime) {
  return runtime.kernel('sketch.bytes', PARAMS, (data, rows, base, registers) => {
    const seen = registers.add(SKETCH_REGISTERS);
    forRange(seen, seen.add(BYTE_VALUES), (flags) => flags.store(8, i64(0)), 8);
    forRange(data, data.add(rows), (byte) => seen.add(byte.loadI64(1)).store(1, i64(1)));
    forRange(i64(0), i64(BYTE_VALUES), (offset) =>
      when(seen.add(offset).loadI32(1), () => addToSketch(registers, base.add(offset))),
    );
  });
}

/** Of a wide decimal, only the low word counts. */
function wordKernel(runtime: Runtime, width: number) {
  return runtime.kernel(`sketch.words ${width}`, PARAMS, (data, rows, base, registers) => {
    if (width === 0) return addToSketch(registers, base);
    const add = (value: I64): void => addToSketch(registers, base.add(value.loadI64(Math.min(width, 8) as Width)));
    forRange(data, data.at(rows, width), add, width);
  });
}

export function sketchOfBlocks(workspace: Workspace, blocks: readonly Block[]): Uint8Array {
  const { runtime } = workspace;
  return buildSketch(workspace, (registers) => {
    for (const { data, width, rowCount, base, bounds } of blocks) {
      if (bounds) (width === 1 ? byteKernel(runtime) : wordKernel(runtime, width))(data, rowCount, base, registers);
    }
  });
}
