// Joins whose build side is several times the heap.
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connectToDatabase, rowsOf } from '../support/client.ts';
import { startTestServer, type TestServer } from '../support/server.ts';
import { Rig } from './faults/rig.ts';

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

  test('many tables in one pipeline, of which only some fit', async () => {
    const [tableRows, repeats] = [100_000, 4];
    const names = Array.from({ length: 16 }, (_, at) => `t${at + 1}`);
    const table = numbered(tableRows, 'number * 999');
    const query = `SELECT SUM(${names.map((name) => `${name}.n`).join(' + ')})
      FROM ${numbered(repeats * tableRows, `number % ${tableRows} * 999`)} t0
      ${names.map((name, at) => `LEFT JOIN ${table} ${name} ON ${name}.k = t${at}.k`).join(' ')}`;
    expect(await rowsOf(sql, query)).toEqual([[names.length * repeats * sumBelow(tableRows)]]);
  });
});

test('workers with different heaps merge filters of different sizes', async () => {
  const rig = await Rig.create();
  const [coordinator, address] = await rig.coordinator();
  await Promise.all(['64M', '512M'].map((size) => rig.worker(address, `--memory=${size}`)));
  const sql = await rig.connect(coordinator);
  await sql.query("SET disabled_optimizations = 'broadcast_joins'");
  const rows = 1_000_000;
  await sql.query(`CREATE TABLE few AS SELECT number * 1000 AS k FROM numbers(${rows})`);
  await sql.query(`CREATE TABLE many AS SELECT number * 125 AS k FROM numbers(${4 * rows})`);
  const query = 'SELECT COUNT(*) FROM many JOIN few USING (k)';
  expect((await rowsOf(sql, `EXPLAIN ANALYZE ${query}`)).join()).toContain('rows dropped by runtime filters');
  expect(await rowsOf(sql, query)).toEqual([[rows / 2]]);
});
