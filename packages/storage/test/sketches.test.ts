import {
  BIGINT,
  DOUBLE,
  decimalType,
  distinctCountOf,
  type SqlType,
  TEXT,
  type Value,
  withNullable,
} from '@quern/core';
import { BLOCK_ROWS } from '@quern/wasm';
import { expect, test } from 'vitest';
import { Rig } from './segment-rig.ts';

const rig = new Rig();

async function statisticsOf(type: SqlType, values: readonly Value[]) {
  return (await rig.write(withNullable(type, true), values, BLOCK_ROWS)).statistics[0];
}

const KINDS: [string, SqlType, (index: number) => Value][] = [
  ['consecutive integers', BIGINT, BigInt],
  ['multiples', BIGINT, (index) => BigInt(index) << 32n],
  ['wide decimals', decimalType(38, 0), (index) => BigInt(index) * 10n ** 25n],
  ['doubles', DOUBLE, (index) => index / 4],
  ['strings', TEXT, (index) => Buffer.from(`key ${index}`)],
];

test.each(KINDS)('sketches count the distinct %s of overlapping segments', async (_, type, valueAt) => {
  for (const count of [4, 200, 10_000]) {
    const values = Array.from({ length: count }, (_, index) => valueAt(index));
    const parts = [values.slice(0, count * 0.75), [null, ...values.slice(count / 4)], values.slice(0, 1), [null]];
    const statistics = await Promise.all(parts.map((part) => statisticsOf(type, part)));
    expect(Math.abs(distinctCountOf(statistics) / count - 1)).toBeLessThan(0.2);
  }
});

test('a sketch of few values is short', async () => {
  expect((await statisticsOf(BIGINT, [7n, 7n, null])).sketch).toHaveLength(2);
  expect(distinctCountOf([await statisticsOf(TEXT, [null])])).toBe(0);
});
