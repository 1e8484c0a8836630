// Queries on two worker processes, seen through SQL and EXPLAIN ANALYZE.
import { hash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Connection, RowDataPacket } from 'mysql2/promise';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { startTestServer, type TestServer } from './support/server.ts';

const LOADS = 4;
const ROWS_PER_LOAD = 25_000;
const EXCHANGE = /^\s+(\S+): (\d+) rows?, (\d+) raw bytes, (\d+) sent bytes, (\d+) of (\d+) chunks? uncompressed$/;
const STEP = /^\s+(\S+): (\d+) rows?, [\d.]+ ms/;

let server: TestServer;
let sql: Connection;

/** Each of the first ten pages has a different number of further hits. Every other page is hit once. */
const hits = Array.from({ length: LOADS * ROWS_PER_LOAD }, (_, row) => {
  const page = row % 1000 === 0 ? Math.floor(Math.sqrt(row / 1000)) : row + 10;
  return { url: `https://example.com/catalogue/products/item?page=${page}`, token: hash('sha512', `${row}`) };
});

async function rowsOf(query: string): Promise<unknown[][]> {
  const [rows] = await sql.query<RowDataPacket[][]>({ sql: query, rowsAsArray: true });
  return rows;
}

/** The workers' lines under the first heading that starts with `heading`. */
function profilesUnder(plan: readonly string[], heading: string, format: RegExp): RegExpExecArray[] {
  const start = plan.findIndex((line) => line.trim().startsWith(heading));
  expect(start, `${heading} in\n${plan.join('\n')}`).toBeGreaterThan(-1);
  const matches = plan.slice(start + 1).map((line) => format.exec(line));
  return matches.slice(0, matches.indexOf(null)).filter((match) => match !== null);
}

async function analyze(query: string) {
  const plan = (await rowsOf(`EXPLAIN ANALYZE ${query}`)).map(String);
  return {
    step: (name: string) => profilesUnder(plan, name, STEP).map(([, worker, rows]) => ({ worker, rows: Number(rows) })),
    exchange: (target: string) =>
      profilesUnder(plan, `Exchange to ${target}`, EXCHANGE).map(([, worker, ...counts]) => {
        const [rows, rawBytes, sentBytes, uncompressedChunks, chunks] = counts.map(Number);
        return { worker, rows, rawBytes, sentBytes, uncompressedChunks, chunks };
      }),
  };
}

beforeAll(async () => {
  server = await startTestServer({ workers: 2, flags: ['--log-level=debug'] });
  sql = await server.connect();
  await sql.query('CREATE DATABASE web');
  await sql.query('USE web');
  await sql.query('CREATE TABLE hits (url TEXT NOT NULL, token VARBINARY(64) NOT NULL)');
  for (let load = 0; load < LOADS; load++) {
    const part = hits.slice(load * ROWS_PER_LOAD, (load + 1) * ROWS_PER_LOAD);
    await sql.query(`INSERT INTO hits VALUES ${part.map(({ url, token }) => `('${url}', x'${token}')`).join()}`);
  }
});

afterAll(() => server.close());

// With these on, the workers would drop most groups before the shuffle.
const SHUFFLE_EVERY_GROUP = "SET disabled_optimizations = 'frequent_groups,candidate_groups'";
const TOP_URLS = 'SELECT url, COUNT(*) AS n FROM hits GROUP BY url ORDER BY n DESC LIMIT 5';

test('groups that span workers are counted once and in full', async () => {
  const groups = [...Map.groupBy(hits, ({ url }) => url)].map(([url, rows]) => [url, rows.length] as const);
  expect(await rowsOf(TOP_URLS)).toEqual(groups.sort((a, b) => b[1] - a[1]).slice(0, 5));
  expect(await rowsOf('SELECT COUNT(DISTINCT url), COUNT(*) FROM hits')).toEqual([[groups.length, hits.length]]);
});

