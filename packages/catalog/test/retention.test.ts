import { setImmediate } from 'node:timers/promises';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { Catalog, clockMicros } from '../src/index.ts';
import { numberOf } from '../src/keys.ts';
import { leaseSnapshot } from '../src/lease.ts';
import { createTable, DROP_TABLE, edit, reopen, segmentIds, setUp, stage, TABLE, tableNames } from './rig.ts';

const MINUTE_MS = 60_000;
const OPTIONS = { retentionMs: MINUTE_MS, entriesPerCheckpoint: 4 };
const UNDROP = { kind: 'undropTable', ...TABLE } as const;
const nowMs = () => clockMicros() / 1000;

beforeAll(() => void vi.useFakeTimers({ toFake: ['Date', 'setInterval', 'clearInterval'] }));
afterAll(() => void vi.useRealTimers());

async function idle(catalog: Catalog, ms: number): Promise<void> {
  vi.advanceTimersByTime(ms);
  await setImmediate();
  await catalog.settled();
  await setImmediate();
}

it('reads the catalog as of each commit, within one entry, across checkpoints and after a restart', async () => {
  const { store, catalog } = await setUp(OPTIONS);
  const times: number[] = [];
  for (let count = 0; count < 40; count++) {
    times.push(nowMs());
    const durable = catalog.submit([stage(store, catalog).change]);
    if (count % 2 === 1) await durable;
    // One slow checkpoint could otherwise outlast all the commits.
    if (count === 19) await vi.waitUntil(async () => (await store.list('checkpoints/')).length > 0, { interval: 1 });
  }
  await catalog.close();
  expect((await store.list('history/')).length).toBeGreaterThan(1);
  for (const reader of [catalog, await reopen(store, OPTIONS)]) {
    const held = await Promise.all(times.map((time) => reader.holdAsOf(time)));
    expect(held.map(({ snapshot }) => snapshot.table('d', 't')?.segments.length)).toEqual([...times.keys()]);
  }
  const [oldest, second] = await store.list('history/');
  store.files.set(second, store.files.get(oldest) ?? new Uint8Array());
  await expect(catalog.holdAsOf(numberOf(second) / 1000 - 0.001)).rejects.toThrow(`'${second}' holds other times`);
  store.files.delete(second);
  store.files.set(oldest, Buffer.from(store.files.get(oldest) ?? []).fill(0, 40));
  await expect(catalog.holdAsOf(times[0])).rejects.toThrow(`'${oldest}' fails its checksum`);
  store.files.delete(oldest);
  await expect(catalog.holdAsOf(times[0])).rejects.toMatchObject({ kind: 'damagedFile' });
});

it('refuses the future, and a past that a shorter retention has given up', async () => {
  const { store, catalog } = await setUp(OPTIONS);
  const time = nowMs();
  await expect(catalog.holdAsOf(time + 1000)).rejects.toThrow('in the future');
  await expect(catalog.holdAsOf(time - 2 * MINUTE_MS)).rejects.toMatchObject({ kind: 'beyondRetention' });
  await catalog.submit([DROP_TABLE]);
  await catalog.close();
  await reopen(store, { retentionMs: 0 });
  const longer = await Catalog.open(store, OPTIONS);
  await expect(longer.holdAsOf(time)).rejects.toMatchObject({ kind: 'beyondRetention' });
  await expect(longer.submit([UNDROP])).rejects.toThrow('--retention');
});

it('lets files and history go on an idle server, but not those of a past snapshot that is held', async () => {
  const { store, catalog } = await setUp(OPTIONS);
  const { change, key } = stage(store, catalog);
  const loaded = catalog.submit([change]);
  const time = nowMs();
  await Promise.all([loaded, catalog.submit([DROP_TABLE])]);
  for (let count = 0; count < 5; count++) await catalog.submit([]);
  await vi.waitUntil(async () => (await store.list('checkpoints/')).length > 0, { interval: 1 });
  const held = await catalog.holdAsOf(time);
  await idle(catalog, 2 * MINUTE_MS);
  expect([store.files.has(key), await store.list('history/'), catalog.snapshot.drops]).toEqual([true, [], []]);
  held.release();
  await catalog.close();
  expect(store.files.has(key)).toBe(false);
});

