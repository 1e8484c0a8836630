// What SQL scripts cannot show of keys and temporary tables: several sessions, files, and restarts.
import { randomUUID } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { connectToDatabase, dataFiles, rowsOf } from './support/client.ts';
import { startTestServer, type TestServer } from './support/server.ts';

let dataDir: string;
let server: TestServer;
let sql: Connection;

const segmentFiles = async (): Promise<string[]> =>
  (await dataFiles(server)).filter((path) => path.includes('segments'));

/** Enough rows for a file of their own. */
const MANY = 'SELECT number, MD5(number) FROM numbers(9000)';

async function start(): Promise<void> {
  server = await startTestServer({ dataDir, threads: 1 });
  sql = await connectToDatabase(server);
}

beforeAll(async () => {
  dataDir = await mkdtemp(join(tmpdir(), 'quern-keys-'));
  await start();
});

afterAll(async () => {
  await server.close();
  await rm(dataDir, { recursive: true });
});

test('a load that repeats a key leaves no rows and no files', async () => {
  await sql.query('CREATE TABLE words (word VARCHAR(36) PRIMARY KEY)');
  await sql.query("INSERT INTO words VALUES ('m')");
  const before = await segmentFiles();
  await writeFile(
    join(server.importDir, 'words.tsv'),
    `${Array.from({ length: 9000 }, () => randomUUID()).join('\n')}\nm\n`,
  );
  await expect(sql.query("LOAD DATA INFILE 'words.tsv' INTO TABLE words")).rejects.toMatchObject({
    errno: 1062,
    message: "Duplicate entry 'm' for key 'words.PRIMARY'",
  });
  expect(await rowsOf(sql, 'SELECT * FROM words')).toEqual([['m']]);
  expect(await segmentFiles()).toEqual(before);
});

test('a primary key that is added during a load holds for its rows', async () => {
  const loader = await connectToDatabase(server);
  for (const [table, rows, errno] of [
    ['nulls', '1\n\\N\n', 1048],
    ['repeats', '1\n1\n', 1062],
  ] as const) {
    await sql.query(`CREATE TABLE ${table} (n INT)`);
    const file = new PassThrough();
    const request = Promise.withResolvers<void>();
    const infileStreamFactory = () => {
      request.resolve();
      return file;
    };
    const load = loader.query({ sql: `LOAD DATA LOCAL INFILE 'rows' INTO TABLE ${table}`, infileStreamFactory });
    await request.promise;
    await sql.query(`ALTER TABLE ${table} ADD PRIMARY KEY (n)`);
    file.end(rows);
    await expect(load).rejects.toMatchObject({ errno });
  }
});

test('a new key is checked without reading segments whose bounds rule it out', async () => {
  await sql.query('CREATE TABLE apart (id INT PRIMARY KEY, name TEXT UNIQUE)');
  const before = await segmentFiles();
  await sql.query(`INSERT INTO apart ${MANY}`);
  const [written] = (await segmentFiles()).filter((path) => !before.includes(path));
  await rm(written);
  await expect(sql.query("INSERT INTO apart VALUES (9000, 'user 6')")).resolves.toMatchObject([
    { affectedRows: 1 },
    undefined,
  ]);
});

test('a temporary table is private, and its files go with its connection', async () => {
  const before = await segmentFiles();
  const owner = await connectToDatabase(server);
  await owner.query(`CREATE TEMPORARY TABLE mine ${MANY}`);
  await expect(sql.query('SELECT * FROM mine')).rejects.toMatchObject({ errno: 1146 });
  expect(await segmentFiles()).toHaveLength(before.length + 1);
  owner.destroy();
  await vi.waitFor(async () => expect(await segmentFiles()).toEqual(before));
});

test('a kill keeps keys and views, and loses temporary tables', async () => {
  await sql.query('CREATE TABLE kept SELECT 1 AS n');
  await sql.query('CREATE UNIQUE INDEX later ON kept (n)');
  await sql.query('CREATE VIEW doubled AS SELECT n * 2 FROM kept');
  const before = await segmentFiles();
  await sql.query(`CREATE TEMPORARY TABLE lost ${MANY}`);
  sql.on('error', () => {});
  await server.process.stop('SIGKILL');
  await server.close();
  await start();
  await vi.waitFor(async () => expect(await segmentFiles()).toEqual(before));
  expect(await rowsOf(sql, 'SELECT * FROM doubled')).toEqual([[2]]);
  await expect(sql.query('INSERT INTO kept VALUES (1)')).rejects.toMatchObject({ errno: 1062 });
});

test('of the writers that race for a key, exactly one wins', async () => {
  await sql.query('CREATE TABLE raced (n INT PRIMARY KEY)');
  const writers = await Promise.all([server, server, server, server].map(connectToDatabase));
  for (let key = 0; key < 10; key++) {
    const codes = writers.map((writer) =>
      writer.query(`INSERT INTO raced VALUES (${key})`).then(
        () => 0,
        (error) => error.errno,
      ),
    );
    expect((await Promise.all(codes)).sort()).toEqual([0, 1062, 1062, 1062]);
  }
});
