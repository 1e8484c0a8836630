import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { BIGINT, BYTES, type Segment, type SqlType, type Value } from '@quern/core';
import { Arena, BLOCK_ROWS } from '@quern/wasm';
import { describe, expect, test } from 'vitest';
import { segmentKey } from '../src/index.ts';
import { firstDifference, Rig, readValue, seededRandom, times } from './segment-rig.ts';

const MIB = 2 ** 20;

function noise(seed: number, rowCount: number): bigint[] {
  const random = seededRandom(seed);
  return times(rowCount, () => BigInt(random(2 ** 30)) * BigInt(random(2 ** 30)));
}

const labels = (index: number, rowCount: number): Buffer[] => times(rowCount, (row) => Buffer.from(`${index} ${row}`));

describe('loading on demand', () => {
  test('a few rows cost a small part of the column, once', async () => {
    const rig = new Rig();
    const values = noise(1, 40 * BLOCK_ROWS);
    const segment = await rig.write(BIGINT, values);
    const pins = rig.cache.pins();
    const column = rig.cache.column(segment, 0, BIGINT, pins);
    column.load(100_000, 10);
    expect(readValue(rig.heap, column.vector, 100_009, BIGINT)).toBe(values[100_009]);
    expect(rig.store.bytesRead).toBeLessThan(segment.sizeBytes / 8);
    column.load(0, values.length);
    column.load(0, values.length);
    expect(rig.store.bytesRead).toBe(segment.sizeBytes);
  });

  test('a search, or a selected row, costs one page of a dictionary', async () => {
    const rig = new Rig();
    const values = labels(0, 50_000);
    const segment = await rig.write(BYTES, values);
    const column = rig.cache.column(segment, 0, BYTES, rig.cache.pins());
    column.load(0, values.length);
    const dictionary = column.vector.dictionary ?? expect.unreachable();
    rig.store.readCount = 0;
    expect(dictionary.sorted?.search(values[777]).found).toBe(true);
    expect(rig.store.readCount).toBe(1);
    const rows = Uint32Array.of(12_345, 40_000);
    dictionary.loadFor(column.vector, new Arena(rig.heap).store(rows), rows.length);
    for (const row of rows) expect(readValue(rig.heap, column.vector, row, BYTES)).toEqual(values[row]);
    expect(rig.store.readCount).toBe(3);
  });

  test('many rows whose strings sort together cost only their pages, and scattered ones load all', async () => {
    const rig = new Rig();
    const values = [...labels(1, 2000), ...labels(0, 80_000)];
    const segment = await rig.write(BYTES, values);
    const column = rig.cache.column(segment, 0, BYTES, rig.cache.pins());
    column.load(0, values.length);
    const dictionary = column.vector.dictionary ?? expect.unreachable();
    const firstWrong = (count: number): number =>
      firstDifference(
        times(count, (row) => readValue(rig.heap, column.vector, row, BYTES)),
        values.slice(0, count),
      );
    rig.store.readCount = 0;
    dictionary.loadFor(column.vector, 0, 2000);
    expect(rig.store.readCount).toBeLessThanOrEqual(2);
    expect(firstWrong(2000)).toBe(-1);
    dictionary.loadFor(column.vector, 0, 60_000);
    expect(firstWrong(values.length)).toBe(-1);
  });

  test('columns above 4 GiB read as those below do', async () => {
    const rig = new Rig(5 * 1024 * MIB);
    rig.heap.allocate(4100 * MIB);
    const values = [...labels(0, 20_000), null];
    expect(firstDifference(rig.read(await rig.write(BYTES, values), BYTES), values)).toBe(-1);
  });
});

