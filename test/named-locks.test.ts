import type { Connection } from 'mysql2/promise';
import { afterAll, expect, test } from 'vitest';
import { connectToDatabase, rowsOf } from './support/client.ts';
import { startTestServer } from './support/server.ts';

const server = await startTestServer();
afterAll(() => server.close());
const watcher = await connectToDatabase(server);
const pair = (): Promise<Connection[]> => Promise.all([connectToDatabase(server), connectToDatabase(server)]);

async function untilWaiting({ threadId }: Connection): Promise<void> {
  const state = () => rowsOf(watcher, `SELECT state FROM information_schema.processlist WHERE id = ${threadId}`);
  await expect.poll(state, { timeout: 30_000 }).toEqual([['waiting for a lock']]);
}

test('a lock keeps others out, past a commit, until it is released', async () => {
  const [holder, other] = await pair();
  await holder.query("DO GET_LOCK('Schema', 0)");
  await holder.commit();
  expect(
    await rowsOf(other, "SELECT GET_LOCK('schema', 0.01), RELEASE_LOCK('schema'), IS_USED_LOCK('schema')"),
  ).toEqual([[0, 0, holder.threadId]]);
  const waiting = rowsOf(other, "SELECT GET_LOCK('schema', -1)");
  await untilWaiting(other);
  await holder.query("DO RELEASE_LOCK('schema')");
  expect(await waiting).toEqual([[1]]);
});

test('the end of a connection frees its locks', async () => {
  const [holder, other] = await pair();
  await holder.query("DO GET_LOCK('ended', 0)");
  holder.destroy();
  expect(await rowsOf(other, "SELECT GET_LOCK('ended', 30)")).toEqual([[1]]);
});

test('preparing a call takes no lock', async () => {
  const statement = await watcher.prepare('SELECT GET_LOCK(?, 10)');
  expect(await rowsOf(watcher, 'SELECT RELEASE_ALL_LOCKS()')).toEqual([[0]]);
  expect((await statement.execute(['prepared']))[0]).toEqual([[1]]);
});

test('a wait that could never end is refused, and KILL ends another', async () => {
  const [first, second] = await pair();
  await first.query("DO GET_LOCK('left', 0)");
  await second.query("DO GET_LOCK('right', 0)");
  const killed = expect(first.query("DO GET_LOCK('right', -1)")).rejects.toMatchObject({ errno: 1317 });
  await untilWaiting(first);
  await expect(second.query("DO GET_LOCK('left', -1)")).rejects.toMatchObject({ errno: 3058 });
  await watcher.query(`KILL QUERY ${first.threadId}`);
  await killed;
  expect(await rowsOf(second, "SELECT RELEASE_LOCK('right'), IS_FREE_LOCK('right')")).toEqual([[1, 1]]);
});
