import { once } from 'node:events';
import { gzipSync } from 'node:zlib';
import { tableFromIPC } from 'apache-arrow';
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ENDLESS, PATIENCE, waitForState } from './operations/processes.ts';
import { type Answer, answerTo, get, openRequest, post } from './operations/requests.ts';
import { connectToDatabase, rowsOf } from './support/client.ts';
import { startTestServer, type TestServer } from './support/server.ts';

let server: TestServer;
let root: Connection;
let port: number;

beforeAll(async () => {
  server = await startTestServer();
  port = await server.process.httpPort();
  root = await connectToDatabase(server);
  await root.query('CREATE TABLE t (id INT PRIMARY KEY, name TEXT)');
  await root.query(`INSERT INTO t VALUES (1, 'a,"b"\\n'), (2, NULL)`);
  await root.query("CREATE USER guest IDENTIFIED BY 'pass:wörd'");
});
afterAll(() => server.close());

const query = (sql: string, parameters = '', options = {}) =>
  post(port, `/query?database=test&${parameters}`, sql, options);
const failureOf = ({ status, text }: Answer) => [status, JSON.parse(text).error?.code];

/** Of the one HTTP request that is in this state. */
async function connectionIdIn(state: string): Promise<number> {
  const find = async () =>
    (await rowsOf(root, 'SHOW PROCESSLIST')).find((row) => row[0] !== root.threadId && row[6] === state);
  await expect.poll(find, PATIENCE).toBeDefined();
  return Number((await find())?.[0]);
}