it('brings back the latest dropped table of a name, and its database, after a restart', async () => {
  const { store, catalog } = await setUp(OPTIONS);
  const older = stage(store, catalog);
  await catalog.submit([older.change, DROP_TABLE, createTable('t')]);
  const newer = stage(store, catalog);
  await catalog.submit([newer.change, { kind: 'dropDatabase', database: 'd' }]);
  for (let count = 0; count < 5; count++) await catalog.submit([]);
  await catalog.close();
  const restarted = await Catalog.open(store, OPTIONS);
  await restarted.submit([UNDROP]);
  await expect(restarted.submit([UNDROP])).rejects.toMatchObject({ code: 1050 });
  await restarted.submit([{ ...UNDROP, as: 'u' }]);
  await idle(restarted, 2 * MINUTE_MS);
  expect([tableNames(restarted), segmentIds(restarted)]).toEqual([['t', 'u'], [newer.id]]);
  expect(await store.list('segments/')).toEqual([older.key, newer.key]);
});

it("purges a table's past files too, and its past with them", async () => {
  const { store, catalog } = await setUp(OPTIONS);
  const [first, second] = [stage(store, catalog), stage(store, catalog)];
  await catalog.submit([first.change, createTable('u')]);
  const time = nowMs();
  await catalog.submit([{ ...second.change, removed: { [first.id]: 2 } }]);
  await catalog.submit([{ ...DROP_TABLE, purge: true }]);
  await idle(catalog, 0);
  expect(await store.list('segments/')).toEqual([]);
  expect((await catalog.holdAsOf(time)).snapshot.allTables()).toMatchObject([{ name: 'u' }]);
  await expect(catalog.submit([UNDROP])).rejects.toMatchObject({ code: 1146 });
});

it('keeps a retired file for an update that borrows from it, from the moment that it is submitted', async () => {
  const { store, catalog } = await setUp();
  const lender = stage(store, catalog);
  await catalog.submit([lender.change]);
  const transaction = catalog.hold();
  await catalog.submit([edit(catalog, { removed: { [lender.id]: 2 } })]);
  const borrower = stage(store, catalog, { borrowed: [{ id: lender.id, columns: [0] }] });
  const durable = catalog.submit([borrower.change]);
  transaction.release();
  await durable;
  await idle(catalog, MINUTE_MS);
  expect(await store.list('segments/')).toEqual([lender.key, borrower.key]);
  await catalog.submit([edit(catalog, { removed: { [borrower.id]: 2 } })]);
  await catalog.close();
  expect(await store.list('segments/')).toEqual([]);
});

it.each(['is released', 'lapses'])("keeps the files of another process's lease until it %s", async (end) => {
  const { store, catalog } = await setUp();
  const { change, key } = stage(store, catalog);
  await catalog.submit([change]);
  const lease = await leaseSnapshot(store);
  expect(lease.snapshot.allTables()).toEqual(catalog.snapshot.allTables());
  await catalog.submit([DROP_TABLE]);
  for (let minutes = 0; minutes < 10; minutes++) await idle(catalog, MINUTE_MS);
  expect(store.files.has(key)).toBe(true);
  const [leaseKey] = await store.list('leases/');
  await lease.release();
  if (end === 'lapses') store.files.set(leaseKey, new Uint8Array());
  await idle(catalog, 10 * MINUTE_MS);
  expect([store.files.has(key), await store.list('leases/')]).toEqual([false, []]);
});

it("keeps only one snapshot's files for a hold that asks for no more", async () => {
  const { store, catalog } = await setUp();
  const early = stage(store, catalog);
  await catalog.submit([early.change]);
  const { release } = catalog.holdOnly();
  await catalog.submit([stage(store, catalog).change]);
  await catalog.submit([DROP_TABLE]);
  await catalog.whenCollected();
  expect(await store.list('segments/')).toEqual([early.key]);
  release();
  await catalog.close();
  expect(await store.list('segments/')).toEqual([]);
});
