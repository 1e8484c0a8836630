import { copyFile, mkdir, mkdtemp, readdir, readFile, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createConnection } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { BUCKET, startTestS3 } from '../support/s3.ts';
import { Host, REPOSITORY } from './host.ts';
import { expectWorkingServer, type Installation, serve } from './installed-server.ts';

const host = new Host(await mkdtemp(join(tmpdir(), 'quern-package-')));
let checkout: string;
let tarballs: string[];

beforeAll(async () => {
  checkout = await host.copyRepository();
  await host.run(checkout, 'npm', 'ci', '--strict-allow-scripts');
  tarballs = await host.pack(checkout);
});

afterAll(() => rm(host.folder, { recursive: true }));

async function installLocally(name: string, source: string): Promise<Installation> {
  const cwd = await host.newProject(name);
  await host.run(cwd, 'npm', 'install', source);
  return { host, cwd, command: [join(cwd, 'node_modules/.bin/quern')] };
}

async function installGlobally(name: string, source: string): Promise<Installation> {
  const prefix = join(host.folder, name);
  await host.run(host.folder, 'npm', 'install', '--global', `--prefix=${prefix}`, source);
  return { host, cwd: host.folder, command: [join(prefix, 'bin/quern')] };
}

async function throughNpx(name: string, source: string): Promise<Installation> {
  // npx installs into npm's cache, so it gets one of its own that shares only the downloads.
  const cwd = await host.newProject(name);
  const shared = (await host.run(cwd, 'npm', 'config', 'get', 'cache')).trim();
  await mkdir(join(cwd, 'cache'));
  await symlink(join(shared, '_cacache'), join(cwd, 'cache/_cacache'));
  return { host, cwd, command: ['npx', '--yes', `--cache=${cwd}/cache`, `--package=${source}`, 'quern'] };
}

test('one tarball holds the bundle and its licences, and no sources', async () => {
  expect(tarballs).toHaveLength(1);
  const files = (await host.run(host.folder, 'tar', '-tzf', tarballs[0])).trim().split('\n');
  expect(files.filter((file) => /\.tsx?$/.test(file))).toEqual(['package/dist/library.d.ts']);
  expect(files).toContain('package/LICENSE');
  const licences = await readFile(join(checkout, 'dist/THIRD-PARTY-LICENSES.txt'), 'utf8');
  for (const library of ['apache-arrow', '@grpc/grpc-js', 'preact']) expect(licences).toContain(`== ${library} `);
});

test('a checkout runs from its sources after npm ci', async () => {
  await rm(join(checkout, 'dist/cli.js'));
  await expectWorkingServer({ host, cwd: checkout, command: ['node', 'packages/cli/bin/quern.js'] });
});

describe('installed in a project from the tarball', () => {
  let local: Installation;
  beforeAll(async () => {
    local = await installLocally('local', tarballs[0]);
  });

  test('it brings no library that the bundle has', async () => {
    const installed = await readdir(join(local.cwd, 'node_modules'));
    expect(installed.filter((name) => name in manifest.devDependencies || name === '@quern')).toEqual([]);
    expect(await host.run(local.cwd, ...local.command, '--version')).toContain(manifest.version);
  });

  test('it serves with two workers', () => expectWorkingServer(local, ['--workers=2']));

  test('it keeps a database on S3', async () => {
    const s3 = await startTestS3();
    onTestFinished(() => s3.close());
    await expectWorkingServer(local, [`--data=s3://${BUCKET}/database`], s3.variables);
    expect(await s3.keys('database/segments/')).not.toEqual([]);
  });

  test('it makes its own certificate', async () => {
    const { port } = await serve(local, ['--require-tls']);
    const sql = await createConnection({ host: '127.0.0.1', port, user: 'root', ssl: { rejectUnauthorized: false } });
    onTestFinished(() => sql.destroy());
    expect((await sql.query('SELECT 1 AS one'))[0]).toEqual([{ one: 1 }]);
  });

  test("a strict program compiles against its types, and runs on the machine's Node", async () => {
    await copyFile(join(import.meta.dirname, 'program.ts'), join(local.cwd, 'program.ts'));
    const flags = ['--strict', '--exactOptionalPropertyTypes', '--module', 'nodenext', '--target', 'es2022'];
    await host.run(
      local.cwd,
      process.execPath,
      join(REPOSITORY, 'node_modules/typescript/bin/tsc'),
      ...flags,
      'program.ts',
    );
    expect(JSON.parse(await host.run(local.cwd, 'node', 'program.js'))).toEqual({
      answers: [[{ count: 10 }], [{ count: 10 }]],
      refusal: expect.stringMatching(/--threads.*whole number/),
    });
  });
});

test('it serves when installed globally from the tarball', async () =>
  expectWorkingServer(await installGlobally('global', tarballs[0])));

test('it serves through npx from the tarball', async () => expectWorkingServer(await throughNpx('npx', tarballs[0])));

test('it serves with two workers when installed in a project from a git URL', async () =>
  expectWorkingServer(await installLocally('git-local', `git+file://${checkout}`), ['--workers=2']));

test('it serves when installed globally from a git URL', async () =>
  expectWorkingServer(await installGlobally('git-global', `git+file://${checkout}`)));

test('it serves through npx from a git URL', async () => {
  const { url } = await serve(await throughNpx('git-npx', `git+file://${checkout}`), []);
  expect(await (await fetch(`${url}/query?format=jsonl`, { method: 'POST', body: 'SELECT 1 n' })).json()).toEqual({
    n: 1,
  });
});
