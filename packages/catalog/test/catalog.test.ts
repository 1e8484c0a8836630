import { BYTES } from '@quern/core';
import { SEGMENT_PREFIX, segmentKey } from '@quern/storage';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Catalog, type Change } from '../src/index.ts';
import { type Fault, FaultyStore } from './faulty-store.ts';
import { createTable, DROP_TABLE, reopen, SCHEMA, segmentIds, setUp, stage, tableNames } from './rig.ts';

const OFTEN = { retentionMs: 0, entriesPerCheckpoint: 2 };

describe('commits', () => {
  it('keeps every kind of value across a restart', async () => {
    const { store, catalog } = await setUp();
    const column = {
      id: 0,
      name: '$integer',
      type: BYTES,
      default: { kind: 'value', value: Uint8Array.of(0, 255) },
    } as const;
    const statistics = {
      0: { sketch: Uint8Array.of(7, 1), nullCount: 0, bounds: { min: -(10n ** 38n), max: 2n ** 64n } },
      1: { sketch: new Uint8Array(), nullCount: 1, bounds: { min: -0, max: Infinity } },
    };
    await catalog.submit([createTable('__proto__', { columns: [column], sortKey: [0], comment: 'é\n😀' })]);
    await catalog.submit([stage(store, catalog, { statistics }).change]);
    expect((await reopen(store)).snapshot.tables('d')).toEqual(catalog.snapshot.tables('d'));
  });

  it('reads format 1 as it was first written', async () => {
    const entry =
      'quern-catalog 1 f77610d4\n{"sequence":1,"id":"x-1","commits":[{"timeMicros":1,"horizonMicros":0,"changes":[{"kind":"createDatabase","database":"d"}]}]}\n';
    const store = new FaultyStore(new Map([['log/000000000001.commit', Buffer.from(entry)]]));
    expect((await reopen(store)).snapshot.databases()).toEqual(['d']);
  });

  it.each<[Change, number]>([
    [{ kind: 'createDatabase', database: 'd' }, 1007],
    [{ kind: 'dropDatabase', database: 'x' }, 1008],
    [{ kind: 'createTable', database: 'x', name: 't', schema: SCHEMA }, 1049],
    [createTable('t'), 1050],
    [{ kind: 'dropTable', database: 'd', name: 'x' }, 1051],
  ])('applies nothing of a commit that ends with %j', async (change, code) => {
    const { store, catalog } = await setUp();
    await expect(catalog.submit([createTable('u'), change])).rejects.toMatchObject({ code });
    expect([tableNames(catalog), tableNames(await reopen(store))]).toEqual([['t'], ['t']]);
  });

  it('refuses rows for a table that was replaced', async () => {
    const { store, catalog } = await setUp();
    const { change } = stage(store, catalog);
    await catalog.submit([DROP_TABLE, createTable('t')]);
    await expect(catalog.submit([change])).rejects.toMatchObject({ kind: 'writeConflict' });
  });

  it('leaves earlier snapshots alone, and shares untouched tables with them', async () => {
    const { store, catalog } = await setUp();
    await catalog.submit([createTable('u')]);
    const before = catalog.snapshot;
    await catalog.submit([stage(store, catalog).change]);
    expect(before.table('d', 't')?.segments).toEqual([]);
    expect(catalog.snapshot.table('d', 'u')).toBe(before.table('d', 'u'));
  });

  it('writes little per commit and reads little on opening, however long the log', async () => {
    const { store, catalog } = await setUp();
    for (let count = 0; count < 2500; count++) await catalog.submit([stage(store, catalog).change]);
    await catalog.close();
    expect(store.bytesWritten / 2500).toBeLessThan(2000);
    expect(await store.list('checkpoints/')).toHaveLength(1);
    store.reads = 0;
    expect(segmentIds(await reopen(store))).toEqual(segmentIds(catalog));
    expect(store.reads).toBeLessThan(510);
    expect((await store.list('log/')).length).toBeLessThan(510);
  });

  it('keeps views and collations in a checkpoint', async () => {
    const { store, catalog } = await setUp(OFTEN);
    const view = { database: 'e', name: 'v', sql: 'SELECT 1', headings: ['1'], columnNames: ['one'] };
    await catalog.submit([
      { kind: 'createDatabase', database: 'e', collation: 'utf8mb4_bin' },
      { kind: 'createView', view, replace: false },
    ]);
    for (let count = 0; count < 3; count++) await catalog.submit([]);
    await catalog.close();
    expect(await store.list('checkpoints/')).toHaveLength(1);
    expect((await reopen(store)).snapshot.contents).toEqual(catalog.snapshot.contents);
  });
});

describe('group commit', () => {
  it('writes one entry for what is submitted together, which readers see only once it is durable', async () => {
    const { catalog } = await setUp();
    const { sequence } = catalog.snapshot.position;
    const results = Promise.allSettled([...'abac'].map((name) => catalog.submit([createTable(name)])));
    expect([catalog.tip.tables('d').length, tableNames(catalog)]).toEqual([4, ['t']]);
    expect(await results).toMatchObject([{}, {}, { reason: { code: 1050 } }, { status: 'fulfilled' }]);
    expect([catalog.snapshot.position.sequence, tableNames(catalog)]).toEqual([sequence + 1, [...'abct']]);
  });

  it('fails what was checked against a commit that failed', async () => {
    const { store, catalog } = await setUp();
    const followers: Promise<unknown>[] = [];
    store.nextFault = () => {
      followers.push(Promise.allSettled([catalog.submit([createTable('b')]), catalog.whenDurable()]));
      store.nextFault = () => undefined;
      return 'diskFull';
    };
    await expect(catalog.submit([createTable('a')])).rejects.toMatchObject({ code: 1021 });
    expect(await followers[0]).toMatchObject([{ reason: { code: 1213 } }, { reason: { code: 1213 } }]);
    await catalog.submit([createTable('b')]);
    expect(tableNames(await reopen(store))).toEqual(['b', 't']);
  });
});

