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
import {
  type Address,
  arenaAt,
  CELL,
  callHost,
  choose,
  copyBytes,
  currentHeap,
  type Heap,
  type I64,
  PLAIN_WIDTH,
  StaticMemory,
} from '@quern/wasm';
import { allocateString, loadScalar, type SqlValue, storeScalar, stringArena, Text } from './sql-value.ts';

const SLOT_BYTES = PLAIN_WIDTH.int256;
/** A result up to this long waits after its slot for generated code to copy it, which saves making views for it. */
const SHORT_BYTES = 128;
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
    let [lastAddress, view] = [0, heap.bytes(0, 0)];
    return () => {
      const address = cell[ADDRESS_LOW] + cell[ADDRESS_HIGH] * HALF_WORD_SPAN;
      uncheckedBytes += cell[LENGTH];
      // A literal is always in the same place.
      if (address !== lastAddress || view.length !== cell[LENGTH]) view = heap.bytes(address, cell[LENGTH]);
      lastAddress = address;
      return view;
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
  const short = heap.view(Uint8Array, slot + SLOT_BYTES, SHORT_BYTES);
  return (value, arena) => {
    if (typeof value === 'number') float[0] = value;
    else if (typeof value === 'bigint') writeWords(words, 0, words.length, value);
    else if (value === null) cell[LENGTH] = 0;
    else if (value.length > MAX_STRING_BYTES)
      throw new QuernError('stringTooLarge', `A function's result is longer than ${MAX_STRING_BYTES} bytes`);
    else {
      const isShort = value.length <= SHORT_BYTES;
      if (isShort) for (let at = 0; at < value.length; at++) short[at] = value[at];
      const address = isShort ? slot + SLOT_BYTES : arenaAt(heap, arena).store(value);
      uncheckedBytes += value.length;
      cell[LENGTH] = value.length;
      cell[ADDRESS_LOW] = address % HALF_WORD_SPAN;
      cell[ADDRESS_HIGH] = address / HALF_WORD_SPAN;
    }
  };
}

function kept({ address, length }: Text): Text {
  const copy = (): I64 => {
    const target = allocateString(length);
    copyBytes(target, address, length);
    return target;
  };
  return new Text(
    choose(length.le(SHORT_BYTES), copy, () => address),
    length,
  );
}

/** The arguments must not be NULL. Their array, and a string's view of the heap, are valid only during the call. */
export function callEvaluator(
  evaluate: (args: readonly Value[]) => Value,
  args: readonly SqlValue[],
  type: SqlType,
): SqlValue {
  const heap = currentHeap();
  const offsetOf = (argument: number): number => SHORT_BYTES + (argument + 1) * SLOT_BYTES;
  const memory = new StaticMemory(offsetOf(args.length));
  const readers = args.map((argument, index) => slotReader(heap, memory.hostAddress + offsetOf(index), argument.type));
  const write = slotWriter(heap, memory.hostAddress, type);
  const values: Value[] = args.map(() => null);
  const run = (arena: Address): number => {
    noteWork(BYTES_PER_CALL);
    for (let index = 0; index < readers.length; index++) values[index] = readers[index]();
    const value = evaluate(values);
    write(value, arena);
    return value === null ? 1 : 0;
  };

  const slots = memory.address();
  for (const [index, { scalar }] of args.entries()) storeScalar(scalar, slots, offsetOf(index));
  const [isNull] = callHost(['address'], ['i32'], run, stringArena.get());
  const result = loadScalar(physicalOf(type), slots);
  return { type, scalar: result instanceof Text ? kept(result) : result, isNull: type.nullable ? isNull : undefined };
}
