// What a restarted server finds after kill -9, or after its files were damaged.
import { copyFile, mkdtemp, readFile, rm, truncate, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join, parse } from 'node:path';
import { PassThrough } from 'node:stream';
import { crc32 } from 'node:zlib';
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { connectToDatabase, dataFiles, rowsOf } from './support/client.ts';
import { startTestServer, type TestServer } from './support/server.ts';

const PATIENTLY = { timeout: 30_000, interval: 10 };

let dataDir: string;
let server: TestServer;
let sql: Connection;

async function start(): Promise<void> {
  server = await startTestServer({ dataDir });
  sql = await connectToDatabase(server);
}

async function kill(): Promise<void> {
  await server.process.stop('SIGKILL');
  await server.close();
}

beforeAll(async () => {
  dataDir = await mkdtemp(join(tmpdir(), 'quern-durability-'));
  await start();
});

afterAll(async () => {
  await server.close();
  await rm(dataDir, { recursive: true });
});

test('every acknowledged statement survives a kill, and the one in flight is whole or absent', async () => {
  await sql.query("CREATE TABLE pairs (writer INT, step INT, note TEXT DEFAULT 'kept')");
  await sql.query('CREATE TABLE dropped (n INT)');
  await sql.query('INSERT INTO dropped VALUES (1)');
  await sql.query('SET @before = NOW(6)');
  await sql.query('INSERT INTO dropped VALUES (2)');
  const [[before]] = await rowsOf(sql, 'SELECT CAST(@before AS CHAR)');
  await sql.query('DROP TABLE dropped');
  await sql.query('CREATE TABLE loaded (n INT, word TEXT)');
  await writeFile(join(server.importDir, 'two.tsv'), '1\tone\n2\t\\N\n');
  await sql.query("LOAD DATA INFILE 'two.tsv' INTO TABLE loaded");

  const acknowledged = [0, 0, 0];
  const writers = Promise.allSettled(
    acknowledged.map(async (_, writer) => {
      const connection = await connectToDatabase(server);
      for (; ; acknowledged[writer]++) {
        const row = [writer, acknowledged[writer]];
        await connection.query('INSERT INTO pairs (writer, step) VALUES ?', [[row, row]]);
      }
    }),
  );
  await vi.waitUntil(() => Math.min(...acknowledged) >= 20, PATIENTLY);
  await server.process.stop('SIGKILL');
  expect(await writers).toMatchObject(acknowledged.map(() => ({ reason: { fatal: true } })));
  await server.close();
  await start();

  for (const [writer, count] of acknowledged.entries()) {
    const steps = `SELECT step, note, COUNT(*) FROM pairs WHERE writer = ${writer} GROUP BY 1, 2 ORDER BY 1`;
    const found = await rowsOf(sql, steps);
    expect(found.length).toBeOneOf([count, count + 1]);
    expect(found).toEqual(found.map((_, step) => [step, 'kept', 2]));
  }
  expect(await rowsOf(sql, 'SHOW TABLES')).toEqual([['loaded'], ['pairs']]);
  expect(await rowsOf(sql, 'SELECT * FROM loaded ORDER BY n')).toEqual([
    [1, 'one'],
    [2, null],
  ]);
  expect(await rowsOf(sql, `SELECT n FROM dropped AS OF TIMESTAMP '${before}'`)).toEqual([[1]]);
  await sql.query('UNDROP TABLE dropped');
  expect(await rowsOf(sql, 'SELECT n FROM dropped ORDER BY n')).toEqual([[1], [2]]);
});

