// Coordinators that stop, restart and take over from each other.
import { once } from 'node:events';
import { answerStandbys, waitForVacancy } from '@quern/catalog';
import { openStore } from '@quern/storage';
import { expect, onTestFinished, test } from 'vitest';
import { rowsOf } from '../support/client.ts';
import { Rig, SLOW_ANSWER, SLOW_SUM, signal } from './faults/rig.ts';

const ROWS = 'SELECT n FROM t ORDER BY n';

test('a standby takes over from a frozen coordinator, which then stands by in its turn', async () => {
  const rig = await Rig.create();
  const [[first, firstAddress], [second, secondAddress]] = [
    await rig.coordinator(),
    await rig.coordinator('--standby'),
  ];
  await rig.worker(`${secondAddress},${firstAddress}`);
  const stale = await rig.connect(first);
  await stale.query('CREATE TABLE t (n INT)');
  await stale.query('INSERT INTO t VALUES (1)');
  expect(second.output).not.toContain('Quern is ready');

  signal(first, 'SIGSTOP');
  const staleRead = expect(stale.query('SHOW TABLES')).rejects.toThrow(/taken over|Connection lost|ECONNRESET/);
  await (await rig.connect(second)).query('INSERT INTO t VALUES (2)');
  signal(first, 'SIGCONT');
  await staleRead;
  await first.waitFor(/Standing by/);
  expect((await fetch(`http://127.0.0.1:${await first.httpPort()}/ready`)).status).toBe(503);

  await second.stop('SIGKILL');
  expect(await rowsOf(await rig.connect(first, 2), ROWS)).toEqual([[1], [2]]);
});

test('a new coordinator takes over at once from an idle one, and gets its workers, also after a restart', async () => {
  const rig = await Rig.create();
  const [placeholder, secondAddress] = await rig.coordinator('--standby');
  await placeholder.stop('SIGKILL');
  const secondPort = `--rpc-port=${secondAddress.split(':')[1]}`;
  const [first, firstAddress] = await rig.coordinator();
  await rig.worker(`${firstAddress},${secondAddress}`);
  const idle = await rig.connect(first);
  await idle.query('CREATE TABLE t AS SELECT 1 AS n');
  const dropped = once(idle, 'error');

  const [second] = await rig.coordinator(secondPort);
  await (await rig.connect(second)).query('INSERT INTO t VALUES (2)');
  await dropped;
  await first.waitFor(/Standing by/);
  expect(await first.stop()).toBe(0);

  await second.stop('SIGKILL');
  const [restarted] = await rig.coordinator(secondPort);
  expect(await rowsOf(await rig.connect(restarted), ROWS)).toEqual([[1], [2]]);
});

test('a coordinator that has lost its workers still answers a row of constants', async () => {
  const rig = await Rig.create();
  const [coordinator, address] = await rig.coordinator();
  const worker = await rig.worker(address);
  const sql = await rig.connect(coordinator);
  await worker.stop('SIGKILL');
  await sql.query("SET max_execution_time = 500, disabled_optimizations = 'constant_row'");
  await expect(sql.query('SELECT 1 + 1')).rejects.toMatchObject({ errno: 3024 });
  await sql.query("SET disabled_optimizations = ''");
  expect(await rowsOf(sql, 'SELECT 1 + 1')).toEqual([[2]]);
});

test('a leader without workers gives way only to a standby that workers call', async () => {
  const store = openStore({ kind: 'folder', path: (await Rig.create()).dataDir });
  const leader = setInterval(() => answerStandbys(store, false), 100);
  onTestFinished(() => clearInterval(leader));
  let questions = 0;
  await waitForVacancy(store, { isSought: () => ++questions > 2, onError: (error) => expect.fail(String(error)) });
  expect([questions, await store.list('standby/')]).toEqual([3, []]);
});

test('SIGTERM closes idle connections, takes no new ones, and lets a statement finish', async () => {
  const rig = await Rig.create();
  const server = rig.serve('--workers=1');
  const [busy, idle] = [await rig.connect(server), await rig.connect(server)];
  const { result } = await rig.holdUp([server], () => rowsOf(busy, SLOW_SUM));
  const exit = server.stop();
  await once(idle, 'error');
  await expect(rig.connect(server)).rejects.toThrow('ECONNREFUSED');
  await rig.releaseBrake();
  expect([await result, await exit]).toEqual([SLOW_ANSWER, 0]);
});

test.each([
  { end: 'a second signal', drainTime: '1h' },
  { end: 'the drain time', drainTime: '200ms' },
])('$end ends a statement that goes on', async ({ end, drainTime }) => {
  const rig = await Rig.create();
  const server = rig.serve(`--drain-time=${drainTime}`);
  const sql = await rig.connect(server);
  const { result } = await rig.holdUp([server], () => rowsOf(sql, SLOW_SUM));
  const exit = server.stop();
  await server.waitFor(/draining/);
  const repeater = setInterval(() => end === 'a second signal' && server.stop('SIGINT'), 100);
  expect(await exit.finally(() => clearInterval(repeater))).toBe(0);
  await expect(result).rejects.toThrow();
});