describe('eviction', () => {
  test('takes the least recently used column, and never a pinned one', async () => {
    const rig = new Rig();
    const [pinned, reused, idle] = await Promise.all(times(3, (index) => rig.write(BYTES, labels(index, 10))));
    const columnOf = ({ id }: Segment, pins = rig.cache.pins()) => {
      const column = rig.cache.column({ id }, 0, BYTES, pins);
      pins.release();
      return column;
    };
    const before = [rig.cache.column(pinned, 0, BYTES, rig.cache.pins()), columnOf(reused), columnOf(idle)];
    columnOf(reused);
    expect(rig.heap.zones.reclaimer.evictOldest(0)).toBe(true);
    expect([pinned, reused, idle].map((segment, index) => columnOf(segment) === before[index])).toEqual([
      true,
      true,
      false,
    ]);
    rig.evictAll();
    expect(columnOf(pinned)).toBe(before[0]);
    expect(rig.heap.zones.reclaimer.evictOldest(0)).toBe(false);
  });

  test('lets a small heap read thousands of segments that do not fit together', async () => {
    const rig = new Rig(4 * MIB);
    const contents = times(2500, (index) => noise(index, index % 250 === 0 ? 40_000 : 3));
    const segments = await Promise.all(contents.map((values) => rig.write(BIGINT, values)));
    const isWrong = (segment: Segment, index: number): boolean =>
      firstDifference(rig.read(segment, BIGINT), contents[index]) >= 0;
    expect([segments.findIndex(isWrong), segments.findLastIndex(isWrong)]).toEqual([-1, -1]);

    const pins = rig.cache.pins();
    expect(() => segments.map(({ id }) => rig.cache.column({ id }, 0, BIGINT, pins))).toThrow(/Out of memory/);
    pins.release();
    rig.evictAll();
    expect(rig.heap.usedBytes).toBe(0);
  });
});

describe('threads', () => {
  const THREADS = 3;

  async function readOnThreads(rig: Rig, segments: readonly Segment[], rounds: number) {
    const waiting = new Int32Array(new SharedArrayBuffer(4)).fill(THREADS);
    const common = { heap: rig.heap.shared, shared: rig.shared, files: rig.store.files, segments, rounds, waiting };
    const script = new URL('./column-cache-thread.ts', import.meta.url);
    const workers = times(THREADS, (index) => new Worker(script, { workerData: { ...common, seed: 1000 * index } }));
    const reports = (await Promise.all(workers.map((worker) => once(worker, 'message')))).flat();
    const total = (field: string): number => reports.reduce((sum, report) => sum + report[field], 0);
    return { wrongCount: total('wrongCount'), bytesRead: total('bytesRead') };
  }

  test('decode each page once between them', async () => {
    const rig = new Rig();
    const segment = await rig.write(BYTES, labels(0, 100_000));
    rig.cache.column(segment, 0, BYTES, rig.cache.pins());
    const layoutBytes = rig.store.bytesRead;
    const bytesRead = segment.sizeBytes + (THREADS - 1) * layoutBytes;
    expect(await readOnThreads(rig, [segment], 1)).toEqual({ wrongCount: 0, bytesRead });
  });

  test("read rightly while they evict each other's columns", async () => {
    const rig = new Rig(2 * MIB);
    const segments = await Promise.all(times(40, (index) => rig.write(BYTES, labels(index, 3000))));
    expect((await readOnThreads(rig, segments, 300)).wrongCount).toBe(0);
    rig.evictAll();
    expect(rig.heap.usedBytes).toBe(0);
  });
});

describe('a damaged file is a coded error', () => {
  const DAMAGED = expect.objectContaining({ kind: 'damagedFile' });

  test.for<[string, SqlType, Value[]]>([
    ['numbers', BIGINT, [...noise(5, 40), null]],
    ['strings', BYTES, [...labels(0, 1500), null]],
  ])('wherever a bit of its %s flips, and reads again once it is mended', async ([, type, values]) => {
    const rig = new Rig();
    const segment = await rig.write(type, values);
    const file = rig.store.files.get(segmentKey(segment.id)) ?? expect.unreachable();
    for (let offset = 0; offset < file.length; offset += offset < 300 ? 1 : 13) {
      rig.evictAll();
      file[offset] ^= 1 << (offset % 8);
      expect(() => rig.read(segment, type)).toThrow(DAMAGED);
      file[offset] ^= 1 << (offset % 8);
    }
    expect(firstDifference(rig.read(segment, type), values)).toBe(-1);
  });

  test('where it is not the file that the table expects', async () => {
    const rig = new Rig();
    const { id } = await rig.write(BIGINT, [1n]);
    expect(() => rig.cache.column({ id }, 0, BYTES, rig.cache.pins())).toThrow(DAMAGED);
    expect(() => rig.cache.column({ id }, 1, BIGINT, rig.cache.pins())).toThrow(DAMAGED);
  });
});
