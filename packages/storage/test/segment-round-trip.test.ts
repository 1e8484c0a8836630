import {
  BIGINT,
  BYTES,
  DOUBLE,
  datetimeType,
  decimalType,
  INT,
  rangeOfType,
  type SqlType,
  UNSIGNED_BIGINT,
  type Value,
} from '@quern/core';
import { Arena, BLOCK_ROWS, CELL, hashBytes } from '@quern/wasm';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { type SegmentColumn, SegmentWriter } from '../src/index.ts';
import { firstDifference, Rig, seededRandom, storedAt, times, vectorOf } from './segment-rig.ts';

const rig = new Rig();

function integerPools(type: SqlType): fc.Arbitrary<Value[]> {
  const { min, max } = rangeOfType(type) ?? { min: 0n, max: 0n };
  const clamp = (value: bigint): bigint => (value < min ? min : value > max ? max : value);
  const edges = [min, max, 0n, -1n, 2n ** 63n - 1n, 2n ** 63n, -(2n ** 63n), 2n ** 53n + 1n].map(clamp);
  const anywhere = fc.oneof(fc.constantFrom(...edges), fc.bigInt({ min, max }));
  const offsets = fc
    .constantFrom(1n, 255n, 256n, 65_535n, 65_536n, 2n ** 32n - 1n, 2n ** 32n)
    .chain((span) => fc.array(fc.bigInt(0n, span)).map((inner) => [0n, span, ...inner]));
  const stepped = fc
    .tuple(anywhere, fc.constantFrom(1n, -1n, 6n, 1_000_000n), offsets)
    .map(([base, step, all]) => all.map((offset) => clamp(base + step * offset)));
  return fc.oneof(fc.array(anywhere, { minLength: 1 }), stepped);
}

const floatPools = fc.array(fc.oneof(fc.double(), fc.constantFrom(0, -0, Number.NaN, Infinity, -Infinity)), {
  minLength: 1,
});

const stringPools = fc
  .tuple(
    fc.nat(200),
    fc.array(fc.array(fc.constantFrom(0, 1, 97, 255), { maxLength: 20 }), { minLength: 1, size: 'large' }),
  )
  .map(([prefix, tails]) =>
    tails.map((tail) => Buffer.from([...times(tail.length % 2 ? prefix : 0, () => 97), ...tail])),
  );

/** Rows in runs drawn from the pool. The part in use drifts, so that blocks differ in range and width. */
function columnsFrom(pools: fc.Arbitrary<Value[]>): fc.Arbitrary<{ values: Value[]; batchRows: number }> {
  const shape = fc.record({
    pool: pools,
    rowCount: fc.constantFrom(1, 2, 17, 300, BLOCK_ROWS, BLOCK_ROWS + 1, 4 * BLOCK_ROWS + 77),
    longestRun: fc.constantFrom(1, 8, 600, 20_000),
    nullPercent: fc.constantFrom(0, 0, 5, 60, 100),
    batchRows: fc.constantFrom(BLOCK_ROWS, 5000, 99),
    seed: fc.integer(),
  });
  return fc.noShrink(shape).map(({ pool, rowCount, longestRun, nullPercent, batchRows, seed }) => {
    const random = seededRandom(seed);
    const values: Value[] = [];
    while (values.length < rowCount) {
      const reach = Math.ceil(((values.length + 1) / rowCount) * pool.length);
      const value = random(100) < nullPercent ? null : pool[random(rowCount < BLOCK_ROWS ? pool.length : reach)];
      for (let left = 1 + random(longestRun); left > 0 && values.length < rowCount; left--) values.push(value);
    }
    return { values, batchRows };
  });
}

const numbersIn = (values: readonly Value[]): (bigint | number)[] =>
  values.filter((value) => typeof value === 'bigint' || typeof value === 'number');

