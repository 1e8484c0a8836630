// Workers that are killed, frozen, cut off and drained while statements run.
import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { rowsOf } from '../support/client.ts';
import { countOf, PATIENCE, Rig, SLOW_ANSWER, SLOW_ROW_COUNT, SLOW_ROWS, SLOW_SUM, signal } from './faults/rig.ts';

const RETRY = 'running the query again';
const STATES = 'SELECT state FROM system.nodes WHERE threads > 0 ORDER BY 1';

async function startCluster(...secondWorkerFlags: string[]) {
  const rig = await Rig.create();
  const [coordinator, address] = await rig.coordinator('--retention=0');
  const workers = await Promise.all([rig.worker(address), rig.worker(address, ...secondWorkerFlags)]);
  return { rig, coordinator, address, workers, sql: await rig.connect(coordinator) };
}

test('a write whose worker freezes commits once, and what that worker writes later is removed', async () => {
  const { rig, coordinator, workers, sql } = await startCluster();
  await sql.query('CREATE TABLE t (number BIGINT, padding TEXT)');
  const insert = `INSERT INTO t SELECT number, SHA2(number, 512) FROM ${SLOW_ROWS}`;
  const { result } = await rig.holdUp(workers, () => sql.query(insert));
  signal(workers[0], 'SIGSTOP');
  await rig.releaseBrake();
  await result;
  const retried = coordinator.logs.find(({ msg }) => msg === RETRY);
  expect(retried?.reason).toMatch(/silent/);
  const committed = await rig.filesIn('segments');
  expect(committed.filter((name) => name.startsWith(String(retried?.queryId)))).toEqual([]);

  // It may have stopped before it wrote anything, so one such file is made for it.
  await writeFile(join(rig.dataDir, 'segments', `${retried?.queryId}-late.seg`), '');
  signal(workers[0], 'SIGCONT');
  await vi.waitFor(async () => expect(await rig.filesIn('segments')).toEqual(committed), PATIENCE);
  expect(await rowsOf(sql, 'SELECT COUNT(*), SUM(number) FROM t')).toEqual(SLOW_ANSWER);
});

test('an export starts again when a worker dies, but rows for a client end in an error', async () => {
  const { rig, coordinator, address, workers, sql } = await startCluster();
  const wide = `SELECT number, REPEAT('x', 5000) AS x FROM numbers(1000) UNION ALL SELECT number, 'y' FROM ${SLOW_ROWS}`;
  const exported = await rig.holdUp(workers, () => sql.query(`${wide} INTO OUTFILE 'out.csv'`));
  await vi.waitUntil(async () => (await rig.bytesIn('import')) > 2 ** 20, PATIENCE);
  await workers[0].stop('SIGKILL');
  await rig.releaseBrake();
  expect((await exported.result)[0]).toMatchObject({ affectedRows: 1000 + SLOW_ROW_COUNT });
  expect(await rig.filesIn('import')).toEqual(['out.csv']);
  const lines = (await readFile(join(rig.dataDir, 'import/out.csv'), 'utf8')).trimEnd().split('\n');
  expect(lines.filter((line) => /^\d/.test(line))).toHaveLength(1000 + SLOW_ROW_COUNT);
  expect(new Set(lines).size).toBe(lines.length);

  const joined = await rig.worker(address);
  const { result } = await rig.holdUp([joined], () => sql.query(wide));
  const other = await rig.connect(coordinator);
  const sentRows =
    "SELECT COUNT(*) FROM system.queries WHERE row_count > 0 AND kind = 'select' AND query LIKE 'SELECT number%' AND query NOT LIKE '%OUTFILE%'";
  await vi.waitFor(async () => expect(await rowsOf(other, sentRows)).toEqual([[1]]), PATIENCE);
  await joined.stop('SIGKILL');
  await expect(result).rejects.toMatchObject({ errno: 1158, message: expect.stringContaining('already sent') });
});

