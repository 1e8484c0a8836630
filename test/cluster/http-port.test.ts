// The HTTP port over a node's life: its number, TLS, readiness and the drain.
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { type AddressInfo, connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { PATIENCE } from '../operations/processes.ts';
import { get, post } from '../operations/requests.ts';
import { makeCertificate } from '../support/certificate.ts';
import { QuernProcess } from '../support/quern-process.ts';
import { Network } from './support/network.ts';

async function newFolder(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'quern-test-'));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

function start(command: string, folder: string, ...flags: string[]): QuernProcess {
  const own = command === 'worker' ? ['--threads=1'] : ['--port=0', '--warm-up=0'];
  const node = new QuernProcess([command, `--data=${join(folder, 'data')}`, ...own, ...flags]);
  onTestFinished(async () => void (await node.stop('SIGKILL')));
  return node;
}

const statusOf = async (node: QuernProcess, path: string) => (await get(await node.httpPort(), path)).status;

test('a default port gives way, and one that was asked for does not', async () => {
  const nodes = [start('serve', await newFolder(), '--workers=1'), start('serve', await newFolder(), '--workers=1')];
  await Promise.all(nodes.map((node) => node.mysqlPort()));
  expect(await nodes[0].httpPort()).not.toBe(await nodes[1].httpPort());
  for (const flag of ['--http-port 8307', '--rpc-port 9307']) {
    expect(nodes[0].output + nodes[1].output).toContain(`${flag} is busy`);
  }

  const holder = createServer().listen({ host: '127.0.0.1', port: 0 });
  await once(holder, 'listening');
  const refused = start('serve', await newFolder(), `--http-port=${(holder.address() as AddressInfo).port}`);
  expect(await refused.exited).toBe(1);
  expect(refused.output).toContain('--http-port');
  holder.close();
});

test('a coordinator is ready while it has a worker, and a worker while it has a coordinator', async () => {
  const folder = await newFolder();
  const coordinator = start('coordinator', folder, '--http-port=0', '--rpc-port=0');
  const [, address] = await coordinator.waitFor(/worker on (\S+)/);
  expect([await statusOf(coordinator, '/health'), await statusOf(coordinator, '/ready')]).toEqual([200, 503]);
  const joined = async (): Promise<QuernProcess> => {
    const worker = start('worker', folder, '--http-port=0', `--coordinator=${address}`);
    for (const node of [worker, coordinator]) await expect.poll(() => statusOf(node, '/ready'), PATIENCE).toBe(200);
    return worker;
  };
  await (await joined()).stop('SIGKILL');
  await expect.poll(() => statusOf(coordinator, '/ready'), PATIENCE).toBe(503);
  expect((await get(await coordinator.httpPort(), '/metrics')).text).toContain('quern_workers_lost_total 1\n');
  const worker = await joined();
  await coordinator.stop('SIGKILL');
  await expect.poll(() => statusOf(worker, '/ready'), PATIENCE).toBe(503);
  expect(await statusOf(worker, '/health')).toBe(200);
});

test('SIGTERM lets a request finish, and refuses new ones', async () => {
  const node = start('serve', await newFolder(), '--http-port=0');
  const [port] = [await node.httpPort(), await node.mysqlPort()];
  const running = post(port, '/query?format=jsonl', 'SELECT SLEEP(2) slept');
  await expect.poll(async () => (await post(port, '/query', 'SHOW PROCESSLIST')).text, PATIENCE).toContain('sleeping');
  const exited = node.stop();
  await expect.poll(() => statusOf(node, '/ready'), PATIENCE).toBe(503);
  expect((await post(port, '/query', 'SELECT 1')).status).toBe(503);
  expect((await running).text).toBe('{"slept":0}\n');
  expect(await exited).toBe(0);
});

test('with --require-tls only the probes answer in plain HTTP, and silent clients are dropped', async () => {
  const folder = await newFolder();
  const pair = await makeCertificate('quern.example');
  for (const [name, text] of Object.entries({ ...pair, password: 'secret' })) await writeFile(join(folder, name), text);
  const files = [`--tls-cert=${folder}/cert`, `--tls-key=${folder}/key`, `--root-password-file=${folder}/password`];
  const node = start('serve', folder, '--http-port=0', '--require-tls', ...files);
  const [port] = [await node.httpPort(), await node.mysqlPort()];
  const stalled = ['', 'GET /hea', '\x16'].map((text) => {
    const socket = connect(port, '127.0.0.1').resume();
    socket.write(text);
    return once(socket, 'close');
  });
  const secure = { ca: pair.cert, headers: { host: 'quern.example' } };
  const sql = 'SELECT number FROM numbers(300000)';
  expect((await post(port, '/query', sql, secure)).status).toBe(401);
  const { text } = await post(port, '/query', sql, { ...secure, auth: 'root:secret' });
  expect(JSON.parse(text).rows).toHaveLength(300_000);
  expect((await post(port, '/query', sql, { auth: 'root:secret' })).status).toBe(403);
  expect(await statusOf(node, '/ready')).toBe(200);
  await Promise.all(stalled);
});

test('beyond loopback, metrics need PROCESS, and a name serves only a program that logs in', async (context) => {
  const [network, folder] = [await Network.forTest(context), await newFolder()];
  const host = await network.addHost();
  await writeFile(join(folder, 'password'), 'secret');
  const flags = [`--data=${folder}/data`, `--root-password-file=${folder}/password`, '--host=0.0.0.0', '--warm-up=0'];
  const node = new QuernProcess(['serve', ...flags], {}, host.wrapper);
  onTestFinished(async () => void (await node.stop('SIGKILL')));
  await node.mysqlPort();
  const port = await network.reach(host, 8307);
  const named = { auth: 'root:secret', headers: { host: 'quern:8307' } };
  expect((await post(port, '/query', "CREATE USER guest IDENTIFIED BY 'other'", named)).status).toBe(200);
  const rebound = { ...named, headers: { ...named.headers, origin: 'http://quern:8307' } };
  const statuses = [];
  for (const options of [named, {}, { auth: 'guest:other' }, rebound]) {
    statuses.push((await get(port, '/metrics', options)).status);
  }
  expect(statuses).toEqual([200, 401, 403, 403]);
});
