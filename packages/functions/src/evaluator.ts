// Calls plain TypeScript from generated code. The arguments and the result pass through slots in the kernel's memory.
import {
  isUnsigned64,
  MAX_STRING_BYTES,
  physicalOf,
  QuernError,
  readWords,
  type SqlType,
  type Value,
  WORDS,
  writeWords,
} from '@quern/core';
import { type Address, arenaAt, CELL, callHost, currentHeap, type Heap, PLAIN_WIDTH, StaticMemory } from '@quern/wasm';
import { loadScalar, type SqlValue, storeScalar, stringArena } from './sql-value.ts';

const SLOT_BYTES = PLAIN_WIDTH.int256;
const HALF_WORD_SPAN = 2 ** 32;
/** Where the parts of a string's cell are, in 32-bit steps, which need no BigInt. */
const [LENGTH, ADDRESS_LOW, ADDRESS_HIGH] = [CELL.length / 4, CELL.address / 4, CELL.address / 4 + 1];

/** A few milliseconds' worth of even a slow function, where a call counts for some bytes besides its strings. */
const BYTES_PER_CHECK = 256 * 1024;
const BYTES_PER_CALL = 256;
let uncheckedBytes = 0;
let checkWanted: (() => void) | undefined;

/** One batch of costly calls can take minutes. So this thread calls `check` between them, which throws to end it. */
export function checkBetweenCalls(check: () => void): void {
  checkWanted = check;
}

/** For a single call that takes long. */
export const checkStillWanted = (): void => checkWanted?.();

/** Counts the bytes that a function has worked on toward the next check. */
export function noteWork(bytes: number): void {
  uncheckedBytes += bytes;
  if (uncheckedBytes < BYTES_PER_CHECK) return;
  checkStillWanted();
  uncheckedBytes = 0;
}

function slotReader(heap: Heap, slot: Address, type: SqlType): () => Value {
  const physical = physicalOf(type);
  if (physical === 'string') {
    const cell = heap.view(Uint32Array, slot, CELL.bytes / 4);
    return () => {
      uncheckedBytes += cell[LENGTH];
      return heap.bytes(cell[ADDRESS_LOW] + cell[ADDRESS_HIGH] * HALF_WORD_SPAN, cell[LENGTH]);
    };
  }
  if (physical === 'float64' || isUnsigned64(type)) {
    const view = physical === 'float64' ? heap.view(Float64Array, slot, 1) : heap.view(BigUint64Array, slot, 1);
    return () => view[0];
  }
  const words = heap.view(BigInt64Array, slot, WORDS[physical]);
  return () => readWords(words, 0, words.length);
}

function slotWriter(heap: Heap, slot: Address, type: SqlType): (value: Value, arena: Address) => void {
  const float = heap.view(Float64Array, slot, 1);
  const words = heap.view(BigInt64Array, slot, PLAIN_WIDTH[physicalOf(type)] / 8);
  const cell = heap.view(Uint32Array, slot, CELL.bytes / 4);
  return (value, arena) => {
    if (typeof value === 'number') float[0] = value;
    else if (typeof value === 'bigint') writeWords(words, 0, words.length, value);
    else if (value === null) cell[LENGTH] = 0;
    else if (value.length > MAX_STRING_BYTES)
      throw new QuernError('stringTooLarge', `A function's result is longer than ${MAX_STRING_BYTES} bytes`);
    else {
      const address = arenaAt(heap, arena).store(value);
      uncheckedBytes += value.length;
      cell[LENGTH] = value.length;
      cell[ADDRESS_LOW] = address % HALF_WORD_SPAN;
      cell[ADDRESS_HIGH] = address / HALF_WORD_SPAN;
    }
  };
}

/** The arguments must not be NULL. A string argument is a view of the heap, valid only during the call. */
export function callEvaluator(
  evaluate: (args: readonly Value[]) => Value,
  args: readonly SqlValue[],
  type: SqlType,
): SqlValue {
  const heap = currentHeap();
  const memory = new StaticMemory((args.length + 1) * SLOT_BYTES);
  const offsetOf = (argument: number): number => (argument + 1) * SLOT_BYTES;
  const readers = args.map((argument, index) => slotReader(heap, memory.hostAddress + offsetOf(index), argument.type));
  const write = slotWriter(heap, memory.hostAddress, type);
  const run = (arena: Address): number => {
    noteWork(BYTES_PER_CALL);
    const value = evaluate(readers.map((read) => read()));
    write(value, arena);
    return value === null ? 1 : 0;
  };

  const slots = memory.address();
  for (const [index, { scalar }] of args.entries()) storeScalar(scalar, slots, offsetOf(index));
  const [isNull] = callHost(['address'], ['i32'], run, stringArena.get());
  return { type, scalar: loadScalar(physicalOf(type), slots), isNull: type.nullable ? isNull : undefined };
}