describe('files', () => {
  it("keeps a dropped table's files until no held snapshot has the table", async () => {
    const { store, catalog } = await setUp();
    const { change, key } = stage(store, catalog);
    await catalog.submit([change]);
    const [first, second] = [catalog.hold(), catalog.hold()];
    await catalog.submit([{ kind: 'dropDatabase', database: 'd' }]);
    catalog.hold();
    first.release();
    first.release();
    await catalog.submit([]);
    expect(store.files.has(key)).toBe(true);
    second.release();
    await catalog.close();
    expect(store.files.has(key)).toBe(false);
  });

  it("removes a failed write's segments and no others", async () => {
    const { store, catalog } = await setUp();
    const [failed, running] = [stage(store, catalog), stage(store, catalog)];
    store.nextFault = (key) => (key.startsWith('log/') ? 'diskFull' : undefined);
    await expect(catalog.submit([failed.change])).rejects.toMatchObject({ kind: 'diskFull' });
    await catalog.discard(failed.queryId);
    expect(await store.list(SEGMENT_PREFIX)).toEqual([running.key]);
  });

  it('removes what a crash left behind, and no file that it did not make', async () => {
    const { store, catalog } = await setUp();
    const [kept, orphan] = [stage(store, catalog), stage(store, catalog)];
    await catalog.submit([kept.change]);
    store.files.set('segments/notes.txt', new Uint8Array());
    store.nextFault = () => 'torn';
    await expect(catalog.submit([orphan.change])).rejects.toThrow('may or may not have been committed');
    const restarted = await reopen(new FaultyStore(store.files));
    expect(segmentIds(restarted)).toEqual([kept.id]);
    expect([...store.files.keys()].filter((key) => !key.startsWith('log/'))).toEqual([kept.key, 'segments/notes.txt']);
  });
});

describe('damage', () => {
  const KEY = 'log/000000000002.commit';
  const replace = (from: string, to: string) => (files: Map<string, Uint8Array>) =>
    files.set(KEY, Buffer.from(String(files.get(KEY)).replace(from, to)));

  it.each<[string, (files: Map<string, Uint8Array>) => unknown]>([
    ['fails its checksum', replace('"t"', '"u"')],
    ['has no valid header', (files) => files.set(KEY, new Uint8Array())],
    ['has catalog format 2', replace('catalog 1', 'catalog 2')],
    ['holds entry 1', (files) => files.set(KEY, files.get(KEY.replace('2', '1')) ?? new Uint8Array())],
    ['is missing, and later ones exist', (files) => files.delete(KEY)],
    [
      "is missing, and 'log/000000000003.reached' shows that it was written",
      (files) => files.delete(KEY.replace('2', '3')),
    ],
    [
      "is missing, as is any checkpoint in 'checkpoints/', and segments exist",
      (files) => [...files.keys()].map((key) => key.startsWith('log/') && files.delete(key)),
    ],
  ])('refuses to open, and changes nothing, where an entry %s', async (message, damage) => {
    const { store, catalog } = await setUp();
    await catalog.submit([stage(store, catalog).change]);
    await catalog.close();
    // It is slow to compare.
    store.files.delete('log/reserve');
    damage(store.files);
    const before = new Map(store.files);
    await expect(Catalog.open(store)).rejects.toThrow(message);
    expect(store.files).toEqual(before);
  });
});

it('keeps every acknowledged commit, and the files of every commit, through faults, races and restarts', async () => {
  const fault = fc.constantFrom<Fault>('refused', 'diskFull', 'unanswered', 'torn', 'late');
  const step = fc.record({ writer: fc.nat(1), restart: fc.nat(5), faults: fc.array(fault, { maxLength: 3 }) });
  const property = fc.asyncProperty(fc.array(fc.array(step, { maxLength: 2 }), { size: 'medium' }), async (rounds) => {
    const { store, catalog } = await setUp(OFTEN);
    const writers = [catalog, await Catalog.open(store, OFTEN)];
    const acknowledged: string[] = [];
    const refused: string[] = [];
    const load = async (writer: Catalog) => {
      const { change, id, queryId } = stage(store, writer);
      try {
        await writer.submit([change]);
        acknowledged.push(id);
      } catch (error) {
        if (!String(error).includes('may or may not')) refused.push(id);
        await Promise.allSettled([writer.discard(queryId)]);
      }
    };
    for (const round of rounds) {
      const faults = round.flatMap((step) => step.faults);
      store.nextFault = () => faults.shift();
      const actions = round.map(async ({ writer, restart }) => {
        if (restart === 0) writers[writer] = await Catalog.open(store, OFTEN);
        else await load(writers[writer]);
      });
      await Promise.allSettled(actions);
      store.landLateWrites();
    }
    store.nextFault = () => undefined;
    const committed = segmentIds(await reopen(store));
    expect(committed).toEqual(expect.arrayContaining(acknowledged));
    expect(committed.filter((id) => refused.includes(id))).toEqual([]);
    expect(await store.list(SEGMENT_PREFIX)).toEqual(committed.map(segmentKey).sort());
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});