test('a kill in the middle of an upload and of a write leaves no rows and no files', async () => {
  await sql.query('CREATE TABLE interrupted (n BIGINT)');
  await sql.query('INSERT INTO interrupted VALUES (-1)');
  const before = await dataFiles(server);
  const newFiles = async () => (await dataFiles(server)).filter((path) => !before.includes(path));

  const unfinished = new PassThrough();
  unfinished.write('1\n2\n');
  const uploader = await connectToDatabase(server);
  const writes = Promise.allSettled([
    uploader.query({
      sql: "LOAD DATA LOCAL INFILE 'n.tsv' INTO TABLE interrupted",
      infileStreamFactory: () => unfinished,
    }),
    sql.query('INSERT INTO interrupted SELECT CRC32(number) FROM numbers(1000000000000)'),
  ]);
  await vi.waitFor(async () => {
    const folders = (await newFiles()).map((path) => basename(dirname(path)));
    expect(folders).toEqual(expect.arrayContaining(['uploads', 'segments']));
  }, PATIENTLY);
  await kill();
  await writes;
  await start();

  expect(await rowsOf(sql, 'SELECT n FROM interrupted')).toEqual([[-1]]);
  await vi.waitFor(async () => expect(await dataFiles(server)).toEqual(before), PATIENTLY);
  await sql.query('INSERT INTO interrupted VALUES (2)');
  expect(await rowsOf(sql, 'SELECT SUM(n) FROM interrupted')).toEqual([[1]]);
});

async function flipBit(path: string, position: number): Promise<void> {
  const bytes = await readFile(path);
  bytes[Math.floor((bytes.length - 1) * position)] ^= 1;
  await writeFile(path, bytes);
}

async function raiseVersion(path: string): Promise<void> {
  const bytes = await readFile(path);
  bytes.writeUInt32LE(2, 4);
  bytes.writeUInt32LE(crc32(bytes.subarray(0, 24)), 24);
  await writeFile(path, bytes);
}

const DAMAGE: Record<string, [errno: number, harm: (path: string, soundPath: string) => Promise<void>]> = {
  first_byte: [1033, (path) => flipBit(path, 0)],
  middle_byte: [1033, (path) => flipBit(path, 0.5)],
  last_byte: [1033, (path) => flipBit(path, 1)],
  cut_short: [1033, (path) => truncate(path, 1000)],
  emptied: [1033, (path) => truncate(path)],
  swapped: [1033, (path, soundPath) => copyFile(soundPath, path)],
  newer: [1235, raiseVersion],
  removed: [1017, (path) => rm(path)],
  borrowed_swapped: [1033, (path, soundPath) => copyFile(soundPath, path)],
  borrowed_removed: [1017, (path) => rm(path)],
};

test('a damaged segment fails the statements that read it, by name, and putting it back loses nothing', async () => {
  const segments = new Map<string, { path: string; bytes: Buffer }>();
  for (const table of ['sound', ...Object.keys(DAMAGE)]) {
    const before = await dataFiles(server);
    await sql.query(`CREATE TABLE ${table} (n BIGINT, digest TEXT)`);
    await sql.query(`INSERT INTO ${table} SELECT number, MD5(CONCAT('${table}', number)) FROM numbers(5000)`);
    const [path] = (await dataFiles(server)).filter((path) => !before.includes(path));
    segments.set(table, { path, bytes: await readFile(path) });
    // Both leave the segment for OPTIMIZE to rewrite.
    if (table.startsWith('borrowed')) await sql.query(`UPDATE ${table} SET n = -n - 1`);
    await sql.query(`DELETE FROM ${table} WHERE n IN (0, -1)`);
  }
  await kill();
  const paths = [...segments.values()].map(({ path }) => path);
  for (const [table, { path }] of segments) await DAMAGE[table]?.[1](path, paths[0]);
  await start();

  for (const [table, { path, bytes }] of segments) {
    const uses = [
      `SELECT * FROM ${table}`,
      `OPTIMIZE TABLE ${table}`,
      `ALTER TABLE ${table} MODIFY n DOUBLE, MODIFY digest CHAR(32)`,
    ];
    for (const statement of table === 'sound' ? [] : uses) {
      const failure = { errno: DAMAGE[table][0], message: expect.stringContaining(parse(path).name) };
      await expect(sql.query(statement), statement).rejects.toMatchObject(failure);
    }
    await writeFile(path, bytes);
    const intact = `SELECT COUNT(*) FROM ${table} WHERE digest = MD5(CONCAT('${table}', IF(n < 0, -n - 1, n)))`;
    expect(await rowsOf(sql, intact), table).toEqual([[4999]]);
  }
  await sql.query(`DROP TABLE ${[...segments.keys()]} PURGE`);
  expect((await dataFiles(server)).filter((path) => paths.includes(path))).toEqual([]);
});
