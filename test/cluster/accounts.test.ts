import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createConnection } from 'mysql2/promise';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { CASES, codeOf, outcomesOf, SETUP } from '../accounts/cases.ts';
import { makeCertificate } from '../support/certificate.ts';
import { rowsOf } from '../support/client.ts';
import { QuernProcess } from '../support/quern-process.ts';
import { startTestServer, type TestServer, type TestServerOptions } from '../support/server.ts';
import { Network } from './support/network.ts';

const folder = await mkdtemp(join(tmpdir(), 'quern-accounts-'));
afterAll(() => rm(folder, { recursive: true }));

async function start(name: string, options: TestServerOptions = {}): Promise<TestServer> {
  const server = await startTestServer({ dataDir: join(folder, name), ...options });
  onTestFinished(() => server.close());
  return server;
}

async function fileFlag(flag: string, contents: string): Promise<string> {
  await writeFile(join(folder, flag), contents);
  return `--${flag}=${join(folder, flag)}`;
}

const withRootPassword = async (password: string) => ({ flags: [await fileFlag('root-password-file', password)] });

test('each statement needs its privileges and no more', async () => {
  const server = await start('cases');
  const root = await server.connect();
  for (const sql of SETUP) await root.query(sql);
  for (const example of CASES) {
    const codes = await outcomesOf(example, root, () => server.connect({ user: 'ann' }));
    expect.soft(codes, example.sql).toEqual({ ...example.needs, nothing: 0 });
  }
});

test("a root that is kept to this machine stays so after a restart, and the password's file still resets it", async () => {
  const first = await start('renamed', await withRootPassword('one'));
  await (await first.connect({ password: 'one' })).query('RENAME USER root TO root@localhost');
  await first.close();
  const second = await start('renamed', await withRootPassword('one'));
  const root = await second.connect({ password: 'one', rowsAsArray: true });
  expect(await rowsOf(root, 'SELECT host FROM system.users')).toEqual([['localhost']]);
  await second.close();
  const third = await start('renamed', await withRootPassword('two'));
  expect([await codeOf(third.connect({ password: 'one' })), await codeOf(third.connect({ password: 'two' }))]).toEqual([
    1045, 0,
  ]);
});

test('accounts outlast a crash and a backup, and no file holds a password', async () => {
  const first = await start('kept', await withRootPassword('hunter1'));
  const root = await first.connect({ password: 'hunter1' });
  await root.query("CREATE USER ann IDENTIFIED BY 'hunter2'");
  await root.query("CREATE USER bob IDENTIFIED WITH caching_sha2_password BY 'hunter3' REQUIRE SSL");
  await root.query('GRANT SELECT ON shop.* TO ann, bob');
  await first.process.stop('SIGKILL');
  const backups = join(folder, 'backups');
  expect(await new QuernProcess(['backup', '--data', first.dataDir, '--to', backups]).exited).toBe(0);
  expect(await new QuernProcess(['restore', '--from', backups, '--data', join(folder, 'restored')]).exited).toBe(0);

  const { cert, key } = await makeCertificate();
  const flags = [await fileFlag('tls-cert', cert), await fileFlag('tls-key', key)];
  for (const name of ['kept', 'restored']) {
    const server = await start(name, { flags });
    expect(server.process.output).toContain('-u root -p');
    expect(await codeOf(server.connect())).toBe(1045);
    const ssl = { ca: cert };
    expect(await codeOf(server.connect({ user: 'bob', password: 'wrong', ssl }))).toBe(1045);
    const logins = [
      { user: 'ann', password: 'hunter2' },
      { user: 'bob', password: 'hunter3', ssl },
    ];
    for (const login of logins) {
      const grants = await rowsOf(await server.connect({ ...login, rowsAsArray: true }), 'SHOW GRANTS');
      expect(grants).toContainEqual([`GRANT SELECT ON \`shop\`.* TO \`${login.user}\`@\`%\``]);
    }
    expect(await codeOf(server.connect({ user: 'bob', password: 'hunter3' }))).toBe(1045);
    await server.close();
    for (const entry of await readdir(server.dataDir, { recursive: true, withFileTypes: true })) {
      if (entry.isFile()) expect(await readFile(join(entry.parentPath, entry.name), 'latin1')).not.toContain('hunter');
    }
  }
});

test("root's password file counts only when it has changed, and then undoes a lock and a revoke", async () => {
  const first = await start('root', await withRootPassword('first'));
  await (await first.connect({ password: 'first' })).query("ALTER USER root IDENTIFIED BY 'altered'");
  await first.close();

  const second = await start('root', await withRootPassword('first'));
  expect(await codeOf(second.connect({ password: 'first' }))).toBe(1045);
  const root = await second.connect({ password: 'altered' });
  await root.query('REVOKE CREATE ON *.* FROM root');
  await root.query('ALTER USER root ACCOUNT LOCK');
  await second.close();

  const third = await start('root', await withRootPassword('new'));
  expect(await codeOf(third.connect({ password: 'altered' }))).toBe(1045);
  await (await third.connect({ password: 'new' })).query('CREATE DATABASE mine');
});

test('beyond loopback, root must have a password, and an account without one cannot log in', async (context) => {
  const network = await Network.forTest(context);
  const host = await network.addHost();
  const outside = { flags: ['--host=0.0.0.0'], wrapper: host.wrapper };
  await expect(start('open', outside)).rejects.toThrow('beyond loopback, needs --root-password-file');

  const inside = await start('open');
  const root = await inside.connect();
  await root.query("CREATE USER free, near@localhost IDENTIFIED BY 'x', far@'192.0.2.0/24' IDENTIFIED BY 'x'");
  await root.query("SET PASSWORD = 'x'");
  await inside.close();

  const port = await network.reach(host, (await start('open', outside)).port);
  const codeFor = (user: string, password?: string) =>
    codeOf(createConnection({ host: '127.0.0.1', port, user, password }).then((connection) => connection.end()));
  const codes = [codeFor('root', 'x'), codeFor('far', 'x'), codeFor('near', 'x'), codeFor('free')];
  expect(await Promise.all(codes)).toEqual([0, 0, 1045, 1045]);
});
