// How long the files of the past stay, through real servers.
import { once } from 'node:events';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createConnection } from 'mysql2';
import type { Connection } from 'mysql2/promise';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { connectToDatabase, dataFiles, rowsOf } from './support/client.ts';
import { startTestServer, type TestServer } from './support/server.ts';

const PATIENTLY = { timeout: 30_000, interval: 10 };
const ROWS = 'SELECT number AS id, 1 AS n, MD5(number) AS digest FROM numbers(4000)';

const dataDir = await mkdtemp(join(tmpdir(), 'quern-retention-'));
let server: TestServer;
let sql: Connection;

async function restart(retention: string): Promise<void> {
  await server?.process.stop('SIGKILL');
  await server?.close();
  server = await startTestServer({ dataDir, flags: [`--retention=${retention}`] });
  sql = await connectToDatabase(server);
}

afterAll(async () => {
  await server.close();
  await rm(dataDir, { recursive: true });
});

const summaryOf = (table: string, connection = sql) =>
  rowsOf(connection, `SELECT COUNT(*), SUM(n) FROM ${table} WHERE digest = MD5(id)`);

test('the past outlasts compaction, a checkpoint and a kill, and its files go when the retention ends', async () => {
  const pasts: { table: string; summary: unknown }[] = [];
  async function change(statement: string): Promise<void> {
    await sql.query(statement);
    const [[now]] = await rowsOf(sql, 'SELECT NOW(6)');
    pasts.push({ table: `t AS OF TIMESTAMP '${now}'`, summary: await summaryOf('t') });
  }
  await restart('1h');
  await change(`CREATE TABLE t AS ${ROWS}`);
  await change('UPDATE t SET n = 2 WHERE id % 3 = 0');
  await change('DELETE FROM t WHERE id < 100');
  await change('OPTIMIZE TABLE t');
  await change('ALTER TABLE t MODIFY n DOUBLE');
  await sql.query(`CREATE TABLE dropped AS ${ROWS}`);
  await sql.query('DROP TABLE dropped');
  for (let count = 0; count < 500; count++) await sql.query('CREATE OR REPLACE VIEW padding AS SELECT 1');
  await expect.poll(() => readdir(join(dataDir, 'log')), PATIENTLY).not.toContain('000000000001.commit');
  await change('UPDATE t SET n = n + 5');
  await change('OPTIMIZE TABLE t');

  await restart('1h');
  for (const { table, summary } of pasts) expect(await summaryOf(table), table).toEqual(summary);
  await sql.query('UNDROP TABLE dropped');
  expect(await summaryOf('dropped')).toEqual([[4000, 4000]]);
  await sql.query('DROP TABLE dropped');

  await restart('300ms');
  await expect.poll(() => dataFiles(server), PATIENTLY).toHaveLength(1);
  await expect.poll(() => readdir(join(dataDir, 'history')), PATIENTLY).toEqual([]);
  await expect(summaryOf(pasts[0].table)).rejects.toMatchObject({ errno: 1412 });
  await expect(sql.query('UNDROP TABLE dropped')).rejects.toMatchObject({ errno: 1146 });
  expect(await summaryOf('t')).toEqual(pasts.at(-1)?.summary);
});

test('with no retention, an open transaction and a running query keep their files, and no longer', async () => {
  await restart('0');
  await sql.query('DROP TABLE IF EXISTS t');
  await sql.query(`CREATE TABLE unread AS ${ROWS}`);
  await sql.query(`CREATE TABLE moved AS ${ROWS}`);
  const early = await connectToDatabase(server);
  await early.query('START TRANSACTION WITH CONSISTENT SNAPSHOT');
  await sql.query('DELETE FROM moved WHERE id = 0');
  await sql.query('OPTIMIZE TABLE moved');
  await sql.query('DROP TABLE unread PURGE');
  expect(await summaryOf('unread', early)).toEqual([[4000, 4000]]);
  // This borrows from the file that compaction has retired.
  await early.query('UPDATE moved SET n = 2 WHERE id > 0');
  await early.query('COMMIT');
  await expect.poll(() => dataFiles(server), PATIENTLY).toHaveLength(1);
  expect(await summaryOf('moved')).toEqual([[3999, 7998]]);

  const files = await dataFiles(server);
  const reader = createConnection({ host: '127.0.0.1', port: server.port, user: 'root', database: 'test' });
  onTestFinished(() => reader.destroy());
  await once(reader.query('SELECT digest FROM moved, numbers(1000000000)').stream(), 'readable');
  await sql.query('DROP TABLE moved PURGE');
  expect(await dataFiles(server)).toEqual(files);
  reader.resume();
  reader.destroy();
  await expect.poll(() => dataFiles(server), PATIENTLY).toEqual([]);
});