function boundsOf(numbers: readonly (bigint | number)[]): { min: bigint | number; max: bigint | number } {
  const isLess = (left: bigint | number, right: bigint | number): boolean =>
    left < right || (Object.is(left, -0) && Object.is(right, 0));
  return {
    min: numbers.reduce((least, value) => (isLess(value, least) ? value : least)),
    max: numbers.reduce((greatest, value) => (isLess(greatest, value) ? value : greatest)),
  };
}

function checkZones({ vector, zones }: SegmentColumn, values: readonly Value[]): void {
  expect(zones.min.length).toBe(Math.ceil(values.length / BLOCK_ROWS));
  for (const [block, min] of zones.min.entries()) {
    const first = block * BLOCK_ROWS;
    const rows = values.slice(first, first + BLOCK_ROWS);
    const stored = rows.map((value, row) => {
      if (value === null) return null;
      return vector.width < 8 ? storedAt(rig.heap, vector, first + row) : Number.isNaN(value) ? Infinity : value;
    });
    const present = numbersIn(stored);
    expect(zones.nullCounts[block]).toBe(rows.length - present.length);
    if (present.length === 0) {
      expect(min).toBeGreaterThan(zones.max[block]);
      continue;
    }
    const exact = boundsOf(present);
    expect(min <= exact.min && zones.max[block] >= exact.max).toBe(true);
    const isTight = (edge: number, value: number): boolean => edge === value || Math.abs(edge / value - 1) < 1e-15;
    expect(isTight(min, Number(exact.min)) && isTight(zones.max[block], Number(exact.max))).toBe(true);
  }
}

async function checkRoundTrip(type: SqlType, values: readonly Value[], batchRows = BLOCK_ROWS): Promise<SegmentColumn> {
  const segment = await rig.write(type, values, batchRows);
  expect(segment.rowCount).toBe(values.length);
  expect(firstDifference(rig.read(segment, type), values)).toBe(-1);

  const numbers = numbersIn(values);
  const bounds = numbers.length === 0 || numbers.includes(Number.NaN) ? undefined : boundsOf(numbers);
  const { nullCount, bounds: found } = segment.statistics[0];
  expect({ nullCount, bounds: found }).toEqual({ nullCount: values.filter((value) => value === null).length, bounds });

  const pins = rig.cache.pins();
  const column = rig.cache.column(segment, 0, type, pins);
  const { data, width } = column.vector;
  checkZones(column, values);
  const isClean = (value: Value, row: number): boolean =>
    value !== null || rig.heap.bytes(data + row * width, width).every((byte) => byte === 0);
  expect(values.every(isClean)).toBe(true);
  pins.release();
  return column;
}

describe('a segment gives back its values, with exact statistics and zones', () => {
  const integerTypes = { INT, BIGINT, UNSIGNED_BIGINT, DECIMAL_38: decimalType(38, 2), DECIMAL_65: decimalType(65, 0) };
  test.for<[string, SqlType, fc.Arbitrary<Value[]>]>([
    ...Object.entries(integerTypes).map(([name, type]): [string, SqlType, fc.Arbitrary<Value[]>] => [
      name,
      type,
      integerPools(type),
    ]),
    ['DOUBLE', DOUBLE, floatPools],
    ['BYTES', BYTES, stringPools],
  ])('%s', async ([, type, pools]) => {
    const property = fc.asyncProperty(columnsFrom(pools), async ({ values, batchRows }) => {
      await checkRoundTrip(type, values, batchRows);
    });
    await fc.assert(property, { seed: 20, numRuns: 60 });
    rig.evictAll();
    expect(rig.heap.usedBytes).toBe(0);
  });
});

