import { appendFile, readdir, statfs, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { connectToDatabase, dataFiles, rowsOf } from './support/client.ts';
import { startTestServer } from './support/server.ts';
import { mountSmallDisk } from './support/small-disk.ts';

const DISK_BYTES = 8 * 2 ** 20;
const ENTRIES_PER_CHECKPOINT = 500;
const NEW_IDS = Array.from({ length: 20_000 }, (_, index) => `${100_000 + index}\n`).join('');
const INTO_KEPT = 'INTO TABLE kept (id) SET digest = MD5(id)';
const DIGEST = 'SELECT COUNT(*), SUM(CRC32(CONCAT(id, digest))) FROM kept';

const LARGE_WRITES = [
  'INSERT INTO kept SELECT number + 50000, MD5(number) FROM numbers(20000)',
  `LOAD DATA INFILE 'ids.txt' ${INTO_KEPT}`,
  `LOAD DATA LOCAL INFILE 'ids.txt' REPLACE ${INTO_KEPT}`,
  'UPDATE kept SET digest = MD5(digest)',
  'INSERT INTO kept SELECT id, digest FROM kept ON DUPLICATE KEY UPDATE digest = MD5(kept.digest)',
  'CREATE TABLE copied AS SELECT * FROM kept',
  'OPTIMIZE TABLE kept',
  'ALTER TABLE kept MODIFY id DOUBLE',
  "SELECT * FROM kept INTO OUTFILE 'kept.csv'",
  "SELECT * FROM kept INTO OUTFILE 'kept.parquet'",
];
const SMALL_WRITES = ["INSERT INTO kept VALUES (-1, '')", 'DELETE FROM kept WHERE id = 7', 'CREATE TABLE t (n INT)'];

test('a full disk fails each kind of write, and the server carries on, restarts and makes room', async ({ skip }) => {
  const disk = await mountSmallDisk(DISK_BYTES).catch((error) => {
    if (process.env.CI) throw error;
    const note = `A full disk is NOT TESTED: that needs Linux with user namespaces (${error.message})`;
    process.stderr.write(`${note}\n`);
    return skip(note);
  });
  const { path: dataDir, wrapper, outsidePath } = disk;
  const importDir = join(outsidePath, 'import');
  let server = await startTestServer({ dataDir, wrapper });
  onTestFinished(() => server.close().then(disk.close));
  let sql = await connectToDatabase(server);
  const run = (text: string) =>
    sql.query({ sql: text, infileStreamFactory: () => Readable.from([Buffer.from(NEW_IDS)]) });
  const files = async () => [await dataFiles({ ...server, dataDir: outsidePath, importDir }), await readdir(importDir)];
  async function fillDisk(leftBytes: number): Promise<void> {
    const { bavail, bsize } = await statfs(outsidePath);
    await appendFile(join(importDir, 'ballast'), new Uint8Array(bavail * bsize - leftBytes));
  }
  async function logUpTo(last: number): Promise<void> {
    const entries = (await readdir(join(outsidePath, 'log'))).filter((name) => name.endsWith('.commit'));
    for (let count = entries.length; count < last; count++) await run('CREATE OR REPLACE VIEW v AS SELECT 1');
  }
  async function expectFailures(statements: readonly string[]): Promise<void> {
    const before = await files();
    for (const statement of statements) await expect(run(statement), statement).rejects.toMatchObject({ errno: 1021 });
    expect(await rowsOf(sql, DIGEST)).toEqual(digest);
    expect(await files()).toEqual(before);
  }

  await writeFile(join(importDir, 'ids.txt'), NEW_IDS);
  // As an earlier start with workers would have left it.
  await writeFile(join(outsidePath, 'cluster-key'), 'key');
  await run('CREATE TABLE kept (id INT PRIMARY KEY, digest TEXT)');
  await run('INSERT INTO kept SELECT number, MD5(number) FROM numbers(20000)');
  await run('DELETE FROM kept WHERE id = 0');
  for (const table of ['first', 'second'])
    await run(`CREATE TABLE ${table} AS SELECT MD5(number) AS digest FROM numbers(60000)`);
  await logUpTo(ENTRIES_PER_CHECKPOINT - 10);
  const digest = await rowsOf(sql, DIGEST);

  // Each of these finds room for only a part of its file.
  await fillDisk(64 * 1024);
  await expectFailures(LARGE_WRITES);
  await fillDisk(0);
  await expectFailures(SMALL_WRITES);
  await run('BEGIN');
  await run(SMALL_WRITES[0]);
  await expectFailures(['COMMIT']);

  // The table has just been read, and its file must not stay open.
  await run('SELECT MAX(digest) FROM first');
  await run('DROP TABLE first PURGE');
  await run('CREATE TABLE third AS SELECT MD5(number) AS digest FROM numbers(30000)');

  // The entry that makes a checkpoint due takes the last of the room.
  await logUpTo(ENTRIES_PER_CHECKPOINT - 1);
  await fillDisk((await statfs(outsidePath)).bsize);
  await run('CREATE OR REPLACE VIEW v AS SELECT 2');
  await expectFailures(SMALL_WRITES);
  await server.close();
  expect(await readdir(join(outsidePath, 'history'))).toEqual([]);

  server = await startTestServer({ dataDir, wrapper, workers: 1, flags: ['--warm-up=50'] });
  sql = await connectToDatabase(server);
  expect(await rowsOf(sql, 'SELECT * FROM v')).toEqual([[2]]);
  await expectFailures(SMALL_WRITES);
  await run('DROP TABLE second, third PURGE');
  for (const statement of SMALL_WRITES) await run(statement);
  await run('OPTIMIZE TABLE kept');
  expect(await rowsOf(sql, 'SELECT COUNT(*), SUM(digest = MD5(id)) FROM kept')).toEqual([[19_999, 19_998]]);
  await expect.poll(() => readdir(join(outsidePath, 'checkpoints')), { timeout: 30_000 }).toHaveLength(1);
});
