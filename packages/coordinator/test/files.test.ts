import { once } from 'node:events';
import { mkdir, mkdtemp, readdir, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { createConnection } from 'mysql2';
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { startTestServer, type TestServer } from '../../../test/support/server.ts';

// The import folder holds the data folder here, which is the layout that exposes the most.
let root: string;
let server: TestServer;
let connection: Connection;

const PASSWORD = 'a password';

const uploads = () => readdir(join(root, 'in/data/uploads'));
const segments = () => readdir(join(root, 'in/data/segments'));
const load = (path: string) => connection.query('LOAD DATA INFILE ? INTO TABLE d.t', [path]);
const upload = (through: Connection, stream: Readable) =>
  through.query({ sql: "LOAD DATA LOCAL INFILE 'mine.tsv' INTO TABLE d.t", infileStreamFactory: () => stream });

beforeAll(async () => {
  root = await mkdtemp(join(tmpdir(), 'quern-files-'));
  for (const folder of ['in/data/uploads', 'in/data/segments', 'in/data/import', 'in/folder', 'in-other', 'in/temp'])
    await mkdir(join(root, folder), { recursive: true });
  for (const file of [
    'in/a.tsv',
    'in/..b.tsv',
    'in/data/import/c.tsv',
    'in/data/own.tsv',
    'in/data/uploads/0-0123456789-000000001',
    'in/data/uploads/holiday.jpg',
    'in-other/d.tsv',
    'in/temp/e.tsv',
    'in/folder/.export-0-0123456789-000000002',
  ]) {
    await writeFile(join(root, file), '1\n2\n');
  }
  await symlink(
    join(root, 'in/folder/.export-0-0123456789-000000002'),
    join(root, 'in/data/uploads/0-0123456789-000000002'),
  );
  await symlink('a.tsv', join(root, 'in/link-in.tsv'));
  await symlink('../in-other', join(root, 'in/link-out'));
  await symlink('data/own.tsv', join(root, 'in/link-own.tsv'));
  await writeFile(join(root, 'in/password'), PASSWORD);
  await symlink('password', join(root, 'in/link-password'));
  server = await startTestServer({
    dataDir: join(root, 'in/data'),
    importDir: join(root, 'in'),
    flags: ['--retention=0', `--root-password-file=${root}/in/password`, `--temp-dir=${root}/in/temp`],
  });
  connection = await server.connect({ password: PASSWORD });
  await connection.query('CREATE DATABASE d');
  await connection.query('CREATE TABLE d.t (a INT)');
});

afterAll(async () => {
  await server.close();
  await rm(root, { recursive: true });
});

test('files in the import folder load, by a relative or an absolute path', async () => {
  for (const path of [
    'a.tsv',
    '..b.tsv',
    'folder/../a.tsv',
    'link-in.tsv',
    'data/import/c.tsv',
    join(root, 'in/a.tsv'),
  ]) {
    expect((await load(path))[0]).toMatchObject({ affectedRows: 2 });
  }
});

test("a glob passes over the database's own files, and `**` follows no link to a folder", async () => {
  const [rows] = await connection.query("SELECT COUNT(*) AS count FROM '**/[acd].tsv'");
  expect(rows).toEqual([{ count: 4 }]);
  expect((await load('data/**'))[0]).toMatchObject({ affectedRows: 2 });
});

test.each([
  ['../in-other/*.tsv', 1290],
  ['link-out/*.tsv', 1290],
  ['*/d.tsv', 1290],
  ['link-o*.tsv', 1290],
  ['data/*.tsv', 1017],
  ['data/*/*.jpg', 1017],
  ['../in-other/d.tsv', 1290],
  ['../in-other/missing.tsv', 1290],
  ['link-out/d.tsv', 1290],
  ['link-out/missing.tsv', 1290],
  ['data/own.tsv', 1290],
  ['data/missing.tsv', 1290],
  ['data/missing/a.tsv', 1290],
  ['password', 1290],
  ['link-password', 1290],
  ['pass*', 1017],
  ['temp/e.tsv', 1290],
  ['temp/*', 1290],
  ['link-own.tsv', 1290],
  ['missing.tsv', 1017],
  ['folder', 1024],
  ['a\0.tsv', 1024],
])('%j is refused with code %d', async (path, errno) => {
  await expect(load(path)).rejects.toMatchObject({ errno });
});

test('a name past the limit is refused', async () => {
  await expect(load('['.repeat(1_000_000))).rejects.toMatchObject({ errno: 1059 });
});

test.each([
  ['data/new.tsv', 1290],
  ['data/log/new.tsv', 1290],
  ['temp/new.tsv', 1290],
  ['password', 1290],
  ['link-out/new.tsv', 1290],
  ['link-out/missing/new.tsv', 1290],
  ['../in-other/new.tsv', 1290],
  ['link-own.tsv', 1086],
  ['.', 1026],
  ['new\0.tsv', 1026],
])('an export to %j is refused with code %d', async (path, errno) => {
  await expect(connection.query('SELECT 1 INTO OUTFILE ?', [path])).rejects.toMatchObject({ errno });
});

test("a start removes the draft of a killed server's export", async () => {
  expect(await readdir(join(root, 'in/folder'))).toEqual([]);
});

test('an upload leaves no file behind, whether it loads, fails or is cut off', async () => {
  await connection.query('DROP TABLE d.t');
  await connection.query('CREATE TABLE d.t (a INT)');
  expect((await upload(connection, Readable.from([Buffer.from('1\n2'), Buffer.from('3\n')])))[0]).toMatchObject({
    affectedRows: 2,
  });
  await expect(upload(connection, Readable.from([Buffer.from('5\nx\n')]))).rejects.toThrow(/line 2 of 'mine.tsv'/);
  expect(await uploads()).toEqual(['holiday.jpg']);

  const leaver = await server.connect({ password: PASSWORD });
  const unfinished = new PassThrough();
  unfinished.write('7\n');
  upload(leaver, unfinished).catch(() => unfinished.destroy());
  await vi.waitFor(async () => expect(await uploads()).toHaveLength(2));
  leaver.destroy();
  await vi.waitFor(async () => expect(await uploads()).toEqual(['holiday.jpg']));
  expect((await connection.query('SELECT a FROM d.t ORDER BY a'))[0]).toEqual([{ a: 1 }, { a: 23 }]);
});

test('a write that fails after it has stored segments leaves none of them', async () => {
  const before = await segments();
  const lateOverflow = 'INSERT INTO d.t SELECT IF(number < 2500000, 1, 3000000000) FROM numbers(2500001)';
  await expect(connection.query(lateOverflow)).rejects.toMatchObject({ errno: 1264 });
  expect(await segments()).toEqual(before);
});

test("a dropped table's files stay until the query that reads them has ended", async () => {
  const before = await segments();
  await connection.query('CREATE TABLE d.big (a INT)');
  await connection.query('INSERT INTO d.big SELECT number FROM numbers(100000)');
  const filled = await segments();
  const reader = createConnection({ host: '127.0.0.1', port: server.port, user: 'root', password: PASSWORD });
  onTestFinished(() => reader.destroy());
  const rows = reader.query("SELECT a, REPEAT('x', 500) FROM d.big").stream();
  await once(rows, 'readable');
  await connection.query('DROP TABLE d.big');
  expect(await segments()).toEqual(filled);
  expect(await rows.reduce((count) => count + 1, 0)).toBe(100_000);
  await vi.waitFor(async () => expect(await segments()).toEqual(before));
});
