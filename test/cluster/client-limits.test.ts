// What one client, or many idle ones, can cost the others. Memory and processor time are read from /proc.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { createConnection } from 'mysql2';
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { connectToDatabase, rowsOf } from '../support/client.ts';
import { startTestServer, type TestServer } from '../support/server.ts';

const MEGABYTE = 1 << 20;
const PATIENTLY = { timeout: 30_000, interval: 100 };
const TICKS_PER_SECOND = 100;
const ENDLESS = "SELECT number, REPEAT('x', 1000) FROM numbers(1000000000000)";

let server: TestServer;
let sql: Connection;

beforeAll(async () => {
  server = await startTestServer({ workers: 2, threads: 1, flags: ['--memory=512M'] });
  sql = await connectToDatabase(server);
  await sql.query('CREATE TABLE t (a INT)');
});
afterAll(() => server.close());

const ofProcess = (id: unknown, name: string): string => readFileSync(`/proc/${id}/${name}`, 'utf8');
const residentBytes = (id: unknown): number => 1024 * Number(/VmRSS:\s*(\d+)/.exec(ofProcess(id, 'status'))?.[1]);

function nodeIds(): unknown[] {
  const { id } = server.process;
  return [id, ...ofProcess(id, `task/${id}/children`).trim().split(' ')];
}

/** The processor time of a node's event loop. */
function loopSeconds(id: unknown = server.process.id): number {
  const fields = ofProcess(id, `task/${id}/stat`).split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND;
}

const runningCount = async (): Promise<unknown> =>
  (await rowsOf(sql, "SELECT COUNT(*) FROM information_schema.processlist WHERE info LIKE 'SELECT number%'"))[0][0];

async function stalledReader(timeoutSeconds: number) {
  const reader = createConnection({ host: '127.0.0.1', port: server.port, user: 'root' }).on('error', () => {});
  onTestFinished(() => reader.destroy());
  await reader.promise().query(`SET net_write_timeout = ${timeoutSeconds}`);
  await once(
    reader.query(ENDLESS).on('error', () => {}),
    'result',
  );
  reader.pause();
  return reader;
}

test('the limits are variables', async () => {
  const names = 'max_allowed_packet max_connections connect_timeout wait_timeout net_read_timeout net_write_timeout';
  const query = `SELECT ${names.split(' ').map((name) => `@@${name}`)}`;
  expect(await rowsOf(sql, query)).toEqual([[64 * MEGABYTE, 2000, 10, 28_800, 30, 60]]);
});

test('a thousand idle connections take little memory and no processor time', async () => {
  const before = residentBytes(server.process.id);
  const idle = await Promise.all(Array.from({ length: 1000 }, () => server.connect({ connectTimeout: 50_000 })));
  expect(residentBytes(server.process.id) - before).toBeLessThan(100 * MEGABYTE);
  await vi.waitFor(async () => {
    const start = loopSeconds();
    await sleep(1000);
    expect(loopSeconds() - start).toBeLessThan(0.03);
  }, PATIENTLY);
  await Promise.all(idle.map((connection) => connection.end()));
});

test('wait_timeout ends an idle session, and its locks', async () => {
  const holder = await connectToDatabase(server);
  holder.on('error', () => holder.destroy());
  await holder.query('LOCK TABLES t WRITE');
  await holder.query('SET wait_timeout = 1');
  await sql.query('LOCK TABLES t WRITE');
  await sql.query('UNLOCK TABLES');
  await expect(holder.query('SELECT 1')).rejects.toThrow(/closed|inactivity/);
});

test('a reader that stalls holds a bounded buffer on every node', async () => {
  await sql.query(`${ENDLESS} LIMIT 10`);
  const before = nodeIds().map(residentBytes);
  const reader = await stalledReader(600);
  await vi.waitFor(async () => {
    const start = nodeIds().map(residentBytes);
    await sleep(1000);
    for (const [node, bytes] of nodeIds().map(residentBytes).entries())
      expect(bytes - start[node]).toBeLessThan(MEGABYTE);
  }, PATIENTLY);
  for (const [node, bytes] of nodeIds().map(residentBytes).entries())
    expect(bytes - before[node]).toBeLessThan(200 * MEGABYTE);
  expect(await runningCount()).toBe(1);
  await sql.query(`KILL ${reader.threadId}`);
});

test('net_write_timeout ends its statement', async () => {
  await stalledReader(1);
  await vi.waitFor(async () => expect(await runningCount()).toBe(0), PATIENTLY);
});