describe('POST /query', () => {
  const ROWS = [
    { id: 1, name: 'a,"b"\n' },
    { id: 2, name: null },
  ];
  const SQL = 'SELECT * FROM t ORDER BY id';

  test('gives JSON, JSON Lines, CSV and Arrow', async () => {
    const columns = [
      { name: 'id', type: 'int' },
      { name: 'name', type: 'text' },
    ];
    expect(JSON.parse((await query(SQL)).text)).toEqual({ columns, rows: ROWS, row_count: 2, warnings: [] });
    expect((await query(SQL, 'format=jsonl')).text).toBe(ROWS.map((row) => `${JSON.stringify(row)}\n`).join(''));
    expect((await query(SQL, '', { headers: { accept: 'text/csv' } })).text).toBe('id,name\n1,"a,""b""\n"\n2,\n');
    expect((await query("SELECT '=1+1' a", 'format=spreadsheet')).text).toContain("'=1+1");
    const arrow = tableFromIPC((await query(SQL, 'format=arrow')).bytes);
    expect(arrow.toArray().map((row) => row.toJSON())).toEqual(ROWS);
  });

  test('gives empty and large results, listings, repeated names and counts', async () => {
    const json = async (sql: string, parameters = '') => JSON.parse((await query(sql, parameters)).text);
    expect((await json('SELECT * FROM t WHERE id > 5')).rows).toEqual([]);
    const { rows } = await json('SELECT number n FROM numbers(200000) ORDER BY 1');
    expect(rows.findIndex(({ n }: { n: number }, index: number) => n !== index)).toBe(-1);
    expect(rows).toHaveLength(200_000);
    expect((await json("SHOW DATABASES LIKE 'test'")).rows).toEqual([{ 'Database (test)': 'test' }]);
    expect((await json('SELECT 1 a, 2 A, 3 a_2')).rows).toEqual([{ a: 1, A_3: 2, a_2: 3 }]);
    expect((await json('SELECT REPEAT(name, id) r FROM t')).columns).toEqual([{ name: 'r', type: 'longtext' }]);
    expect((await json('SELECT @@time_zone z', 'time_zone=Asia/Tokyo')).rows).toEqual([{ z: 'Asia/Tokyo' }]);
    expect(await json('CREATE TABLE copy AS SELECT * FROM t', 'format=csv')).toMatchObject({ affected_rows: 2 });
  });

  test('an early error has a status', async () => {
    expect(failureOf(await query('SELEC'))).toEqual([400, 1064]);
    expect(failureOf(await query(''))).toEqual([400, 1065]);
    expect(failureOf(await query('SELECT * FROM missing'))).toEqual([404, 1146]);
    for (const sql of ['BEGIN', 'CREATE TEMPORARY TABLE a (b INT)', 'SELECT 1 INTO @a']) {
      expect(failureOf(await query(sql))).toEqual([400, 1235]);
    }
    expect(failureOf(await query('SELECT 1', 'fromat=csv'))).toEqual([400, 1210]);
    expect(failureOf(await query(ENDLESS, 'format=csv&max_execution_time=5'))).toEqual([504, 3024]);
    expect(failureOf(await query('', '', { headers: { 'content-length': 2 ** 25 } }))).toEqual([413, 1153]);
    expect((await get(port, '/query')).status).toBe(404);
    expect((await get(port, '/health', { headers: { long: 'x'.repeat(20_000) } })).status).toBe(431);
  });

  test('a slow reader holds the query back, and a late error breaks the response off', async () => {
    const request = openRequest(port, '/query?format=csv').end('SELECT number FROM numbers(1000000000000)');
    const answer = answerTo(request.once('response', (response) => setImmediate(() => response.pause())));
    const [response] = await once(request, 'response');
    const id = Number(response.headers['quern-connection-id']);
    await waitForState(root, id, 'waiting for the client');
    await root.query(`KILL QUERY ${id}`);
    response.resume();
    const { status, isComplete, text } = await answer;
    expect([status, isComplete]).toEqual([200, false]);
    expect(text.slice(-200)).toMatch(/\n{"error":{"code":1317,.*\n$/);
  });

  test('a disconnect cancels', async () => {
    const request = openRequest(port, '/query').end(ENDLESS);
    const id = await connectionIdIn('running');
    request.destroy();
    await waitForState(root, id, undefined);
    expect(await rowsOf(root, `SELECT state FROM system.queries WHERE connection_id = ${id}`)).toEqual([['cancelled']]);
  });
});

describe('POST /load', () => {
  const load = (parameters: Record<string, string>, body: string | Buffer, headers = {}) =>
    post(port, `/load?${new URLSearchParams({ database: 'test', ...parameters })}`, body, { headers });

  test('creates a table and adds to it, whatever it is called', async () => {
    const table = "a`b' --";
    expect((await load({ table, create: 'true', name: "it's.csv" }, 'n,s\n1,x\n')).status).toBe(200);
    const zipped = { 'content-type': 'application/x-ndjson', 'content-encoding': 'gzip' };
    expect(JSON.parse((await load({ table }, gzipSync('{"s":"y","n":2}'), zipped)).text).affected_rows).toBe(1);
    const labelled = { table, format: 'csv', delimiter: "'", header: 'false', label: "1') --" };
    for (const _ of [1, 2]) expect((await load(labelled, "3'z\n")).status).toBe(200);
    expect(await rowsOf(root, "SELECT GROUP_CONCAT(n, s ORDER BY n) FROM `a``b' --`")).toEqual([['1x,2y,3z']]);
  });

  test("a file whose format nothing tells has its delimiter detected, and may be in MySQL's format", async () => {
    await load({ table: 'untold', create: 'true' }, 'n,s\n1,x\n2,y\n');
    await load({ table: 'untold', name: 'dump.txt' }, '3\ta\\tb\n4\t\\N\n');
    expect(await rowsOf(root, 'SELECT n, s FROM untold ORDER BY n')).toEqual([
      [1, 'x'],
      [2, 'y'],
      [3, 'a\tb'],
      [4, null],
    ]);
  });

  test('a bad row, a bad option or a file that is cut short loads nothing', async () => {
    const csv = { table: 't', format: 'csv', header: 'false' };
    expect(failureOf(await load(csv, '3,c\n1,again\n'))).toEqual([409, 1062]);
    expect(failureOf(await load({ ...csv, skip_lines: '1)' }, '3,c\n'))).toEqual([400, 1210]);
    expect(failureOf(await load(csv, '', { 'content-type': 'multipart/form-data; boundary=x' }))).toEqual([415, 1235]);
    const request = openRequest(port, '/load?database=test&table=t&format=csv&header=false');
    request.write('3,c\n');
    const id = await connectionIdIn('waiting for the client');
    request.destroy();
    await waitForState(root, id, undefined);
    expect(await rowsOf(root, 'SELECT COUNT(*) FROM t')).toEqual([[2]]);
  });
});

describe('access', () => {
  test('takes the accounts and grants of SQL', async () => {
    const guest = { auth: 'guest:pass:wörd' };
    expect((await post(port, '/query?format=csv', 'SELECT CURRENT_USER()', guest)).text).toContain('guest@%');
    expect(failureOf(await post(port, '/query', 'SELECT * FROM test.t', guest))).toEqual([403, 1142]);
    expect((await post(port, '/load?database=test&table=t', '5\te\n', guest)).status).toBe(403);
    const refused = await query('SELECT 1', '', { auth: 'guest:wrong' });
    expect([...failureOf(refused), refused.headers['www-authenticate']]).toEqual([
      401,
      1045,
      expect.stringMatching(/^Basic/),
    ]);
  });

  test.each([
    { origin: 'https://other.example' },
    { origin: 'null' },
    { origin: 'http://127.0.0.1:1' },
    { referer: 'https://other.example/form' },
    { 'sec-fetch-site': 'same-site' },
    { host: 'rebound.example' },
    { host: 'rebound.example', origin: 'http://rebound.example' },
  ])('refuses another site: %o', async (headers) => {
    expect((await query('DROP TABLE t', '', { headers })).status).toBe(403);
    expect((await post(port, '/load?database=test&table=t', '5\te\n', { headers })).status).toBe(403);
    for (const path of ['/kill?query_id=1', '/recording?on=true']) {
      expect((await post(port, path, '', { headers })).status).toBe(403);
    }
    for (const path of ['/metrics', '/activity', '/profile?query_id=1']) {
      expect((await get(port, path, { headers })).status).toBe(403);
    }
  });

  test('takes a page of its own', async () => {
    const headers = { host: `localhost:${port}`, origin: `http://localhost:${port}`, 'sec-fetch-site': 'same-origin' };
    expect((await query('SELECT 1', '', { headers })).status).toBe(200);
  });
});

test('probes and metrics', async () => {
  expect([(await get(port, '/health')).status, (await get(port, '/ready')).status]).toEqual([200, 200]);
  await root.query('TRUNCATE t');
  const { text } = await get(port, '/metrics');
  expect(text).toContain('quern_statements_total{kind="truncate",outcome="finished"} 1\n');
  expect(text).toContain('quern_statement_duration_seconds_bucket{kind="truncate",le="+Inf"} 1\n');
  expect(text).toContain('quern_workers{state="active"} 1\n');
  expect(text).toMatch(/^quern_worker_memory_limit_bytes{worker=".*"} [1-9]/m);
});
