// Cuts the power after every call to the file system that a random workload makes, and restarts from what is left.
import { BIGINT, filesOf, rowSetOf, type Segment, type Table } from '@quern/core';
import { openStore, SEGMENT_PREFIX, type Store, segmentKey } from '@quern/storage';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { Catalog, type Change, type Snapshot, versionOf } from '../src/index.ts';
import { type Random, SimulatedDisk } from './simulated-disk.ts';

const ROUND_MS = 1000;
const RETENTION_MS = 3 * ROUND_MS;
const ROWS = 3;
const TABLE = { database: 'd', name: 't' };
const SCHEMA = { columns: [{ id: 0, name: 'a', type: BIGINT }], sortKey: [] };
const CREATE_TABLE: Change = { kind: 'createTable', ...TABLE, schema: SCHEMA };

beforeAll(() => void vi.useFakeTimers({ toFake: ['Date', 'setInterval', 'clearInterval'] }));
afterAll(() => void vi.useRealTimers());

function seeded(seed: number): Random {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}

const storeOn = (disk: SimulatedDisk): Store => openStore({ kind: 'folder', path: '/var/data' }, disk);
const contentsOf = (fileId: string): string => fileId.repeat(9);
const filesIn = (tables: readonly Table[]): string[] => tables.flatMap(({ segments }) => segments.flatMap(filesOf));

/** Commits of every kind, with checkpoints, trimming and collection going on beside them. */
class Workload {
  /** The tip after each commit. Those before `acknowledged` must not come back. */
  readonly tips: Snapshot[];
  acknowledged = 0;
  private readonly catalog: Catalog;
  private readonly store: Store;
  private readonly random: Random;

  constructor(catalog: Catalog, store: Store, random: Random) {
    this.catalog = catalog;
    this.store = store;
    this.random = random;
    this.tips = [catalog.snapshot];
  }

  async run(rounds: number): Promise<void> {
    await this.commit([{ kind: 'createDatabase', database: 'd' }, CREATE_TABLE]);
    for (let round = 0; round < rounds; round++) {
      await Promise.all(Array.from({ length: 1 + this.random(3) }, () => this.statement()));
      vi.advanceTimersByTime(ROUND_MS);
    }
  }

  private async commit(changes: readonly Change[]): Promise<void> {
    const before = this.catalog.tip;
    const durable = this.catalog.submit(changes);
    const index = this.catalog.tip === before ? 0 : this.tips.push(this.catalog.tip) - 1;
    await durable;
    this.acknowledged = Math.max(this.acknowledged, index);
  }

  private async statement(): Promise<void> {
    const { snapshot, release } = this.catalog.hold();
    const queryId = this.catalog.newQueryId();
    const segment = { id: `${queryId}-0`, rowCount: ROWS, sizeBytes: 1, statistics: {} };
    await this.store.create(segmentKey(segment.id), [Buffer.from(contentsOf(segment.id))]);
    const table = snapshot.table('d', 't') ?? expect.unreachable();
    await this.commit(this.changes(table, segment)).catch((error) => expect(error.code).toBeOneOf([1213, 1146]));
    await this.catalog.discard(queryId);
    release();
  }

  private changes(table: Table, segment: Segment): Change[] {
    const load = { kind: 'editRows', ...versionOf(table), added: [segment], deleted: {} } as const;
    const target = table.segments[this.random(table.segments.length)];
    const choice = this.random(12);
    if (!target || choice < 3) return [load, { kind: 'useLabel', database: 'd', label: segment.id }];
    if (choice < 4) return [{ ...load, added: [{ ...segment, bytes: Uint8Array.of(1, 2) }] }];
    if (choice < 7) {
      const rows = rowSetOf(Uint32Array.of(this.random(ROWS)));
      const borrowed = [{ id: target.id, bytes: target.bytes, columns: [0], rows }];
      return [{ ...load, added: [{ ...segment, borrowed }], deleted: { [target.id]: rows } }];
    }
    if (choice < 9) return [{ ...load, removed: { [target.id]: ROWS - (target.deleted?.count ?? 0) } }];
    if (choice < 10) return [{ kind: 'alterTable', ...versionOf(table), schema: SCHEMA, segments: [segment] }];
    const drop: Change = { kind: 'dropTable', ...TABLE, purge: this.random(2) === 0 };
    return [drop, choice < 11 ? CREATE_TABLE : { kind: 'undropTable', ...TABLE }];
  }
}

interface Crash {
  readonly disk: SimulatedDisk;
  /** The indexes of the first and the last of the tips that a restart may find. */
  readonly least: number;
  readonly most: number;
}

/** Typed arrays print alike whatever memory they are in. */
function summaryOf(snapshot: Snapshot): string {
  const labels = snapshot.contents.get('d')?.labels.toStored();
  return JSON.stringify([snapshot.databases(), snapshot.allTables(), labels]);
}

async function expectFiles(store: Store, tables: readonly Table[]): Promise<void> {
  for (const id of new Set(filesIn(tables))) {
    if (String(await store.read(segmentKey(id))) !== contentsOf(id)) throw new Error(`${id} is not whole`);
  }
}

