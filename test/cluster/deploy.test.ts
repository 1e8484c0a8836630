// Runs the files of a deployment without Docker or Kubernetes: see the replays in support/.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { type Connection, createConnection } from 'mysql2/promise';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { rowsOf } from '../support/client.ts';
import { Compose, PATIENTLY, readComposeFile } from './support/compose.ts';
import { buildImage, type Image, REPOSITORY } from './support/image.ts';
import { Kubernetes, type Pod, readManifests } from './support/kubernetes.ts';
import { type Host, Network } from './support/network.ts';
import { s3Store } from './support/stores.ts';

const ROW_COUNT = 50_000;
const TOTALS = 'SELECT COUNT(DISTINCT digest), SUM(id) FROM shop.t';
const EXPECTED_TOTALS = [[ROW_COUNT, (ROW_COUNT * (ROW_COUNT - 1)) / 2]];
const SLOW = { timeout: 300_000 };

const scratch = await mkdtemp(join(tmpdir(), 'quern-deploy-'));
afterAll(() => rm(scratch, { recursive: true }));

let building: Promise<Image> | undefined;
function builtImage(): Promise<Image> {
  building ??= buildImage(join(REPOSITORY, 'deploy/Dockerfile'), scratch);
  return building;
}

async function logIn(network: Network, host: Host, password: string): Promise<Connection> {
  const address = { host: '127.0.0.1', port: await network.reach(host, 3307) };
  const sql = await createConnection({ ...address, user: 'root', password, rowsAsArray: true, decimalNumbers: true });
  onTestFinished(() => sql.destroy());
  return sql.on('error', () => sql.destroy());
}

async function loadTable(sql: Connection): Promise<void> {
  await sql.query('CREATE DATABASE shop');
  await sql.query('CREATE TABLE shop.t (id INT, digest TEXT)');
  const ids = Array.from({ length: ROW_COUNT }, (_, id) => id).join('\n');
  await sql.query({
    sql: "LOAD DATA LOCAL INFILE 'ids' INTO TABLE shop.t (id) SET digest = MD5(id)",
    infileStreamFactory: () => Readable.from([Buffer.from(ids)]),
  });
}

/** The root file system is read-only, so this works only if the scratch volume does. */
async function expectSpill(sql: Connection): Promise<void> {
  await sql.query('SET spill_threshold = 1');
  const query = 'SELECT COUNT(DISTINCT MD5(number)) FROM numbers(300000)';
  expect(await rowsOf(sql, query)).toEqual([[300_000]]);
  expect(await rowsOf(sql, 'SELECT MAX(spilled_bytes) > 0 FROM system.queries')).toEqual([[1]]);
  await sql.query('SET spill_threshold = 0');
}

const workerCount = async (sql: Connection) => (await rowsOf(sql, 'SELECT * FROM system.nodes')).length;

test('the compose file publishes its ports on loopback only', async () => {
  const { services } = await readComposeFile();
  expect(Object.values(services).flatMap(({ ports }) => ports)).toEqual(['127.0.0.1:3307:3307', '127.0.0.1:8307:8307']);
});

test('the compose file gives a cluster that scales, and keeps its data and secrets', SLOW, async (context) => {
  const network = await Network.forTest(context);
  const compose = new Compose(await builtImage(), network);
  await compose.up();
  const [coordinator] = compose.of('coordinator');
  const { host } = coordinator.options;
  expect(await coordinator.execute(['grep', '^Uid', '/proc/1/status'])).toMatch(/^Uid:(\t1000){4}$/m);

  const advice = /docker compose exec coordinator (.*)/.exec(compose.of('secrets')[0].output)?.[1] ?? '';
  const password = (await coordinator.execute(advice.split(' '))).trim();
  expect(password).toMatch(/^\S{32}$/);
  await expect(logIn(network, host, '')).rejects.toMatchObject({ errno: 1045 });
  const sql = await logIn(network, host, password);
  await loadTable(sql);
  await expectSpill(sql);
  expect(await workerCount(sql)).toBe(3);

  const reply = await fetch(`http://127.0.0.1:${await network.reach(host, 8307)}/query`, {
    method: 'POST',
    headers: { authorization: `Basic ${btoa(`root:${password}`)}` },
    body: TOTALS,
  });
  expect(await reply.text()).toContain(String(EXPECTED_TOTALS[0][1]));

  for (const count of [4, 1]) {
    await compose.up({ worker: count });
    await vi.waitFor(async () => expect(await workerCount(sql)).toBe(count), PATIENTLY);
    expect(await rowsOf(sql, TOTALS)).toEqual(EXPECTED_TOTALS);
  }

  // A worker is unhealthy without its coordinator, and finds the next one at its new address.
  await compose.of('coordinator').pop()?.stop('SIGKILL');
  await vi.waitFor(() => expect(compose.checkHealth('worker', compose.of('worker')[0])).rejects.toThrow(), PATIENTLY);
  await compose.up({ worker: 1 });

  const outputs = [coordinator, ...compose.of('secrets'), ...compose.of('worker')].map(({ output }) => output);
  expect(outputs.join()).not.toContain(password);
  await compose.down();
  await compose.up({ worker: 1 });
  const later = await logIn(network, compose.of('coordinator')[0].options.host, password);
  expect(await rowsOf(later, TOTALS)).toEqual(EXPECTED_TOTALS);
});

test('the manifests give a cluster on S3 that outlives all its pods', SLOW, async (context) => {
  const network = await Network.forTest(context);
  const store = await s3Store({ network, host: await network.addHost() });

  const manifests = await readManifests();
  for (const manifest of manifests) {
    if (manifest.kind === 'ConfigMap') manifest.data.QUERN_DATA = store.data;
  }
  const password = 'a password for root';
  const kubernetes = new Kubernetes(await builtImage(), network, manifests, {
    quern: { 'root-password': password, 'cluster-secret': 'a secret that the nodes share' },
    'quern-s3': store.variables,
  });

  async function rollOut(): Promise<[Pod[], Connection]> {
    const [coordinator] = await kubernetes.deploy('quern-coordinator');
    await vi.waitFor(async () => expect(await coordinator.probe('startupProbe')).toBe(200), PATIENTLY);
    expect(await coordinator.probe('readinessProbe')).toBe(503);
    const pods = [coordinator, ...(await kubernetes.deploy('quern-worker'))];
    for (const pod of pods) {
      await vi.waitFor(async () => expect(await pod.probe('readinessProbe')).toBe(200), PATIENTLY);
      expect(await pod.probe('livenessProbe')).toBe(200);
    }
    expect(kubernetes.services.get('quern')).toBe(coordinator.container.options.host);
    return [pods, await logIn(network, coordinator.container.options.host, password)];
  }

  const [firstPods, first] = await rollOut();
  await loadTable(first);
  await expectSpill(first);
  expect(await store.files()).not.toEqual([]);
  await Promise.all(firstPods.map(({ container }) => container.stop('SIGKILL')));

  const [pods, sql] = await rollOut();
  expect(await rowsOf(sql, TOTALS)).toEqual(EXPECTED_TOTALS);
  expect(await Promise.all(pods.map(({ container }) => container.stop('SIGTERM')))).toEqual([0, 0, 0, 0]);
});
