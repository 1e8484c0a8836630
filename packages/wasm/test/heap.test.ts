import {
  Arena,
  allocateIn,
  compareBytes,
  copyBytes,
  Heap,
  hashBytes,
  PAGE_BYTES,
  Runtime,
  StaticMemory,
} from '@quern/wasm';
import fc from 'fast-check';
import { expect, test } from 'vitest';

const GIB = 2 ** 30;

test('runs of pages never overlap, and all come back as one', () => {
  const steps = fc.array(fc.record({ pages: fc.integer({ min: 1, max: 40 }), free: fc.nat(5) }), { size: 'large' });
  const heap = Heap.create(64 * 2 ** 20);
  const property = fc.property(steps, (script) => {
    const live: [number, number][] = [];
    for (const { pages, free } of script) {
      for (const [address] of live.splice(free, 1)) heap.free(address);
      const start = heap.allocate(pages * PAGE_BYTES);
      const end = start + pages * PAGE_BYTES;
      expect(live.filter(([from, to]) => start < to && from < end)).toEqual([]);
      live.push([start, end]);
    }
    for (const [address] of live) heap.free(address);
    expect(heap.usedBytes).toBe(0);
    heap.free(heap.allocate(heap.sizeBytes - 2 * PAGE_BYTES));
  });
  fc.assert(property, { seed: 1 });
});

test('a full heap asks for memory back before it fails', () => {
  const heap = Heap.create(2 ** 20);
  const held = [heap.allocate(600_000)];
  const evict = (): boolean => held.splice(0).map((address) => heap.free(address)).length > 0;
  heap.zones.reclaimer = { evictOldest: evict, evictBelow: evict };
  heap.allocate(600_000);
  expect(held).toEqual([]);
  expect(() => heap.allocate(600_000)).toThrow(/Out of memory/);
});

test('small blocks that come between cached columns leave room for a large one', () => {
  const heap = Heap.create(64 * 2 ** 20);
  let cached: number[] = [];
  const evict = (victims: number[]): boolean => {
    for (const address of victims) heap.free(address);
    cached = cached.filter((address) => !victims.includes(address));
    return victims.length > 0;
  };
  heap.zones.reclaimer = {
    evictOldest: () => evict(cached.slice(0, 1)),
    evictBelow: (page) => evict(cached.filter((address) => address < page * PAGE_BYTES)),
  };
  for (let round = 0; round < 200; round++) {
    const column = heap.allocate(2 ** 20 + (round % 7) * 100_000, 'cache');
    cached.push(column);
    heap.allocate(PAGE_BYTES * (1 + (round % 5)), 'state');
  }
  expect(heap.allocate(28 * 2 ** 20, 'cache')).toBeGreaterThan(0);
});

test('bytes are copied, compared and hashed above 4 GiB', () => {
  const heap = Heap.create(10 * GIB);
  heap.allocate(9 * GIB);
  const runtime = new Runtime(heap);
  const arena = new Arena(heap);
  const duplicate = runtime.kernel('duplicate', ['address', 'address', 'i32'], (handle, source, length) => {
    const target = allocateIn(handle, length.toI64());
    copyBytes(target, source, length);
    return target;
  });
  const compare = runtime.kernel('compare', ['address', 'i32', 'address', 'i32'], compareBytes);
  const hash = runtime.kernel('hash', ['address', 'i32'], hashBytes);
  const strings = fc.uint8Array({ max: 2, maxLength: 70, size: 'max' });
  const property = fc.property(strings, strings, (left, right) => {
    const original = arena.store(left);
    const copy = duplicate(arena.handle, original, left.length);
    expect(original).toBeGreaterThan(9 * GIB);
    expect([...heap.read(copy, left.length)]).toEqual([...left]);
    expect(hash(copy, left.length)).toBe(hash(original, left.length));
    expect(Math.sign(compare(copy, left.length, arena.store(right), right.length))).toBe(Buffer.compare(left, right));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a kernel keeps its static memory between calls', () => {
  const count = new Runtime(Heap.create(2 ** 20)).kernel('count', [], () => {
    const counter = new StaticMemory(Int32Array.of(40)).address();
    counter.store(4, counter.loadI32().add(1));
    return counter.loadI32();
  });
  expect([count(), count()]).toEqual([41, 42]);
});
