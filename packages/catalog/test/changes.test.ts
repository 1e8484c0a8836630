import { BIGINT, BYTES, rowSetOf } from '@quern/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { type Change, LabelUsedError, versionOf } from '../src/index.ts';
import { Labels } from '../src/labels.ts';
import { NameMap } from '../src/name-map.ts';
import { createTable, edit, reopen, SCHEMA, segmentIds, setUp, stage, tableNames, tableOf } from './rig.ts';

const rows = (...positions: number[]) => rowSetOf(Uint32Array.from(positions));
const CONFLICT = { code: 1213 };

it('deletes each row once, and logs a segment that goes whole without its rows', async () => {
  const { store, catalog } = await setUp();
  const { change, id } = stage(store, catalog, { rowCount: 100_000 });
  await catalog.submit([change, edit(catalog, { deleted: { [id]: rows(0) } })]);
  await expect(catalog.submit([edit(catalog, { deleted: { [id]: rows(0, 1) } })])).rejects.toMatchObject(CONFLICT);
  await expect(catalog.submit([edit(catalog, { removed: { [id]: 100_000 } })])).rejects.toMatchObject(CONFLICT);
  store.bytesWritten = 0;
  const rest = rowSetOf(Uint32Array.from({ length: 99_999 }, (_, index) => index + 1));
  await catalog.submit([edit(catalog, { deleted: { [id]: rest } })]);
  expect(store.bytesWritten).toBeLessThan(500);
  expect(segmentIds(await reopen(store))).toEqual([]);
});

it("gives old segments a new column's statistics, and refuses rows for the old schema", async () => {
  const { store, catalog } = await setUp();
  const statistics = { 0: { nullCount: 1, sketch: new Uint8Array() } };
  const [early, late] = [stage(store, catalog, { statistics }), stage(store, catalog)];
  const columns = [
    { id: 1, name: 'b', type: BIGINT, filler: 7n },
    { id: 2, name: 'c', type: BYTES, filler: new Uint8Array(40) },
    { id: 3, name: 'd', type: BIGINT, filler: null },
  ];
  await catalog.submit([early.change]);
  await catalog.submit([{ kind: 'alterTable', ...versionOf(tableOf(catalog)), schema: { ...SCHEMA, columns } }]);
  await expect(catalog.submit([late.change])).rejects.toMatchObject(CONFLICT);
  const sketch = expect.any(Uint8Array);
  expect(tableOf(await reopen(store)).segments[0].statistics).toEqual({
    1: { nullCount: 0, bounds: { min: 7n, max: 7n }, sketch },
    2: { nullCount: 0, prefixes: { min: new Uint8Array(32), max: new Uint8Array(32) }, sketch },
    3: { nullCount: 2, sketch },
  });
});

it('lowers the AUTO_INCREMENT counter only by altering the table', async () => {
  const { catalog } = await setUp();
  await catalog.submit([edit(catalog, { nextAutoIncrement: 9n }), edit(catalog, { nextAutoIncrement: 5n })]);
  expect(tableOf(catalog).nextAutoIncrement).toBe(9n);
  await catalog.submit([{ kind: 'alterTable', ...versionOf(tableOf(catalog)), schema: SCHEMA, nextAutoIncrement: 1n }]);
  expect(tableOf(catalog).nextAutoIncrement).toBe(1n);
});

it('renames in order, and all or nothing', async () => {
  const { catalog } = await setUp();
  const rename = (name: string, to: string, database = 'd'): Change => ({
    kind: 'renameTable',
    database: 'd',
    name,
    to: { database, name: to },
  });
  const view = { database: 'd', name: 'v', sql: 'SELECT 1', headings: ['1'], columnNames: ['one'] };
  await catalog.submit([createTable('u'), { kind: 'createView', view, replace: false }]);
  await expect(catalog.submit([rename('t', 'x'), rename('u', 'v')])).rejects.toMatchObject({ code: 1050 });
  await expect(catalog.submit([rename('t', 'x', 'e')])).rejects.toMatchObject({ code: 1049 });
  await catalog.submit([rename('t', 'x'), rename('u', 't'), rename('x', 'u')]);
  await catalog.submit([{ kind: 'createDatabase', database: 'e' }, rename('v', 'w', 'e')]);
  expect(catalog.snapshot.allTables().map(({ id, name }) => name + id)).toEqual(['t2', 'u1']);
  expect(catalog.snapshot.views('e')).toEqual([{ ...view, database: 'e', name: 'w' }]);
});

it('lets a label commit once, until its database is dropped', async () => {
  const { store, catalog } = await setUp();
  const label: Change = { kind: 'useLabel', database: 'd', label: 'monday' };
  const first = catalog.submit([label]);
  await expect(catalog.submit([createTable('u'), label])).rejects.toBeInstanceOf(LabelUsedError);
  await first;
  const restarted = await reopen(store);
  expect([restarted.snapshot.hasLabel('d', 'monday'), tableNames(restarted)]).toEqual([true, ['t']]);
  const other = await setUp();
  await other.catalog.submit([
    label,
    { kind: 'dropDatabase', database: 'd' },
    { kind: 'createDatabase', database: 'd' },
  ]);
  expect(other.catalog.snapshot.hasLabel('d', 'monday')).toBe(false);
});

it('keeps the latest 100,000 labels', () => {
  const newer = Array.from({ length: 100_000 }, (_, index) => `label ${index}`);
  const labels = Labels.from({ newer, older: ['ancient'] }).with('latest');
  expect(['ancient', 'label 0', 'latest'].map((label) => labels.has(label))).toEqual([false, true, true]);
});

it('has a map of names that agrees with Map, and never changes an earlier version', () => {
  const steps = fc.array(fc.tuple(fc.nat(200).map(String), fc.nat(3)), { minLength: 100, maxLength: 300 });
  const property = fc.property(steps, (steps) => {
    const model = new Map<string, number>();
    let map = NameMap.of<number>();
    for (const [name, value] of steps) {
      const before = map;
      map = value === 3 ? map.without(name) : map.with(name, value);
      expect(before.get(name)).toBe(model.get(name));
      if (value === 3) model.delete(name);
      else model.set(name, value);
    }
    expect(new Map(map.entries())).toEqual(model);
  });
  fc.assert(property, { seed: 1, numRuns: 10 });
});