describe('one statement holds the event loop only for seconds', () => {
  const repeated = (count: number, separator: string, item: (index: number) => string): string =>
    Array.from({ length: count }, (_, index) => item(index)).join(separator);
  const ENDLESS_SEARCH = "REPEAT('a', 8000000) LIKE CONCAT('%', REPEAT('a_', 20000), 'b%')";
  // Each search is within the limit of one LIKE.
  const searches = (text: string) =>
    repeated(200, ' + ', (index) => `(${text} LIKE CONCAT('%', REPEAT('a_', ${100 + index}), 'b%'))`);
  const WIDE = `WITH w AS (SELECT ${repeated(4000, ', ', (index) => `a + ${index} c${index}`)} FROM t)`;

  beforeAll(async () => void (await sql.query('CREATE TABLE keyed (id INT PRIMARY KEY, n INT)')));

  test.each([
    ['too many tokens', () => `SELECT 1${';'.repeat(16_000_000)}`, /more than 16000000/],
    ['a large plan', () => `${WIDE} ${repeated(4000, ' UNION ALL ', () => 'SELECT * FROM w')}`, /too long to plan/],
    ['a costly constant', () => `SET @found = ${ENDLESS_SEARCH}`, /constant takes more than 3 seconds|LIKE has/],
    [
      "one row's upsert",
      () =>
        `INSERT INTO keyed VALUES (1, 1), (1, 1), (1, 1) ON DUPLICATE KEY UPDATE n = ${searches("REPEAT('a', 500000 + n)")}`,
      /One row's values take more than 3 seconds/,
    ],
    [
      'DISTINCT sets',
      () => `SELECT ${repeated(2000, ', ', (index) => `COUNT(DISTINCT a + ${index})`)} FROM t`,
      /limit is 1024/,
    ],
  ])('%s', async (_, statement, message) => {
    const start = loopSeconds();
    await expect(sql.query(statement())).rejects.toMatchObject({
      errno: 1104,
      message: expect.stringMatching(message),
    });
    expect(loopSeconds() - start).toBeLessThan(8);
    expect(await rowsOf(sql, "SELECT LENGTH(UPPER(REPEAT('a', 100000)))")).toEqual([[100_000]]);
  });

  test('an upsert works after one was cut off', async () => {
    await sql.query(
      "INSERT INTO keyed VALUES (2, 1), (2, 1), (2, 1) ON DUPLICATE KEY UPDATE n = LENGTH(REPEAT('ab', n))",
    );
    expect(await rowsOf(sql, 'SELECT * FROM keyed')).toEqual([[2, 4]]);
  });

  test('an INSERT computes any number of values', { timeout: 180_000 }, async () => {
    await sql.query('CREATE TABLE computed (id INT AUTO_INCREMENT PRIMARY KEY, bytes BINARY(3), at DATETIME)');
    const row = (index: number) =>
      `('${index + 1}', UNHEX('${(2 ** 20 + index).toString(16)}'), FROM_UNIXTIME(${index + 1}))`;
    await sql.query(`INSERT INTO computed VALUES ${repeated(200_000, ',', row)}`);
    const right = 'CONV(HEX(bytes), 16, 10) = (1 << 20) + id - 1 AND UNIX_TIMESTAMP(at) = id';
    expect(await rowsOf(sql, `SELECT COUNT(*) FROM computed WHERE ${right}`)).toEqual([[200_000]]);
  });

  test('a LIKE gives up on one value', async () => {
    const search = ENDLESS_SEARCH.replace('8000000', '8000000 + number');
    await expect(sql.query(`SELECT ${search} FROM numbers(1)`)).rejects.toThrow(/LIKE has compared/);
  });

  test('placeholders and their values are limited', async () => {
    const prepare = (count: number) => sql.query(`PREPARE s FROM 'SELECT 1 IN (${Array(count).fill('?')})'`);
    await expect(prepare(65_536)).rejects.toMatchObject({ errno: 1390 });
    await prepare(1000);
    await sql.query("SET @long = REPEAT('a', 10000000)");
    await expect(sql.query(`EXECUTE s USING ${Array(1000).fill('@long')}`)).rejects.toMatchObject({ errno: 1104 });
  });

  test("a query's costly constant is left to the workers, if any row needs it", async () => {
    expect(await rowsOf(sql, `SELECT ${ENDLESS_SEARCH} FROM t`)).toEqual([]);
  });
});
