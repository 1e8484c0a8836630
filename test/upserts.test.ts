// What SQL scripts cannot show of upserts and AUTO_INCREMENT: the OK packet, several sessions, files, and restarts.

import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Connection, ResultSetHeader } from 'mysql2/promise';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connectToDatabase, rowsOf } from './support/client.ts';
import { startTestServer, type TestServer } from './support/server.ts';

let dataDir: string;
let server: TestServer;
let sql: Connection;

const outcomeOf = async (statement: string, connection = sql): Promise<ResultSetHeader> =>
  (await connection.query<ResultSetHeader>(statement))[0];

async function start(): Promise<void> {
  server = await startTestServer({ dataDir });
  sql = await connectToDatabase(server);
}

beforeAll(async () => {
  dataDir = await mkdtemp(join(tmpdir(), 'quern-upserts-'));
  await start();
});

afterAll(async () => {
  await server.close();
  await rm(dataDir, { recursive: true });
});

test('the OK packet has the id and the counts', async () => {
  await sql.query('CREATE TABLE tags (id INT AUTO_INCREMENT PRIMARY KEY, tag CHAR(1) UNIQUE, n INT DEFAULT 0)');
  const insert = 'INSERT INTO tags (tag) VALUES';
  expect(await outcomeOf(`${insert} ('a'), ('b')`)).toMatchObject({ insertId: 1, affectedRows: 2 });
  expect(await outcomeOf("INSERT INTO tags VALUES (9, 'c', 0)")).toMatchObject({ insertId: 9 });
  expect(await outcomeOf(`${insert} ('b') ON DUPLICATE KEY UPDATE n = 1`)).toMatchObject({
    insertId: 2,
    affectedRows: 2,
  });
  expect(await outcomeOf("INSERT IGNORE INTO tags (tag) VALUES ('a'), ('b')")).toMatchObject({
    insertId: 0,
    info: 'Records: 2  Duplicates: 2  Warnings: 1',
    warningStatus: 1,
  });
  const unchanged = `${insert} ('b') ON DUPLICATE KEY UPDATE n = 1`;
  expect(await outcomeOf(unchanged)).toMatchObject({ affectedRows: 1 });
  const strict = await server.connect({ database: 'test', flags: ['-FOUND_ROWS'] });
  expect(await outcomeOf(unchanged, strict)).toMatchObject({ affectedRows: 0 });
});

test('sessions that write at once share no id and lose no update', async () => {
  await sql.query('CREATE TABLE visits (id INT AUTO_INCREMENT PRIMARY KEY, page INT UNIQUE, n INT)');
  const sessions = await Promise.all([1, 2, 3, 4].map(() => connectToDatabase(server)));
  await Promise.all(
    sessions.map(async (session, index) => {
      for (let step = 0; step < 6; step++) {
        await session.query(`INSERT INTO visits (page, n) VALUES (${step % 2}, 1) ON DUPLICATE KEY UPDATE n = n + 1`);
        await session.query(`INSERT INTO visits (page, n) SELECT ${100 + 10 * index + step}, 1`);
      }
    }),
  );
  expect(await rowsOf(sql, 'SELECT n, COUNT(DISTINCT id) FROM visits GROUP BY n ORDER BY n')).toEqual([
    [1, 24],
    [12, 2],
  ]);
});

test('files are taken in order, though threads share them', async () => {
  const lines = (file: number): string => Array.from({ length: 500 }, (_, row) => `${row}\t${file}\n`).join('');
  for (let file = 0; file < 6; file++) await writeFile(join(server.importDir, `part${file}.txt`), lines(file));
  await sql.query('CREATE TABLE latest (k INT PRIMARY KEY, file INT)');
  for (const [mode, file, counts] of [
    ['IGNORE', 0, 'Deleted: 0  Skipped: 2500'],
    ['REPLACE', 5, 'Deleted: 3000  Skipped: 0'],
  ] as const) {
    expect((await outcomeOf(`LOAD DATA INFILE 'part*.txt' ${mode} INTO TABLE latest`)).info).toContain(counts);
    expect(await rowsOf(sql, 'SELECT file, COUNT(*) FROM latest GROUP BY file')).toEqual([[file, 500]]);
  }
  await sql.query('CREATE TABLE numbered (id INT AUTO_INCREMENT PRIMARY KEY, k INT, file INT)');
  await sql.query("LOAD DATA INFILE 'part*.txt' INTO TABLE numbered (k, file)");
  expect(await rowsOf(sql, 'SELECT COUNT(*) FROM numbered WHERE id = 500 * file + k + 1')).toEqual([[3000]]);
});

