// Statements that must stay within a small heap, or end as soon as their answer is known.
import type { Connection, RowDataPacket } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startTestServer, type TestServer } from './support/server.ts';

function serving(workers: number, memory: string): (query: string) => Promise<unknown[][]> {
  let server: TestServer;
  let sql: Connection;
  beforeAll(async () => {
    server = await startTestServer({ workers, flags: [`--memory=${memory}`] });
    sql = await server.connect({ supportBigNumbers: true });
    await sql.query('CREATE DATABASE test');
    await sql.query('USE test');
  });
  afterAll(() => server.close());
  return async (query) => (await sql.query<RowDataPacket[][]>({ sql: query, rowsAsArray: true }))[0];
}

describe('on a heap of about 150 MiB', () => {
  const rowsOf = serving(0, '192M');

  test('an aggregation takes memory by its groups, not its rows', async () => {
    const groups = "SELECT CONCAT('group number ', number % 200000) k, COUNT(*) c FROM numbers(8000000) GROUP BY k";
    expect(await rowsOf(`SELECT COUNT(*), MIN(c), MAX(c), MAX(k) FROM (${groups}) g`)).toEqual([
      [200_000, 40, 40, 'group number 99999'],
    ]);
    expect(await rowsOf('SELECT COUNT(DISTINCT number % 300000) FROM numbers(50000000)')).toEqual([[300_000]]);
  });
});

describe('on a heap of about 100 MiB', () => {
  const rowsOf = serving(0, '128M');

  test.each(['', 'GROUP BY number % 2', "GROUP BY CONCAT('key', number % 2)"])(
    'a rising maximum keeps one string: %s',
    async (grouping) => {
      const highest = `SELECT MAX(CONCAT(LPAD(number, 9, '0'), REPEAT('x', 200))) m FROM numbers(1000000) ${grouping}`;
      expect(await rowsOf(`SELECT MAX(m) FROM (${highest}) h`)).toEqual([[`000999999${'x'.repeat(200)}`]]);
    },
  );

  test('long strings stream out', async () => {
    await rowsOf('CREATE TABLE wide (s TEXT)');
    await rowsOf("INSERT INTO wide SELECT REPEAT('x', 20000) FROM numbers(6000)");
    const rows = await rowsOf('SELECT s FROM wide');
    expect([rows.length, new Set(rows.flat())]).toEqual([6000, new Set(['x'.repeat(20_000)])]);
  });

  test('the codes of a table larger than the heap are not all pinned', async () => {
    await rowsOf('CREATE TABLE one (v VARCHAR(10) NOT NULL)');
    await rowsOf('INSERT INTO one SELECT number % 300 FROM numbers(900000)');
    await rowsOf('CREATE TABLE many (a TEXT, b TEXT, c TEXT, d TEXT)');
    for (let copy = 0; copy < 16; copy++) await rowsOf('INSERT INTO many SELECT v, v, v, v FROM one');
    expect(await rowsOf('SELECT MIN(a), MAX(b), MIN(c), MAX(d) FROM many')).toEqual([['0', '99', '0', '99']]);
  });
});

describe.each([0, 2])('with %i worker processes', (workers) => {
  const rowsOf = serving(workers, '256M');
  const ENDLESS = 'SELECT number FROM numbers(1000000000000)';

  test('a LIMIT that one thread meets stops the others', async () => {
    expect(await rowsOf(`${ENDLESS} WHERE number = 5 LIMIT 1`)).toEqual([[5]]);
    expect(await rowsOf(`SELECT number, COUNT(*) FROM (${ENDLESS} WHERE number = 5 LIMIT 1) n GROUP BY 1`)).toEqual([
      [5, 1],
    ]);
  });

  test('a LIMIT that threads meet only together stops them all', async () => {
    const wanted = [5, 140_000, 270_000, 400_000, 530_000, 660_000];
    const rows = await rowsOf(`${ENDLESS} WHERE number IN (${wanted}) LIMIT 6`);
    expect(new Set(rows.flat())).toEqual(new Set(wanted));
  });
});

describe('work that could multiply', () => {
  const rowsOf = serving(0, '512M');
  const upTo = (count: number): number[] => Array.from({ length: count }, (_, index) => index);

  test('the domains of nested subqueries stay apart', async () => {
    const nested = upTo(6).reduce(
      (inner, at) =>
        `SELECT MAX(number) FROM numbers(300) t${at} WHERE number <= t${at + 1}.number AND number >= (${inner})`,
      'SELECT 1',
    );
    expect(await rowsOf(`SELECT COUNT(*) FROM numbers(300) t6 WHERE number = (${nested})`)).toEqual([[299]]);
  });

  test('a long IN list is not copied into each branch of a union', async () => {
    const union = upTo(100).map((at) => `SELECT number + ${at} n FROM numbers(3)`);
    const evens = upTo(20_000).map((at) => 2 * at);
    const query = `SELECT COUNT(*) FROM (${union.join(' UNION ALL ')}) u WHERE n IN (${evens})`;
    expect(await rowsOf(query)).toEqual([[150]]);
    expect((await rowsOf(`EXPLAIN ${query}`)).filter(([line]) => String(line).includes(' IN ('))).toHaveLength(1);
  });
});