test('both workers send and finalise partitions, URLs go compressed, and only the top rows come back', async () => {
  await sql.query(SHUFFLE_EVERY_GROUP);
  const plan = await analyze(TOP_URLS);
  expect(plan.step('Scan').map(({ rows }) => rows)).toEqual([hits.length / 2, hits.length / 2]);

  const shuffle = plan.exchange('fragment 1');
  expect(new Set(shuffle.map(({ worker }) => worker)).size).toBe(2);
  for (const { rows, rawBytes, sentBytes, uncompressedChunks } of shuffle) {
    expect(rows).toBeGreaterThan(hits.length / 5);
    expect(sentBytes / rawBytes).toBeLessThanOrEqual(0.8);
    expect(uncompressedChunks).toBe(0);
  }

  const finalised = plan.step('FinalHashAgg');
  expect(finalised.map(({ worker }) => worker)).toEqual(shuffle.map(({ worker }) => worker));
  for (const { rows } of finalised) expect(rows).toBeGreaterThan(hits.length / 3);
  expect(plan.exchange('the coordinator').map(({ rows }) => rows)).toEqual([5]);
});

test.each([
  { chunks: 'random chunks', key: 'token', disabled: '' },
  { chunks: 'URLs without exchange_compression', key: 'url', disabled: 'exchange_compression' },
])('$chunks go raw', async ({ key, disabled }) => {
  await sql.query('SET disabled_optimizations = ?', [disabled]);
  const shuffle = (await analyze(`SELECT DISTINCT ${key} FROM hits`)).exchange('fragment 1');
  expect(shuffle).toHaveLength(2);
  for (const { rawBytes, sentBytes, uncompressedChunks, chunks } of shuffle) {
    expect(rawBytes).toBeGreaterThan(1_000_000);
    expect({ sentBytes, uncompressedChunks }).toEqual({ sentBytes: rawBytes, uncompressedChunks: chunks });
  }
});

test.each([
  "SELECT number, REPEAT('x', 200) FROM numbers(262144)",
  "SELECT number, MAX(REPEAT('x', 200)) FROM numbers(262144) GROUP BY number",
])('every worker sends many windows of an unordered result: %s', async (query) => {
  const rows = await rowsOf(query);
  expect([rows.length, new Set(rows.map(([number]) => number)).size]).toEqual([262_144, 262_144]);
});

test('a LIMIT stops the scan on every worker', async () => {
  expect(await rowsOf('SELECT number FROM numbers(1000000000000) WHERE number % 7 = 1 LIMIT 3')).toHaveLength(3);
});

test('a load that fails on a worker leaves nothing', async () => {
  const lines = Array.from({ length: 200_000 }, (_, row) => `${row}\n`);
  await writeFile(join(server.importDir, 'bad.tsv'), `${lines.join('')}oops\n`);
  await sql.query('CREATE TABLE loaded (n INT)');
  await expect(sql.query("LOAD DATA INFILE 'bad.tsv' INTO TABLE loaded")).rejects.toThrow(/line 200001/);
  expect(await rowsOf('SELECT COUNT(*) FROM loaded')).toEqual([[0]]);
});

test("the coordinator and both workers log under the query's id", async () => {
  const earlier = new Set(server.process.logs.map(({ queryId }) => queryId));
  await rowsOf(TOP_URLS);
  await vi.waitFor(() => {
    const records = server.process.logs.filter(({ queryId }) => queryId && !earlier.has(queryId));
    const queries = [...Map.groupBy(records, ({ queryId }) => queryId).values()];
    expect(queries.map((logged) => new Set(logged.map(({ pid }) => pid)).size)).toContain(3);
  });
});

test('the query of a killed worker runs again, and the worker is replaced', async () => {
  const joins = () => server.process.logs.filter(({ msg }) => msg === 'joined the cluster');
  const victim = Number(joins()[0].pid);
  process.kill(victim, 'SIGSTOP');
  const query = rowsOf('SELECT COUNT(DISTINCT token) FROM hits');
  await (await server.connect()).query('SHOW DATABASES');
  process.kill(victim, 'SIGKILL');
  expect(await query).toEqual([[hits.length]]);
  expect(server.process.logs).toContainEqual(expect.objectContaining({ msg: 'running the query again' }));
  await vi.waitUntil(() => joins().length === 3, { timeout: 30_000 });
  expect((await analyze(TOP_URLS)).step('Scan')).toHaveLength(2);
});