test('an id is not used again after a restart', async () => {
  await sql.query('CREATE TABLE tickets (id INT AUTO_INCREMENT PRIMARY KEY)');
  await sql.query('INSERT INTO tickets VALUES (), (), ()');
  await sql.query('DELETE FROM tickets');
  await server.close();
  await start();
  expect(await outcomeOf('INSERT INTO tickets VALUES ()')).toMatchObject({ insertId: 4 });
});

test('inserts that arrive together each get their own rows, ids and errors', async () => {
  await sql.query(
    'CREATE TABLE together (id INT AUTO_INCREMENT PRIMARY KEY, tag VARCHAR(4) UNIQUE, sender INT, seen TIMESTAMP)',
  );
  const senders = await Promise.all(Array.from({ length: 8 }, () => connectToDatabase(server)));
  for (const sender of senders.slice(4)) await sender.query("SET time_zone = '+02:00'");
  for (const [index, sender] of senders.entries()) await sender.query(`SET @me = ${index}`);
  const expected: unknown[][] = [];
  for (let round = 0; round < 12; round++) {
    const failures: number[] = [];
    // In most rounds, the first two bring one key or the third a value that is too long.
    const tagOf = (index: number): string =>
      round % 3 === 1 && index === 2 ? 'far too long' : `${round}-${round % 3 === 2 ? index || 1 : index}`;
    const send = async (sender: Connection, index: number): Promise<void> => {
      const statement = `INSERT INTO together (tag, sender, seen) VALUES ('${tagOf(index)}', @me, '2026-01-01 12:00:00')`;
      const { insertId } = await outcomeOf(statement, sender);
      expect(await rowsOf(sender, 'SELECT LAST_INSERT_ID() + 0')).toEqual([[insertId]]);
      expected.push([insertId, tagOf(index), index, index < 4 ? 12 : 10]);
    };
    await Promise.all(senders.map((sender, index) => send(sender, index).catch(({ errno }) => failures.push(errno))));
    expect(failures).toEqual([[], [1406], [1062]][round % 3]);
  }
  expected.sort((left, right) => Number(left[0]) - Number(right[0]));
  expect(await rowsOf(sql, 'SELECT id, tag, sender, HOUR(seen) FROM together ORDER BY id')).toEqual(expected);
});

test('inserts that arrive together take the defaults of their own sessions and moments', async () => {
  await sql.query('CREATE TABLE signed (given BIGINT, implied BIGINT DEFAULT (CONNECTION_ID()))');
  await sql.query('CREATE TABLE stamped (given DATETIME(6), implied DATETIME(6) DEFAULT NOW(6))');
  const senders = await Promise.all(Array.from({ length: 6 }, () => connectToDatabase(server)));
  const values = { signed: 'CONNECTION_ID()', stamped: 'NOW(6)' };
  for (const [table, value] of Object.entries(values)) {
    for (let round = 0; round < 3; round++) {
      await Promise.all(senders.map((sender) => sender.query(`INSERT INTO ${table} (given) VALUES (${value})`)));
    }
    expect(await rowsOf(sql, `SELECT COUNT(*) FROM ${table} WHERE given = implied`)).toEqual([[18]]);
  }
});

test('an insert that waits for a lock is cancelled when its client leaves, and those beside it are not', async () => {
  await sql.query('CREATE TABLE awaited (sender INT)');
  const senders = await Promise.all(Array.from({ length: 4 }, () => connectToDatabase(server)));
  await sql.query('LOCK TABLES awaited WRITE');
  const inserts = senders.map((sender, index) => sender.query(`INSERT INTO awaited VALUES (${index})`));
  void Promise.allSettled(inserts);
  await setTimeout(50);
  for (const sender of senders.slice(0, 2)) sender.destroy();
  await setTimeout(200);
  await sql.query('UNLOCK TABLES');
  await Promise.all(inserts.slice(2));
  expect(await rowsOf(sql, 'SELECT sender FROM awaited ORDER BY sender')).toEqual([[2], [3]]);
});
