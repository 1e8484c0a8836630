// However a statement that has spilled ends, its files and its memory come back.
import { readdir, readlink } from 'node:fs/promises';
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connectToDatabase, rowsOf } from '../support/client.ts';
import { startTestServer, type TestServer } from '../support/server.ts';

const WAIT = { timeout: 30_000, interval: 10 };
const ENDLESS = 1e12;
const side = (rows: number): string => `(SELECT number AS n, MD5(number) AS s FROM numbers(${rows}))`;
const SPILLING: Record<string, (rows: number) => string> = {
  'an aggregation': (rows) => `SELECT s, COUNT(*) AS n FROM ${side(rows)} t GROUP BY s`,
  'a join': (rows) => `SELECT a.s, b.n FROM ${side(rows)} a FULL JOIN ${side(50_000)} b USING (s)`,
  'a window': (rows) => `SELECT s, ROW_NUMBER() OVER (ORDER BY s) AS n FROM ${side(rows)} t`,
  'a WITH table': (rows) => `WITH c AS (SELECT number AS n, MD5(RAND()) AS s FROM numbers(${rows}))
    SELECT s, n FROM c UNION ALL SELECT s, -n FROM c`,
};

async function spillFilesOf(id: number): Promise<string[]> {
  const folder = `/proc/${id}/fd`;
  const targets = await Promise.all((await readdir(folder)).map((name) => readlink(`${folder}/${name}`).catch(String)));
  return targets.filter((target) => target.includes('.spill'));
}

let server: TestServer;
let observer: Connection;

beforeAll(async () => {
  server = await startTestServer();
  observer = await connectToDatabase(server);
});

afterAll(() => server.close());

const openFiles = () => spillFilesOf(Number(server.process.id));

async function connect(): Promise<Connection> {
  const sql = await connectToDatabase(server);
  await sql.query('SET spill_threshold = 1000000');
  return sql;
}

async function expectAllFreed(): Promise<void> {
  await expect.poll(openFiles, WAIT).toEqual([]);
  const used = async () => (await rowsOf(observer, 'SELECT MAX(memory_used_bytes) FROM system.nodes'))[0][0];
  await expect.poll(used, WAIT).toBeLessThan(2 ** 20);
}

describe.each(Object.entries(SPILLING))('%s', (_, queryOf) => {
  test('under a LIMIT', async () => {
    const [sql, query] = [
      await connect(),
      `SELECT * FROM (${queryOf(200_000)}) q WHERE CRC32(CONCAT_WS('', s, n)) >= 1 LIMIT 3`,
    ];
    expect((await rowsOf(sql, `EXPLAIN ANALYZE ${query}`)).join()).toContain('bytes spilled');
    expect(await rowsOf(sql, query)).toHaveLength(3);
    await expectAllFreed();
  });

  test('whose rows meet an error', async () => {
    const query = `SELECT MAX(n + CRC32(s) + 9223372036854775807 + 9223372036854775807) FROM (${queryOf(200_000)}) q`;
    await expect((await connect()).query(query)).rejects.toMatchObject({ errno: 1690 });
    await expectAllFreed();
  });

  test('that is killed', async () => {
    const sql = await connect();
    const outcome = sql.query(`SELECT MAX(CONCAT(s, n)) FROM (${queryOf(ENDLESS)}) q`).catch((error) => error);
    await expect.poll(openFiles, WAIT).not.toEqual([]);
    await observer.query(`KILL QUERY ${sql.threadId}`);
    expect(await outcome).toMatchObject({ errno: 1317 });
    await expectAllFreed();
  });
});
