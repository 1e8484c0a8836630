// What no single statement can show: a link that is put in between the check of a path and its use.
import { mkdir, mkdtemp, readdir, realpath, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openInput } from '@quern/formats';
import { expect, onTestFinished, test } from 'vitest';
import { FileServices } from '../src/files/file-services.ts';
import { localOutput } from '../src/files/outputs.ts';

const { signal } = new AbortController();

async function layOut() {
  const root = await realpath(await mkdtemp(join(tmpdir(), 'quern-confinement-')));
  onTestFinished(() => rm(root, { recursive: true }));
  for (const folder of ['data', 'in/folder', 'outside']) await mkdir(join(root, folder), { recursive: true });
  for (const file of ['in/folder/a.csv', 'outside/a.csv']) await writeFile(join(root, file), '1\n');
  const files = new FileServices({
    store: { kind: 'folder', path: join(root, 'data') },
    importDir: join(root, 'in'),
    closedPaths: [join(root, 'in/missing-secret')],
    allowedS3: ['s3://bucket/logs'],
  });
  async function swap(inside: string, outside: string): Promise<void> {
    await rename(join(root, inside), join(root, `${inside}-moved`));
    await symlink(join(root, outside), join(root, inside));
  }
  return { root, files, swap };
}

test.each([
  ['folder/a.csv', 'in/folder', 'outside'],
  ['folder/a.csv', 'in/folder/a.csv', 'outside/a.csv'],
  ['*/*.csv', 'in/folder', 'outside'],
])('%s is not read once %s has become a link', async (name, inside, outside) => {
  const { files, swap } = await layOut();
  const [{ location, label }] = await files.find(name, signal);
  await swap(inside, outside);
  expect(() => openInput(location, label)).toThrow(/may not use/);
});

test('an export is refused if its folder has become a link', async () => {
  const { root, files, swap } = await layOut();
  const path = await files.importFolder.resolveNew('folder/new.csv');
  await swap('in/folder', 'outside');
  await expect(localOutput(path, 'new.csv', '1', files.uploads)).rejects.toMatchObject({ code: 1290 });
  expect(await readdir(join(root, 'outside'))).toEqual(['a.csv']);
});

test.runIf(process.platform === 'linux')('an export that has begun stays in its folder', async () => {
  const { root, files, swap } = await layOut();
  const path = await files.importFolder.resolveNew('folder/new.csv');
  await using output = await localOutput(path, 'new.csv', '1', files.uploads);
  await swap('in/folder', 'outside');
  await output.publish();
  expect(await readdir(join(root, 'outside'))).toEqual(['a.csv']);
  expect(await readdir(join(root, 'in/folder-moved'))).toEqual(['a.csv', 'new.csv']);
});

test("a secret's file cannot be made while it is missing", async () => {
  const { files } = await layOut();
  await expect(files.importFolder.resolveNew('missing-secret')).rejects.toMatchObject({ code: 1290 });
});

test('a search through links that lead in a circle can be stopped', async () => {
  const { root, files } = await layOut();
  for (const name of ['x', 'y']) await symlink('.', join(root, 'in', name));
  await expect(files.find(`${'*/'.repeat(30)}none`, AbortSignal.timeout(20))).rejects.toThrow(/timeout/);
});

test.each([
  's3://bucket/logs-private/a.csv',
  's3://bucket/logs*/a.csv',
  's3://bucket/log?/a.csv',
  's3://bucket/logs/../a.csv',
  's3://bucket/logs/..\\a.csv',
  's3://bucket/logs%2F..%2Fa.csv',
  's3://bucket//logs/a.csv',
  's3://bucket/LOGS/a.csv',
  's3://bucket.other/logs/a.csv',
  's3://bucket@other/logs/a.csv',
  'file://bucket/logs/a.csv',
])('%s is not under the allowed prefix', async (name) => {
  const { files } = await layOut();
  expect(() => files.s3Address(name)).toThrow(/under no prefix|not of the form/);
});