test.for<[string, SqlType, bigint[], number, bigint]>([
  ['a constant', BIGINT, [-7n, -7n], 0, 1n],
  ['a small range far from zero', BIGINT, [2n ** 62n, 2n ** 62n + 255n], 1, 1n],
  ['a step that would save nothing', BIGINT, [0n, 2n, 4n, 60_000n], 2, 1n],
  ['whole seconds', datetimeType(), [0n, 1_000_000n, 2_000_000_000_000_000n], 4, 1_000_000n],
  ['the two ends of the range', UNSIGNED_BIGINT, [0n, 2n ** 64n - 1n], 1, 2n ** 64n - 1n],
  ['a wide decimal that fits a word', decimalType(38, 0), [-(2n ** 63n), 1n, 2n ** 63n - 1n], 8, 1n],
])('numbers are held narrowly: %s', async ([, type, values, width, step]) => {
  expect((await checkRoundTrip(type, values)).vector).toMatchObject({ width, step });
});

test.for([2, 4, 8])('values of %i bytes that drift up and down take little room', async (width) => {
  const random = seededRandom(width);
  let value = 0n;
  const values = times(5 * BLOCK_ROWS + 3, () => {
    value = BigInt.asUintN(8 * width, value + BigInt(random(15) - 7));
    return value;
  });
  values[1] = 2n ** BigInt(8 * width) - 1n;
  expect((await checkRoundTrip(UNSIGNED_BIGINT, values)).vector.width).toBe(width);
  expect((await rig.write(UNSIGNED_BIGINT, values)).sizeBytes).toBeLessThan(values.length * 0.75);
});

test('a dictionary of many pages is sorted, hashed and searchable', async () => {
  const random = seededRandom(3);
  const distinct = times(70_000, (index) => Buffer.from(`https://example.com/${random(50)}/${index * 2}`));
  const { vector } = await checkRoundTrip(BYTES, [null, Buffer.alloc(0), ...distinct]);
  const sorted = [Buffer.alloc(0), ...distinct.sort(Buffer.compare)];
  const { entries, size, sorted: strings } = vector.dictionary ?? expect.unreachable();
  expect([vector.width, size]).toEqual([4, sorted.length + 1]);
  expect(strings && rig.heap.bytes(strings.bytes, strings.byteLength).equals(Buffer.concat(sorted))).toBe(true);

  const isHashed = rig.runtime.kernel('is hashed', ['address'], (cell) =>
    hashBytes(cell.loadI64(8, CELL.address), cell.loadI32(4, CELL.length)).eq(cell.loadI32(4, CELL.hash)),
  );
  expect(times(size, (code) => isHashed(entries.data + code * CELL.bytes)).includes(0)).toBe(false);

  const isMisplaced = (string: Buffer, index: number): boolean => {
    const [at, after] = [strings?.search(string), strings?.search(Buffer.concat([string, Buffer.of(0)]))];
    return !at?.found || at.code !== index + 1 || after?.found !== false || after.code !== index + 2;
  };
  expect(sorted.slice(0, 5000).findIndex(isMisplaced)).toBe(-1);
  expect(strings?.search(Buffer.of(255))).toEqual({ code: size, found: false });
});

test('strings far larger than a page may differ only in their last byte', async () => {
  const huge = times(20, (index) => Buffer.alloc(1_500_000, 'x').fill(index * 7, 1_499_999));
  await checkRoundTrip(BYTES, [...huge.reverse(), null, huge[3], Buffer.alloc(0)], 4);
});

test('a writer is full at its byte limit, and is empty and usable after finishing', async () => {
  const writer = new SegmentWriter(rig.runtime, [{ id: 0, name: 'text', type: BYTES }], 2 ** 20);
  const arena = new Arena(rig.heap);
  for (const id of ['first', 'second']) {
    const values: Value[] = [];
    while (!writer.isFull) {
      values.push(Buffer.from(`${id} ${values.length}`.padEnd(10_000)));
      writer.append([vectorOf(arena, BYTES, values.slice(-1))], 1);
    }
    expect(values.length).toBeLessThan(110);
    const segment = await writer.finish(rig.store, id);
    expect(firstDifference(rig.read(segment, BYTES), values)).toBe(-1);
  }
  arena.release();
});
