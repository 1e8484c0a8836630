// Profiles as data, and who may see them.
import type { QueryProfile } from '@quern/core';
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connectToDatabase, rowsOf } from './support/client.ts';
import { startTestServer, type TestServer } from './support/server.ts';

let server: TestServer;
let root: Connection;
let port: number;

beforeAll(async () => {
  server = await startTestServer();
  port = await server.process.httpPort();
  root = await connectToDatabase(server);
  await root.query('CREATE TABLE pay AS SELECT number AS id, number * 1000 AS salary FROM numbers(10)');
  await root.query('CREATE VIEW staff AS SELECT id FROM pay WHERE salary > 4321');
  await root.query('CREATE USER ann, watcher, auditor');
  await root.query('GRANT SELECT, SHOW VIEW ON test.staff TO ann');
  await root.query('GRANT PROCESS ON *.* TO watcher');
  await root.query('GRANT PROCESS, SELECT, SHOW VIEW, FILE ON *.* TO auditor');
});
afterAll(() => server.close());

const ask = (user: string, path: string, body?: string): Promise<Response> =>
  fetch(`http://127.0.0.1:${port}${path}`, {
    method: body === undefined ? 'GET' : 'POST',
    headers: { authorization: `Basic ${btoa(`${user}:`)}` },
    body,
  });
const profiled = (user: string, sql: string) => ask(user, '/query?database=test&profile=true', sql);
const scanOf = ({ fragments }: QueryProfile) => [fragments[0].steps[0].name, fragments[0].steps[0].workers[0]?.rows];

test('a profile comes with its result', async () => {
  const { rows, profile } = await (await profiled('root', 'SELECT * FROM staff')).json();
  expect([rows.length, scanOf(profile)]).toEqual([5, ['Scan', 5]]);
});

test('EXPLAIN gives the same as JSON, with costs only under ANALYZE', async () => {
  const explained = async (words: string) =>
    JSON.parse(`${(await rowsOf(root, `${words} SELECT * FROM staff`))[0][0]}`);
  expect(scanOf(await explained('EXPLAIN ANALYZE FORMAT=JSON'))).toEqual(['Scan', 5]);
  expect(scanOf(await explained('EXPLAIN FORMAT = JSON'))).toEqual(['Scan', undefined]);
  await expect(explained('EXPLAIN FORMAT=TRADITIONAL')).rejects.toMatchObject({ errno: 1235 });
});

test("a view that lends its definer's rights hides the plan", async () => {
  const answer = await (await profiled('ann', 'SELECT * FROM staff')).json();
  expect([answer.row_count, answer.profile]).toEqual([5, undefined]);
});

test("another's profile is for those who could explain anything, unless it may hold a password", async () => {
  const statuses = async (sql: string) => {
    const response = await profiled('ann', sql);
    await response.text();
    const path = `/profile?query_id=${response.headers.get('quern-query-id')}`;
    return Promise.all(['ann', 'watcher', 'auditor', 'nobody'].map(async (user) => (await ask(user, path)).status));
  };
  expect(await statuses('SELECT * FROM numbers(3)')).toEqual([200, 404, 200, 401]);
  expect(await statuses(`SELECT number, 'CREATE USER a IDENTIFIED BY "b"' FROM numbers(3)`)).toEqual([
    200, 404, 404, 401,
  ]);
});

test('recording takes PROCESS, and covers other clients while it is on', async () => {
  const hasProfile = async () => {
    await root.query('SELECT * FROM pay');
    return (await (await ask('root', '/activity')).json()).ended[0].has_profile;
  };
  expect([(await ask('ann', '/recording?on=true', '')).status, await hasProfile()]).toEqual([403, false]);
  expect([(await ask('watcher', '/recording?on=true', '')).status, await hasProfile()]).toEqual([204, true]);
  expect([(await ask('watcher', '/recording?on=false', '')).status, await hasProfile()]).toEqual([204, false]);
});

test('POST /kill stops the statement that it names, and never a later one', async () => {
  const running = async () => (await (await ask('root', '/activity')).json()).running;
  const sleep = async () => {
    const ended = root.query('SELECT SLEEP(500)').catch(({ errno }) => errno);
    await expect.poll(running, { timeout: 30_000 }).toHaveLength(1);
    return { ended, path: `/kill?query_id=${(await running())[0].query_id}` };
  };
  const status = async (user: string, path: string) => (await ask(user, path, '')).status;
  const first = await sleep();
  expect([await status('watcher', first.path), await status('root', first.path), await first.ended]).toEqual([
    403, 204, 1317,
  ]);
  const second = await sleep();
  expect([await status('root', first.path), await status('root', second.path), await second.ended]).toEqual([
    404, 204, 1317,
  ]);
});
