import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { connectToDatabase, rowsOf } from './support/client.ts';
import { QuernProcess } from './support/quern-process.ts';
import { startTestServer } from './support/server.ts';

const folder = await mkdtemp(join(tmpdir(), 'quern-backup-'));
const backups = join(folder, 'backups');
afterAll(() => rm(folder, { recursive: true }));

async function quern(...args: string[]): Promise<{ code: number | null; output: string }> {
  const command = new QuernProcess(args);
  return { code: await command.exited, output: command.output };
}

const DIGEST = 'SELECT COUNT(*), SUM(balance), SUM(CRC32(CONCAT(id, owner))), (SELECT n FROM total) FROM accounts';

test('a backup of a busy server is one consistent snapshot, and the next copies only new files', async () => {
  const server = await startTestServer({ flags: ['--retention=0'] });
  onTestFinished(() => server.close());
  const backUp = (...flags: string[]) => quern('backup', '--data', server.dataDir, '--to', backups, ...flags);
  const client = await connectToDatabase(server);
  await client.query(
    'CREATE TABLE accounts AS SELECT number AS id, 100 AS balance, MD5(number) AS owner FROM numbers(20000)',
  );
  await client.query('CREATE VIEW total AS SELECT COUNT(*) AS n FROM accounts');
  const expected = await rowsOf(client, DIGEST);

  // Each turn keeps the digest, and retires the files of the turn before.
  let isBackingUp = true;
  const writing = (async () => {
    for (let turn = 1; isBackingUp; turn++) {
      await client.query('BEGIN');
      await client.query(`UPDATE accounts SET balance = balance + ${turn} WHERE id % 2 = 0`);
      await client.query(`UPDATE accounts SET balance = balance - ${turn} WHERE id % 2 = 1`);
      await client.query('COMMIT');
      await client.query('OPTIMIZE TABLE accounts');
    }
  })();
  const first = await backUp();
  isBackingUp = false;
  await writing;
  expect(first).toMatchObject({ code: 0, output: expect.stringContaining('1 table') });
  const firstId = /backup (\S+)/.exec(first.output)?.[1] ?? '';

  const restored = join(folder, 'restored');
  expect(await backUp()).toMatchObject({ code: 0, output: expect.stringContaining('1 table') });
  await client.query('CREATE TABLE later AS SELECT MD5(number) AS digest FROM numbers(9000)');
  expect((await backUp()).output).toMatch(/2 tables; copied 1 of \d+ files/);
  expect((await quern('restore', '--from', backups, '--data', restored, '--backup', firstId)).code).toBe(0);
  const copy = await startTestServer({ dataDir: restored });
  onTestFinished(() => copy.close());
  const reader = await connectToDatabase(copy);
  expect(await rowsOf(reader, DIGEST)).toEqual(expected);
  expect(await rowsOf(reader, 'SHOW TABLES')).toEqual([['accounts'], ['total']]);
  expect(await quern('restore', '--from', backups, '--data', restored)).toMatchObject({
    code: 1,
    output: expect.stringContaining('holds a database'),
  });

  const newest = (await readdir(join(backups, 'segments'))).sort().at(-1) ?? '';
  const bytes = await readFile(join(backups, 'segments', newest));
  bytes[bytes.length - 1] ^= 1;
  await writeFile(join(backups, 'segments', newest), bytes);
  const restoreLatest = () => quern('restore', '--from', backups, '--data', join(folder, 'again'));
  expect(await restoreLatest()).toMatchObject({ code: 1, output: expect.stringContaining(`${newest}' is damaged`) });
  expect((await backUp('--repair')).output).toContain('copied 1 of');
  expect(await restoreLatest()).toMatchObject({ code: 0, output: expect.stringContaining('2 tables') });
});
