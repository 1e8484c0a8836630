// Sorts, windows and stored rows must give the same rows from disk as from the heap.
import { createHash } from 'node:crypto';
import type { Connection, RowDataPacket } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startTestServer, type TestServer } from '../support/server.ts';

/** One spills every batch and merges in several passes. The other leaves some runs in the heap. */
const THRESHOLDS = [1, 2_000_000];

/** `g` has one huge partition among small ones. A few of the strings are longer than a page. */
const TABLE = `
  CREATE TABLE t AS
  SELECT number AS id, IF(number % 3 = 0, NULL, CRC32(number) % 500) AS g, NULLIF(CRC32(number + 1) % 3000, 7) AS x,
    CAST(CRC32(number + 2) AS DECIMAL(30, 3)) / 8 AS d,
    IF(number % 11 = 0, NULL, REPEAT(LEFT(MD5(number), 1 + number % 30), IF(number % 9001 = 5, 9000, number % 4))) AS s
  FROM numbers(60000)`;

const CALLS = [
  'ROW_NUMBER() OVER w, NTILE(7) OVER w, LAG(s, 3, "none") OVER w, LEAD(s, 15000) OVER w',
  'RANK() OVER ties, DENSE_RANK() OVER ties, PERCENT_RANK() OVER ties, CUME_DIST() OVER ties, SUM(d) OVER ties',
  'MIN(s) OVER w, MAX(s) OVER whole, COUNT(s) OVER whole, MIN_BY(s, id) OVER w, FIRST_VALUE(s) OVER w',
  'MAX(s) OVER (w ROWS BETWEEN 5 PRECEDING AND 2 FOLLOWING), MAX_BY(s, d) OVER (w ROWS 9000 PRECEDING)',
  'SUM(d) OVER rest, MIN(s) OVER rest, NTH_VALUE(s, 5000) OVER rest, LAST_VALUE(s) OVER rest',
  'SUM(id) OVER (ties RANGE BETWEEN 700 PRECEDING AND 3 FOLLOWING), GROUP_CONCAT(LEFT(s, 9)) OVER (w ROWS 2 PRECEDING)',
  'MEDIAN(d) OVER whole, PERCENTILE_DISC(0.3) WITHIN GROUP (ORDER BY s) OVER whole',
];

const windowQuery = (calls: string, partition: string): string => `
  SELECT COUNT(*), SUM(digest) FROM (
    SELECT CRC32(CONCAT_WS('|', id, ${calls})) AS digest FROM t
    WINDOW whole AS (${partition}), w AS (whole ORDER BY x, id), ties AS (whole ORDER BY x DESC),
      rest AS (w ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)) rows_`;

const QUERIES = [
  'SELECT id, s, d FROM t ORDER BY s DESC, d, id',
  'SELECT id, s FROM t ORDER BY x, id DESC LIMIT 30000, 500',
  'SELECT id FROM t ORDER BY s, id LIMIT 5000',
  // The planner expects few rows to pass these conditions.
  'SELECT id FROM t WHERE id * 0 = 0 AND id DIV 99999 = 0 AND SIGN(id + 1) = 1 ORDER BY d, id',
  'SELECT SUM(n) FROM (SELECT ROW_NUMBER() OVER () AS n FROM t) numbered',
  'SELECT g, MD5(GROUP_CONCAT(s ORDER BY d, id)), MEDIAN(x), COUNT(*) FROM t GROUP BY g ORDER BY g',
  'SELECT g, MEDIAN(x), PERCENTILE_DISC(0.9) WITHIN GROUP (ORDER BY id) FROM t GROUP BY g ORDER BY g',
  'SELECT id, s, d FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY id % 20000 ORDER BY s DESC, id) = 1 ORDER BY id',
  'SELECT id, s FROM t QUALIFY RANK() OVER (PARTITION BY x ORDER BY s) <= 9 ORDER BY id',
  'SELECT MIN_BY(s, d * 100000 + id), MAX_BY(s, NULLIF(id, 7)) FROM t GROUP BY id % 20000 ORDER BY id % 20000',
  'SELECT id, MAX(s) OVER (PARTITION BY id % 20000), SUM(d) OVER () FROM t ORDER BY id',
  'SELECT g, COUNT(DISTINCT s), COUNT(DISTINCT x), MIN(s) FROM t GROUP BY g ORDER BY g',
  'SELECT id, RANK() OVER (ORDER BY g), CUME_DIST() OVER (ORDER BY x), NTILE(7) OVER (ORDER BY s, id) FROM t ORDER BY id',
  'SELECT x FROM t EXCEPT ALL SELECT g FROM t ORDER BY 1',
  'WITH c AS (SELECT id, REVERSE(s) AS r FROM t) SELECT SUM(CRC32(r)), (SELECT MAX(CONCAT(r, id)) FROM c) FROM c',
  `WITH RECURSIVE r AS (SELECT id, s, 0 AS n FROM t UNION ALL SELECT id + 1, REVERSE(s), n + 1 FROM r WHERE n < 3)
   SELECT COUNT(*), SUM(CRC32(CONCAT(id, s, n))) FROM r`,
];

async function digestOf(connection: Connection, sql: string): Promise<string> {
  const [rows] = await connection.query<RowDataPacket[]>({ sql, rowsAsArray: true });
  return `${rows.length} rows, ${createHash('md5').update(JSON.stringify(rows)).digest('hex')}`;
}

describe.each([0, 2])('with %i workers', (workers) => {
  let server: TestServer;
  let connection: Connection;

  beforeAll(async () => {
    server = await startTestServer({ workers });
    connection = await server.connect({ supportBigNumbers: true });
    for (const sql of ['CREATE DATABASE d', 'USE d', 'SET group_concat_max_len = 10000000', TABLE]) {
      await connection.query(sql);
    }
  });
  afterAll(() => server.close());

  async function compare(sql: string): Promise<void> {
    await connection.query('SET spill_threshold = DEFAULT');
    const expected = await digestOf(connection, sql);
    for (const threshold of THRESHOLDS) {
      await connection.query('SET spill_threshold = ?', [threshold]);
      expect(await digestOf(connection, sql), `at a threshold of ${threshold}`).toBe(expected);
    }
    await connection.query('SET spill_threshold = 1');
    expect(JSON.stringify((await connection.query(`EXPLAIN ANALYZE ${sql}`))[0])).toContain('bytes spilled');
  }

  test.each(QUERIES)('%s', compare);
  test.each(CALLS)('%s in one partition', (calls) => compare(windowQuery(calls, '')));
  test.each(CALLS)('%s in many', (calls) => compare(windowQuery(calls, 'PARTITION BY g')));
});
