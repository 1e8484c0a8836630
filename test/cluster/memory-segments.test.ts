// Segments that a server with a large heap wrote, read by one whose whole heap is smaller than one of their columns.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connectToDatabase, rowsOf } from '../support/client.ts';
import { startTestServer, type TestServer } from '../support/server.ts';

const ROWS = 400_000;
const SET_UP = [
  `CREATE TABLE t AS SELECT number AS id, number % 7 AS n,
    IF(number % 50 = 3, NULL, IF(number % 50 = 4, '', RPAD(MD5(number DIV 2), 300, 'x'))) AS wide,
    RPAD(MD5(-number), 35, 'y') AS medium FROM numbers(${ROWS})`,
  'DELETE FROM t WHERE id % 1000 = 5',
  // The new segment borrows its strings from the old one.
  'UPDATE t SET n = n + 10 WHERE id % 9 = 0',
];
const QUERIES = [
  'SELECT COUNT(*), COUNT(wide), SUM(CRC32(CONCAT(id, wide, medium))) FROM t',
  "SELECT COUNT(*), SUM(id) FROM t WHERE wide >= 'e' AND medium < '8'",
  "SELECT id FROM t WHERE wide = RPAD(MD5(4500), 300, 'x') ORDER BY id",
  "SELECT n, SUM(CRC32(wide)) FROM t WHERE wide LIKE '%abc%' OR wide IS NULL GROUP BY n ORDER BY n",
  'SELECT COUNT(DISTINCT wide) FROM t',
  'SELECT id, wide FROM t ORDER BY wide DESC, id LIMIT 3',
  'SELECT * FROM t ORDER BY CRC32(id) LIMIT 20',
  'SELECT COUNT(*), SUM(b.id) FROM t a JOIN t b USING (wide) WHERE a.id % 50 = 0',
  'SELECT COUNT(*) FROM t a JOIN t b USING (medium)',
  'SELECT COUNT(*) FROM (SELECT UPPER(medium) FROM t GROUP BY 1) g',
];

let dataDir: string;
let server: TestServer;
let sql: Connection;
const answers = new Map<string, unknown[][]>();

beforeAll(async () => {
  dataDir = await mkdtemp(join(tmpdir(), 'quern-segments-'));
  const large = await startTestServer({ dataDir, threads: 1, flags: ['--memory=8G'] });
  const writer = await connectToDatabase(large);
  for (const statement of SET_UP) await writer.query(statement);
  for (const query of QUERIES) answers.set(query, await rowsOf(writer, query));
  await large.close();
  server = await startTestServer({ dataDir, flags: ['--memory=64M'] });
  sql = await connectToDatabase(server);
});

afterAll(async () => {
  await server.close();
  await rm(dataDir, { recursive: true });
});

test.each(QUERIES)('%s', async (query) => expect(await rowsOf(sql, query)).toEqual(answers.get(query)));

test('the strings pass through the disk, until the table is written again', async () => {
  const [digest] = QUERIES;
  const plan = async () => (await rowsOf(sql, `EXPLAIN ANALYZE ${digest}`)).join();
  expect(await plan()).toContain('bytes spilled');
  await sql.query('OPTIMIZE TABLE t');
  expect(await rowsOf(sql, digest)).toEqual(answers.get(digest));
  expect(await plan()).not.toContain('bytes spilled');
});