test('a slow query runs again although its first few rows were ready long before its worker died', async () => {
  const { rig, workers, sql } = await startCluster();
  const query = `SELECT number FROM numbers(3) UNION ALL SELECT SUM(number) FROM ${SLOW_ROWS}`;
  const { result } = await rig.holdUp(workers, () => rowsOf(sql, query));
  await setTimeout(2000);
  await workers[0].stop('SIGKILL');
  await rig.releaseBrake();
  expect((await result).flat().sort()).toEqual([0, 1, 2, SLOW_ANSWER[0][1]]);
});

test('a pause of the coordinator loses no worker, and a frozen worker does not hold up KILL', async () => {
  const { rig, coordinator, workers, sql } = await startCluster();
  const paused = await rig.holdUp(workers, () => rowsOf(sql, SLOW_SUM));
  signal(coordinator, 'SIGSTOP');
  await setTimeout(4500);
  signal(coordinator, 'SIGCONT');
  await rig.releaseBrake();
  expect(await paused.result).toEqual(SLOW_ANSWER);
  expect([countOf(coordinator, RETRY), countOf(coordinator, 'worker left')]).toEqual([0, 0]);

  const killer = await rig.connect(coordinator);
  const killed = await rig.holdUp(workers, () => rowsOf(sql, SLOW_SUM));
  signal(workers[0], 'SIGSTOP');
  await killer.query(`KILL QUERY ${sql.threadId}`);
  await expect(killed.result).rejects.toMatchObject({ errno: 1317 });
  expect(countOf(coordinator, 'worker left')).toBe(0);
});

test('a worker whose link to a peer stalls is left out until it heals', async () => {
  const sockets: Socket[] = [];
  let isStalled = false;
  const spare = createServer().listen(0, '127.0.0.1');
  const relay = createServer((near) => {
    const far = connect(port, '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.push(from.on('data', (bytes) => isStalled || to.write(bytes)).on('error', () => to.destroy()));
    }
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void relay.close());
  await Promise.all([once(spare, 'listening'), once(relay, 'listening')]);
  const [port, relayPort] = [spare, relay].map((server) => (server.address() as AddressInfo).port);
  spare.close();
  const { rig, coordinator, workers, sql } = await startCluster(
    `--rpc-port=${port}`,
    `--advertise=127.0.0.1:${relayPort}`,
  );

  const { result } = await rig.holdUp(workers, () => rowsOf(sql, SLOW_SUM));
  isStalled = true;
  await rig.releaseBrake();
  expect(await result).toEqual(SLOW_ANSWER);
  expect(await rowsOf(sql, STATES)).toEqual([['active'], ['isolated']]);
  isStalled = false;
  for (const socket of sockets) socket.destroy();
  await vi.waitFor(async () => expect(await rowsOf(sql, STATES)).toEqual([['active'], ['active']]), PATIENCE);
  expect(await rowsOf(sql, SLOW_SUM)).toEqual(SLOW_ANSWER);
  expect(countOf(coordinator, 'worker left')).toBe(0);
});

test('SIGTERM lets a worker finish its query, and the next query waits for a worker', async () => {
  const { rig, coordinator, address, workers, sql } = await startCluster('--drain-time=0');
  const drained = await rig.holdUp(workers, () => rowsOf(sql, SLOW_SUM));
  const exit = workers[0].stop();
  await workers[0].waitFor(/draining/);
  await rig.releaseBrake();
  expect([await drained.result, await exit, countOf(coordinator, RETRY)]).toEqual([SLOW_ANSWER, 0, 0]);

  const cutShort = await rig.holdUp([workers[1]], () => rowsOf(sql, SLOW_SUM));
  expect(await workers[1].stop()).toBe(0);
  await rig.releaseBrake();
  await rig.worker(address);
  expect(await cutShort.result).toEqual(SLOW_ANSWER);
});
