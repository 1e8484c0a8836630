// Two coordinators on one store.
import { setImmediate } from 'node:timers/promises';
import { SEGMENT_PREFIX, type Store, segmentKey } from '@quern/storage';
import fc from 'fast-check';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Catalog } from '../src/index.ts';
import { createTable, DROP_TABLE, edit, reopen, segmentIds, setUp, stage, tableNames } from './rig.ts';

const OFTEN = { retentionMs: 0, entriesPerCheckpoint: 2 };
const DEPOSED = { code: 1053, message: expect.stringContaining('Another coordinator has taken over') };

/** Gives a function that ages all evidence of who leads. */
function fakeClock(): () => void {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  return () => vi.advanceTimersByTime(60_000);
}

it('commits nothing of the first once the second has taken over', async () => {
  const { store, catalog } = await setUp();
  const stale = stage(store, catalog);
  await reopen(store);
  expect(store.files.has(stale.key)).toBe(false);
  await expect(catalog.submit([stale.change])).rejects.toMatchObject(DEPOSED);
  await catalog.tenure.ended;
  await expect(catalog.submit([createTable('other')])).rejects.toMatchObject(DEPOSED);
  const last = await reopen(store);
  expect([tableNames(last), segmentIds(last)]).toEqual([['t'], []]);
});

it.each(['a commit', 'a read'])('shows a takeover that has been trimmed from the log to %s', async (use) => {
  const letTimePass = fakeClock();
  const { store, catalog } = await setUp();
  const second = await Catalog.open(store, OFTEN);
  for (const name of 'abcde') await second.submit([createTable(name)]);
  await second.close();
  expect(store.files.has('log/000000000003.commit')).toBe(false);
  letTimePass();
  const attempt = use === 'a read' ? catalog.tenure.confirm() : catalog.submit([createTable('lost')]);
  await expect(attempt).rejects.toMatchObject(DEPOSED);
  expect(tableNames(await reopen(store))).toEqual([...'abcdet']);
});

it('finds a takeover at once when asked to look again', async () => {
  fakeClock();
  const { store, catalog } = await setUp();
  await catalog.tenure.recheck();
  await reopen(store);
  expect(catalog.tenure.isConfirmed).toBe(true);
  await expect(catalog.tenure.recheck()).rejects.toMatchObject(DEPOSED);
});

it('confirms an idle leader without a write, and one whose own entry landed late', async () => {
  const letTimePass = fakeClock();
  const { store, catalog } = await setUp();
  letTimePass();
  const { bytesWritten } = store;
  expect(catalog.tenure.isConfirmed).toBe(false);
  await catalog.tenure.confirm();
  expect([catalog.tenure.isConfirmed, store.bytesWritten]).toEqual([true, bytesWritten]);

  store.nextFault = () => 'late';
  await expect(catalog.submit([createTable('late')])).rejects.toThrow('may or may not');
  store.nextFault = () => undefined;
  store.landLateWrites();
  letTimePass();
  await catalog.tenure.confirm();
  expect([catalog.tenure.isConfirmed, tableNames(catalog)]).toEqual([true, ['late', 't']]);
});

it('leaves the files of a table that the first dropped to the second, which may bring it back', async () => {
  const { store, catalog } = await setUp({ retentionMs: 60_000 });
  const { change, key } = stage(store, catalog);
  await catalog.submit([change]);
  await catalog.submit([DROP_TABLE]);
  const second = await Catalog.open(store, { retentionMs: 60_000 });
  await second.submit([{ kind: 'undropTable', database: 'd', name: 't' }]);
  const pending = stage(store, second);
  await expect(catalog.submit([])).rejects.toMatchObject(DEPOSED);
  await Promise.all([catalog.sweep(), catalog.whenCollected()]);
  expect(await store.list(SEGMENT_PREFIX)).toEqual([key, pending.key].sort());
});

it('sweeps up what lost workers write later, for a failed query or an earlier epoch', async () => {
  const { store, catalog: first } = await setUp();
  const old = stage(store, first);
  const catalog = await Catalog.open(store);
  const [failed, running] = [stage(store, catalog), stage(store, catalog)];
  await catalog.discard(failed.queryId);
  for (const key of [old.key, failed.key, `${failed.key}.0.partial`]) store.files.set(key, new Uint8Array(1));
  await catalog.sweep();
  expect(await store.list(SEGMENT_PREFIX)).toEqual([running.key]);
});

/** Each request takes as many turns of the event loop as `delay` says, before and after it has its effect. */
function slowed(store: Store, delay: () => number): Store {
  const wait = async (): Promise<void> => {
    for (let turns = delay(); turns > 0; turns--) await setImmediate();
  };
  const slowly = <T>(request: () => Promise<T>): Promise<T> => wait().then(request).finally(wait);
  return {
    isRemote: true,
    create: (key, parts) => slowly(() => store.create(key, parts)),
    read: (key) => slowly(() => store.read(key)),
    list: (prefix) => slowly(() => store.list(prefix)),
    remove: (key) => slowly(() => store.remove(key)),
  };
}

it('loses, doubles and deletes nothing while two coordinators take over from each other', async () => {
  const delays = fc.infiniteStream(fc.constantFrom(0, 0, 0, 1, 2, 5, 60));
  const steps = fc.array(fc.constantFrom('add', 'add', 'replace', 'sweep'), { minLength: 10, maxLength: 20 });
  const property = fc.asyncProperty(delays, steps, steps, async (delay, ...scripts) => {
    const { store, catalog } = await setUp(OFTEN);
    await catalog.close();
    const slow = slowed(store, () => delay.next().value);
    const expected = new Set<string>();
    const replaced = new Set<string>();
    const coordinate = async (script: readonly string[]): Promise<void> => {
      let writer = await Catalog.open(slow, OFTEN);
      for (const step of script) {
        if (step === 'sweep') await writer.sweep();
        const { change, id, queryId } = stage(store, writer);
        const gone = step === 'replace' ? segmentIds(writer).slice(0, 1) : [];
        const removal = edit(writer, { removed: Object.fromEntries(gone.map((other) => [other, 2])) });
        try {
          await writer.submit([change, removal]);
          expected.add(id);
          for (const other of gone) replaced.add(other);
        } catch (error) {
          expect(error).toMatchObject(DEPOSED);
          await Promise.all([writer.discard(queryId), writer.sweep()]);
          await writer.close();
          writer = await Catalog.open(slow, OFTEN);
        }
      }
      await writer.close();
    };
    await Promise.all(scripts.map(coordinate));
    const committed = segmentIds(await reopen(store)).sort();
    expect(committed).toEqual([...expected.difference(replaced)].sort());
    expect(await store.list(SEGMENT_PREFIX)).toEqual(committed.map(segmentKey).sort());
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});