/** Gives the disk as a second crash, during the restart, could leave it. */
async function expectRecovery(crash: Crash, tips: readonly Snapshot[], random: Random): Promise<SimulatedDisk> {
  const { disk, least, most } = crash;
  let [again, steps] = [disk, 0];
  disk.onStep = () => {
    if (random(++steps) === 0) again = disk.afterCrash();
  };
  // The longest retention shows all that the log still promises.
  const store = storeOn(disk);
  const catalog = await Catalog.open(store, { retentionMs: Date.now() });
  await catalog.close();
  const { snapshot } = catalog;
  expect(tips.slice(least, most + 1).map(summaryOf)).toContain(summaryOf(snapshot));
  await expectFiles(store, [...snapshot.allTables(), ...snapshot.drops.flatMap(({ table }) => table ?? [])]);

  const retained = tips.slice(0, least + 1).filter((tip) => tip.position.timeMicros >= snapshot.position.horizonMicros);
  const past = retained[random(retained.length)];
  if (past) {
    const found = (await catalog.holdAsOf(past.position.timeMicros / 1000)).snapshot;
    expect(summaryOf(found)).toBe(summaryOf(past.withoutPurged(snapshot)));
    await expectFiles(store, found.allTables());
  }
  const everCommitted = new Set(filesIn(tips.slice(0, most + 1).flatMap((tip) => tip.allTables())).map(segmentKey));
  expect((await store.list(SEGMENT_PREFIX)).filter((key) => !everCommitted.has(key))).toEqual([]);
  return again;
}

async function crashAtEveryStep(seed: number, retentionMs: number, sabotage: Partial<SimulatedDisk> = {}) {
  const random = seeded(seed);
  const disk = Object.assign(new SimulatedDisk(random), sabotage);
  const crashes: Crash[] = [];
  let workload: Workload | undefined;
  disk.onStep = () => {
    const [least, most] = workload ? [workload.acknowledged, workload.tips.length - 1] : [0, 0];
    crashes.push({ disk: disk.afterCrash(), least, most });
  };
  const store = storeOn(disk);
  const catalog = await Catalog.open(store, { retentionMs, entriesPerCheckpoint: 3 });
  workload = new Workload(catalog, store, random);
  await workload.run(12);
  await catalog.close();
  disk.onStep();
  for (const crash of crashes) {
    const again = await expectRecovery(crash, workload.tips, random);
    if (random(8) === 0) await expectRecovery({ ...crash, disk: again }, workload.tips, random);
  }
  return store;
}

it.each([
  [1, 0],
  [2, RETENTION_MS],
])('keeps each acknowledged commit, whole, and nothing else (seed %i, retention %i)', async (seed, retentionMs) => {
  const store = await crashAtEveryStep(seed, retentionMs);
  expect(await store.list('log/')).not.toContain('log/000000000001.commit');
});

it.each(['syncFile', 'syncFolder'])('would notice a store without %s', async (call) => {
  await expect(crashAtEveryStep(1, 0, { [call]: async () => {} })).rejects.toThrow();
});

it('fails commits on a full disk, and can still restart, and purge a table to make room', async () => {
  const disk = new SimulatedDisk(seeded(1));
  const store = storeOn(disk);
  const first = await Catalog.open(store);
  const segment = { id: `${first.newQueryId()}-0`, rowCount: 1, sizeBytes: 1, statistics: {} };
  await store.create(segmentKey(segment.id), [new Uint8Array(2 ** 20)]);
  await first.submit([
    { kind: 'createDatabase', database: 'd' },
    { ...CREATE_TABLE, segments: [segment] },
  ]);
  await first.close();
  disk.capacityBytes = disk.usedBytes;

  const catalog = await Catalog.open(store);
  const createOther = () => catalog.submit([{ ...CREATE_TABLE, name: 'other' }]);
  await expect(createOther()).rejects.toMatchObject({ code: 1021, message: expect.stringContaining('PURGE') });
  await catalog.submit([{ kind: 'dropTable', ...TABLE }]);
  await expect(createOther()).rejects.toMatchObject({ code: 1021 });
  await catalog.submit([{ kind: 'undropTable', ...TABLE }]);
  await catalog.submit([{ kind: 'dropTable', ...TABLE, purge: true }]);
  await catalog.whenCollected();
  await createOther();
  await catalog.close();
  expect(catalog.snapshot.allTables()).toMatchObject([{ name: 'other' }]);
  expect(await store.list('log/')).toContain('log/reserve');
});

it('keeps the room of a reserve that an earlier run spent, and removes the scraps of one', async () => {
  const disk = new SimulatedDisk(seeded(1));
  const store = storeOn(disk);
  await store.create('log/reserve.0.partial', [new Uint8Array(100)]);
  const first = await Catalog.open(store);
  await first.submit([{ kind: 'createDatabase', database: 'd' }, CREATE_TABLE]);
  await first.close();
  expect(await store.list('log/reserve')).toEqual(['log/reserve']);
  disk.capacityBytes = disk.usedBytes;
  await (await Catalog.open(store)).close();

  const catalog = await Catalog.open(store, { entriesPerCheckpoint: 1_000_000 });
  const createOthers = async () => {
    for (let count = 0; ; count++) await catalog.submit([{ ...CREATE_TABLE, name: `other${count}` }]);
  };
  await expect(createOthers()).rejects.toMatchObject({ code: 1021 });
  expect(disk.capacityBytes - disk.usedBytes).toBeGreaterThan(200_000);
  await catalog.submit([{ kind: 'dropTable', ...TABLE, purge: true }]);
  await catalog.close();
});
