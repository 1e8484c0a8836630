// Joins whose build side is several times the heap.
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connectToDatabase, rowsOf } from '../support/client.ts';
import { startTestServer, type TestServer } from '../support/server.ts';

const ROWS = 6_000_000;
const sumBelow = (count: number): number => (count * (count - 1)) / 2;
const numbered = (rows: number, key: string): string => `(SELECT number AS n, ${key} AS k FROM numbers(${rows}))`;

describe.each([
  ['one node', 0],
  ['two workers', 2],
])('on %s', (_, workers) => {
  let server: TestServer;
  let sql: Connection;

  beforeAll(async () => {
    server = await startTestServer({ workers, flags: ['--memory=64M'] });
    sql = await connectToDatabase(server);
  });

  afterAll(() => server.close());

  test('a full join gives its matches and the rest of both sides', async () => {
    const query = `SELECT COUNT(*), SUM(a.n), SUM(b.n) FROM ${numbered(ROWS, 'number * 1000')} a
      FULL JOIN ${numbered(ROWS, 'number * 2000')} b USING (k)`;
    expect(await rowsOf(sql, query)).toEqual([[1.5 * ROWS, sumBelow(ROWS), sumBelow(ROWS)]]);
  });

  test('long keys', async () => {
    const side = numbered(300_000, "LPAD(number, 600, '0')");
    const query = `SELECT COUNT(*), SUM(b.n) FROM ${side} a JOIN ${side} b USING (k)`;
    expect(await rowsOf(sql, query)).toEqual([[300_000, sumBelow(300_000)]]);
  });

  test('one key that half the rows of both sides have', async () => {
    const side = numbered(ROWS, 'IF(number % 2 = 0, number, -1)');
    const query = `SELECT COUNT(*) FROM ${side} a WHERE EXISTS (SELECT 1 FROM ${side} b WHERE a.k = b.k AND a.n <> b.n)`;
    expect(await rowsOf(sql, query)).toEqual([[ROWS / 2]]);
  });

  test('a subquery without a key', async () => {
    const query = `SELECT number, EXISTS (SELECT 1 FROM numbers(${2 * ROWS}) b WHERE b.number > a.number * ${ROWS})
      FROM numbers(3) a ORDER BY 1`;
    expect((await rowsOf(sql, query)).map(([, exists]) => exists)).toEqual([1, 1, 0]);
  });

  test('three tables on disk in one pipeline', async () => {
    const [rows, side] = [ROWS / 3, numbered(ROWS / 3, 'number * 999')];
    const query = `SELECT SUM(b.n + c.n + d.n) FROM ${side} a
      LEFT JOIN ${side} b ON b.k = a.k LEFT JOIN ${side} c ON c.k = b.k LEFT JOIN ${side} d ON d.k = c.k`;
    expect(await rowsOf(sql, query)).toEqual([[3 * sumBelow(rows)]]);
  });
});
