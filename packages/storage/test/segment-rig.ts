// Writes JavaScript values through a SegmentWriter into a store in memory, and reads them back through a ColumnCache.
import {
  columnOf,
  isUnsigned64,
  physicalOf,
  QuernError,
  readWords,
  type Segment,
  type SqlType,
  type Value,
} from '@quern/core';
import { Arena, BLOCK_ROWS, CELL, Heap, plainVector, Runtime, type Vector } from '@quern/wasm';
import { ColumnCache, type SegmentStore, SegmentWriter } from '../src/index.ts';

export class MemoryStore implements SegmentStore {
  readonly files = new Map<string, Buffer>();
  bytesRead = 0;
  readCount = 0;

  async create(key: string, parts: readonly Uint8Array[]): Promise<boolean> {
    if (this.files.has(key)) return false;
    this.files.set(key, Buffer.concat(parts));
    return true;
  }
  async remove(key: string): Promise<void> {
    this.files.delete(key);
  }
  readRange(key: string, offset: number, target: Uint8Array): void {
    const bytes = this.files.get(key)?.subarray(offset, offset + target.length);
    if (bytes?.length !== target.length) throw new QuernError('damagedFile', `'${key}' ends early`);
    target.set(bytes);
    this.bytesRead += target.length;
    this.readCount++;
  }
}

/** With garbage under the NULLs, as the writer's callers may leave it. */
export function vectorOf(arena: Arena, type: SqlType, values: readonly Value[]): Vector {
  const column = columnOf(type, values);
  const nulls = column.nulls ? arena.store(column.nulls) : 0;
  let data: Buffer;
  if (column.physical === 'string') {
    const bytes = arena.store(column.bytes);
    data = Buffer.alloc(values.length * CELL.bytes);
    for (const row of values.keys()) {
      data.writeUInt32LE(column.offsets[row + 1] - column.offsets[row], row * CELL.bytes + CELL.length);
      data.writeBigUInt64LE(BigInt(bytes + column.offsets[row]), row * CELL.bytes + CELL.address);
    }
  } else {
    data = Buffer.from(column.values.buffer);
  }
  const width = data.length / values.length;
  for (const [row, value] of values.entries()) if (value === null) data.fill(0x7b, row * width, (row + 1) * width);
  return plainVector(physicalOf(type), arena.store(data), nulls);
}

/** The unsigned number that a narrow or coded vector holds. */
export const storedAt = (heap: Heap, { data, width }: Vector, row: number): number =>
  width === 0 ? 0 : heap.bytes(data + row * width, width).readUIntLE(0, width);

export function readValue(heap: Heap, vector: Vector, row: number, type: SqlType): Value {
  const { physical, data, width, nulls, base, step, dictionary } = vector;
  if (dictionary) return readValue(heap, dictionary.entries, storedAt(heap, vector, row), type);
  if (nulls !== 0 && heap.bytes(nulls + row, 1)[0] === 1) return null;
  const bytes = heap.bytes(data + row * width, width);
  if (physical === 'float64') return bytes.readDoubleLE();
  if (physical === 'string') {
    return heap.read(Number(bytes.readBigUInt64LE(CELL.address)), bytes.readUInt32LE(CELL.length));
  }
  if (width > 8) return readWords(heap.view(BigInt64Array, data + row * width, width / 8), 0, width / 8);
  const word = width === 8 ? bytes.readBigInt64LE() : base + step * BigInt(storedAt(heap, vector, row));
  return isUnsigned64(type) ? BigInt.asUintN(64, word) : BigInt.asIntN(64, word);
}

export class Rig {
  readonly heap: Heap;
  readonly runtime: Runtime;
  readonly store = new MemoryStore();
  readonly shared = ColumnCache.createShared();
  readonly cache: ColumnCache;
  private segmentCount = 0;

  constructor(heapBytes = 256 * 2 ** 20) {
    this.heap = Heap.create(heapBytes);
    this.runtime = new Runtime(this.heap);
    this.cache = new ColumnCache(this.shared, this.runtime, this.store);
  }

  /** The segment has one column, with id 0. */
  async write(type: SqlType, values: readonly Value[], batchRows = BLOCK_ROWS): Promise<Segment> {
    const writer = new SegmentWriter(this.runtime, [{ id: 0, name: 'value', type }]);
    for (let row = 0; row < values.length; row += batchRows) {
      const [arena, batch] = [new Arena(this.heap), values.slice(row, row + batchRows)];
      writer.append([vectorOf(arena, type, batch)], batch.length);
      arena.release();
    }
    return writer.finish(this.store, `segment-${this.segmentCount++}`);
  }

  read({ id, rowCount }: Segment, type: SqlType): Value[] {
    const pins = this.cache.pins();
    try {
      const column = this.cache.column({ id }, 0, type, pins);
      column.load(0, rowCount);
      column.vector.dictionary?.loadAll();
      return Array.from({ length: rowCount }, (_, row) => readValue(this.heap, column.vector, row, type));
    } finally {
      pins.release();
    }
  }

  evictAll(): void {
    this.heap.zones.reclaimer.evictOldest(Number.POSITIVE_INFINITY);
  }
}

/** The first row at which the two differ, or -1. Much quicker than a deep comparison of long arrays. */
export function firstDifference(actual: readonly Value[], expected: readonly Value[]): number {
  return expected.findIndex((value, row) => {
    const other = actual[row];
    if (value instanceof Uint8Array && other instanceof Uint8Array) return Buffer.compare(value, other) !== 0;
    return !Object.is(value, other);
  });
}

/** Gives whole numbers below its argument. */
export function seededRandom(seed: number): (limit: number) => number {
  let state = seed | 1;
  return (limit) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) | 0;
    return Math.floor(((state >>> 0) / 2 ** 32) * limit);
  };
}

export const times = <T>(length: number, make: (index: number) => T): T[] =>
  Array.from({ length }, (_, index) => make(index));
