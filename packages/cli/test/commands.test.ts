import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createConnection } from 'mysql2/promise';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { QuernProcess } from '../../../test/support/quern-process.ts';
import { startTestServer } from '../../../test/support/server.ts';

const folder = mkdtempSync(join(tmpdir(), 'quern-cli-'));
afterAll(() => rmSync(folder, { recursive: true }));

function fileOf(name: string, text: string): string {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

function quern(args: string[], variables: Record<string, string> = {}): QuernProcess {
  const defaults = { QUERN_DATA: join(folder, 'data'), QUERN_PORT: '0', QUERN_RPC_PORT: '0', QUERN_THREADS: '1' };
  const started = new QuernProcess(args, { ...defaults, ...variables });
  onTestFinished(async () => void (await started.stop('SIGKILL')));
  return started;
}

test.each([
  [[], 'Usage: quern'],
  [['srve'], "quern: unknown command 'srve' (Did you mean serve?)\n"],
  [['sql', '--prot=1'], "quern: unknown option '--prot=1' (Did you mean --port?)\n"],
  [['sql', '-e', 'SELECT 1', 'shop'], 'a database goes in --database'],
  [['serve', '--port', '70000'], 'Expected a whole number from 0 to 65535'],
  [['serve', '--memory', '4'], 'Expected a size of at least 64M'],
  [['serve', '--root-password-file', fileOf('empty', '\n')], 'The file is empty'],
  [['worker', '--coordinator', 'localhost'], 'Expected HOST:PORT'],
])('%j is a usage error', async (args, message) => {
  const started = quern(args);
  expect(await started.exited).toBe(2);
  expect(started.output).toContain(message);
});

test.each([
  [['serve'], '--root-password-file'],
  [['coordinator', '--root-password-file', fileOf('password', 'open sesame\n')], '--secret-file'],
  [['worker', '--coordinator', '127.0.0.1:0'], '--secret-file'],
])('%j does not listen beyond loopback without %s', async (args, flag) => {
  const started = quern(args, { QUERN_HOST: '0.0.0.0' });
  expect(await started.exited).toBe(1);
  expect(started.output).toBe(`quern: Listening on 0.0.0.0, beyond loopback, needs ${flag}\n`);
});

async function expectFailure(args: string[], line: RegExp): Promise<void> {
  const started = quern(args, { QUERN_HTTP_PORT: '0', QUERN_LOG_LEVEL: 'silent' });
  expect(await started.exited).toBe(1);
  expect(started.output.replace(/^HTTP on .*\n/, '').split('\n')).toEqual([expect.stringMatching(line), '']);
}

test.each([
  [['serve'], '--data'],
  [['serve'], '--import-dir'],
  [['demo'], '--temp-dir'],
  [['worker', '--coordinator', '127.0.0.1:0'], '--data'],
  [['backup', '--data', folder], '--to'],
  [['restore'], '--from'],
])('%j names %s if that folder cannot be used', (args, flag) =>
  expectFailure(
    [...args, flag, join(fileOf('plain', ''), 'below')],
    new RegExp(`^quern: Cannot .* the folder '.*below' \\(see ${flag}\\): not a directory$`),
  ),
);

test('a busy port, and one without a server, are named by their flags', async () => {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const port = String((listener.address() as AddressInfo).port);
  for (const flag of ['--http-port', '--rpc-port'])
    await expectFailure(['coordinator', flag, port], new RegExp(`${flag}\\): listen EADDRINUSE`));
  listener.close();
  await expectFailure(['sql', '--port', port, 'SELECT 1'], /^quern: Cannot reach a server .*--port.*quern serve$/);
});

test('a second server on a busy port fails, and leaves the first able to write', async () => {
  const server = await startTestServer();
  onTestFinished(() => server.close());
  const second = quern(['serve', '--port', String(server.port), '--data', server.dataDir]);
  expect(await second.exited).toBe(1);
  expect(second.output).toMatch(/^quern: Cannot listen for MySQL clients .*address already in use.*\n$/);
  await (await server.connect()).query('CREATE DATABASE still_mine');
  expect(await server.process.stop('SIGINT')).toBe(0);
});

test.each([
  ['SIGTERM', 0],
  ['SIGKILL', null],
] as const)('worker processes end with a parent that gets %s', async (signal, exitCode) => {
  const server = quern(['serve', '--workers', '2', '--memory', '0.25G']);
  await server.mysqlPort();
  const engines = server.logs.filter(({ msg }) => msg === 'engine started');
  expect(engines).toMatchObject(Array(2).fill({ memoryBytes: 2 ** 28, threads: 1 }));
  expect(await server.stop(signal)).toBe(exitCode);
});

test('a coordinator serves once a worker with its secret and its data folder has joined', async () => {
  const secret = { QUERN_SECRET_FILE: fileOf('secret', 'shared') };
  const coordinator = quern(['coordinator', '--root-password-file', join(folder, 'password')], secret);
  const [, address] = await coordinator.waitFor(/Waiting for a worker on (\S+)\n/);
  for (const variables of [{}, { ...secret, QUERN_DATA: join(folder, 'elsewhere') }]) {
    const stranger = quern(['worker', '--coordinator', address], variables);
    expect(await stranger.exited).toBe(1);
    expect(stranger.output).toContain('refused this worker');
  }
  expect(coordinator.output).not.toContain('ready');

  const worker = quern(['worker'], { ...secret, QUERN_COORDINATOR: address });
  const login = { host: '127.0.0.1', port: await coordinator.mysqlPort(), user: 'root' };
  await expect(createConnection(login)).rejects.toMatchObject({ errno: 1045 });
  const connection = await createConnection({ ...login, password: 'open sesame' });
  expect((await connection.query('SELECT COUNT(*) AS n FROM numbers(1000)'))[0]).toEqual([{ n: 1000 }]);
  await connection.end();
  expect(await Promise.all([worker.stop(), coordinator.stop()])).toEqual([0, 0]);
});
