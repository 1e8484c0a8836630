// Servers whose database is on S3.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import S3rver from '@20minutes/s3rver';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { Choices } from '../random/choices.ts';
import { connectToDatabase, rowsOf } from '../support/client.ts';
import { QuernProcess } from '../support/quern-process.ts';
import { s3Variables, startTestS3, type TestS3 } from '../support/s3.ts';
import { randomFaults, type S3Proxy, type S3Request, startS3Proxy } from '../support/s3-proxy.ts';
import { startTestServer, type TestServerOptions } from '../support/server.ts';
import { mountSmallDisk } from '../support/small-disk.ts';

const WAIT_MS = 30_000;
const ROWS = 200_000;
/** Several blocks of the cache. */
const CREATE = `CREATE TABLE t AS SELECT number AS id, MD5(number) AS a, MD5(-1 - number) AS b FROM numbers(${ROWS})`;
const wrongIn = (column: 'a' | 'b') =>
  `SELECT COUNT(*), SUM(${column} <> MD5(${column === 'a' ? 'id' : '-1 - id'})) FROM t`;
const ALL_RIGHT = [[ROWS, 0]];

let s3: TestS3;
let proxy: S3Proxy;
let folder: string;

const isSegmentRead = ({ method, path }: S3Request) => method === 'GET' && path.endsWith('.seg');

async function serve(prefix: string, options: TestServerOptions = {}) {
  const server = await startTestServer({ dataDir: `s3://bucket/${prefix}`, variables: proxy.variables, ...options });
  onTestFinished(() => server.close());
  return { server, connection: await connectToDatabase(server) };
}

async function quern(args: string[], variables = proxy.variables) {
  const process = new QuernProcess(args, variables);
  onTestFinished(async () => void (await process.stop('SIGKILL')));
  return { code: await process.exited, output: process.output };
}

beforeAll(async () => {
  s3 = await startTestS3();
  proxy = await startS3Proxy(s3.endpoint);
  folder = await mkdtemp(join(tmpdir(), 'quern-s3-'));
  const server = await startTestServer({ dataDir: 's3://bucket/stored', variables: proxy.variables });
  await (await connectToDatabase(server)).query(CREATE);
  await server.close();
});

beforeEach(() => {
  proxy.faultOf = () => undefined;
  proxy.requests.length = 0;
});

afterAll(async () => {
  await proxy.close();
  await s3.close();
  await rm(folder, { recursive: true });
});

test('a cluster works while requests and replies are lost, and a new one resumes from the store alone', async () => {
  proxy.faultOf = randomFaults(Choices.seeded(1), 0.15);
  const first = await serve('lossy', { workers: 2, threads: 1 });
  await first.connection.query(CREATE);
  await first.connection.query('CREATE TABLE notes (n INT, note TEXT)');
  for (let n = 1; n <= 20; n++) await first.connection.query(`INSERT INTO notes VALUES (${n}, 'inserted')`);
  const load = (name: string, clause: string, bytes: Buffer) =>
    first.connection.query({
      sql: `LOAD DATA LOCAL INFILE '${name}' INTO TABLE notes ${clause}`,
      infileStreamFactory: () => Readable.from([bytes]),
    });
  await load('large.tsv', '', Buffer.from(`100\t${'x'.repeat(995)}\n`.repeat(9000)));
  await load('packed.tsv.gz', '', gzipSync('200\tpacked\n'));
  await load('old.tsv', 'CHARACTER SET latin1', Buffer.from('300\tcafé\n', 'latin1'));
  await first.connection.query("UPDATE notes SET note = 'updated' WHERE n = 100");
  await first.connection.query('DELETE FROM notes WHERE n BETWEEN 11 AND 20');
  await vi.waitFor(async () => expect(await s3.keys('lossy/uploads/')).toEqual([]), WAIT_MS);
  await first.server.process.stop('SIGKILL');

  await s3.put('lossy/uploads/1-0123456789-000000001-0', 'left by a crash');
  const { connection } = await serve('lossy/');
  expect(await rowsOf(connection, 'SELECT note, COUNT(*), SUM(n) FROM notes GROUP BY 1 ORDER BY 1')).toEqual([
    ['café', 1, 300],
    ['inserted', 10, 55],
    ['packed', 1, 200],
    ['updated', 9000, 900_000],
  ]);
  expect(await rowsOf(connection, wrongIn('b'))).toEqual(ALL_RIGHT);
  expect(await s3.keys('lossy/uploads/')).toEqual([]);
});

test('a worker reads its own writes from its disk, and a small commit takes two requests', async () => {
  const { connection } = await serve('own');
  await connection.query(CREATE);
  expect(await rowsOf(connection, wrongIn('a'))).toEqual(ALL_RIGHT);
  expect(proxy.requests.filter(isSegmentRead)).toEqual([]);
  await connection.query('CREATE TABLE small (n INT)');
  proxy.requests.length = 0;
  const startMs = performance.now();
  for (let n = 0; n < 10; n++) await connection.query(`INSERT INTO small VALUES (${n})`);
  // Each second, the coordinator also looks whether another has taken over.
  const upkeep = 4 * Math.ceil(1 + (performance.now() - startMs) / 1000);
  expect(proxy.requests.length).toBeLessThanOrEqual(2 * 10 + upkeep);
  expect(await s3.keys('own/log/reserve')).toEqual([]);
});

test('SQL cannot reach the database under an allowed prefix, and has no import folder', async () => {
  await s3.put('lake/a.csv', 'n\n1\n');
  await s3.put('lake/db-other/b.csv', 'n\n2\n');
  await s3.put('lake/db/c.csv', 'n\n4\n');
  const { connection } = await serve('lake/db', { flags: ['--allow-s3=s3://bucket'] });
  expect(await rowsOf(connection, "SELECT SUM(n) FROM 's3://bucket/lake/**/*.csv'")).toEqual([[3]]);
  for (const key of ['lake/db/c.csv', 'lake/db/*', 'lake//db/c.csv', '/lake/db/c.csv', 'lake/DB/c.csv']) {
    await expect(connection.query(`SELECT * FROM 's3://bucket/${key}'`)).rejects.toMatchObject({ errno: 1290 });
  }
  for (const name of ['s3://bucket/lake/db/log/000000000099.commit', 'local.csv']) {
    await expect(connection.query(`SELECT 1 INTO OUTFILE '${name}'`)).rejects.toMatchObject({ errno: 1290 });
  }
});

test.each(['0', '1M'])('queries are right with a cache of %s', async (size) => {
  const { connection } = await serve('stored', { flags: [`--cache-size=${size}`] });
  for (const column of ['a', 'b'] as const) expect(await rowsOf(connection, wrongIn(column))).toEqual(ALL_RIGHT);
});

test("queries are right when the cache's disk is full", async ({ skip }) => {
  const disk = await mountSmallDisk(1.5 * 2 ** 20).catch((error) => {
    if (process.env.CI) throw error;
    return skip(`it needs user namespaces: ${error.message}`);
  });
  onTestFinished(() => disk.close());
  const flags = [`--temp-dir=${disk.path}`, '--cache-size=1G'];
  const { connection } = await serve('stored', { flags, wrapper: disk.wrapper });
  for (const column of ['a', 'b'] as const) expect(await rowsOf(connection, wrongIn(column))).toEqual(ALL_RIGHT);
});

test('a damaged segment is named, and is not kept in the cache once it is put right', async () => {
  const { connection } = await serve('stored');
  const [key] = await s3.keys('stored/segments/');
  const bytes = await s3.get(key);
  await s3.put(key, Buffer.alloc(bytes.length));
  await expect(connection.query(wrongIn('a'))).rejects.toMatchObject({ errno: 1033 });
  await s3.put(key, bytes);
  expect(await rowsOf(connection, wrongIn('a'))).toEqual(ALL_RIGHT);
});

test('a statement that waits for a stalled store can be killed, and otherwise ends in an error', async () => {
  const { server, connection } = await serve('stored', { threads: 1, flags: ['--allow-s3=s3://bucket/open'] });
  const other = await connectToDatabase(server);
  const isOfCatalog = (name: string) => /\/(log|checkpoints)\//.test(name);
  proxy.faultOf = ({ path, query }) => (isOfCatalog(path + query.get('prefix')) ? undefined : 'stall');
  async function kill(sql: string, isWaiting: () => Promise<unknown>): Promise<void> {
    const infileStreamFactory = () => Readable.from([Buffer.alloc(9 << 20, '1\ta\tb\n')]);
    const outcome = connection.query({ sql, infileStreamFactory }).catch((error) => error);
    await vi.waitFor(isWaiting, WAIT_MS);
    const killedMs = performance.now();
    await other.query(`KILL QUERY ${connection.threadId}`);
    expect(await outcome, sql).toMatchObject({ errno: 1317 });
    // Well before the request gives up by itself.
    expect(performance.now() - killedMs, sql).toBeLessThan(10_000);
  }
  const hasAsked = (pattern: RegExp) => async () =>
    expect(proxy.requests.map(({ method, path }) => `${method} ${path}`)).toContainEqual(
      expect.stringMatching(pattern),
    );
  await kill(CREATE.replace(' t ', ' never '), hasAsked(/^PUT .*seg$/));
  await kill(wrongIn('a'), hasAsked(/^GET .*seg$/));

  const unkilled = (await connectToDatabase(server)).query(wrongIn('b')).catch((error) => error);
  await kill("LOAD DATA LOCAL INFILE 'rows.tsv' INTO TABLE t", hasAsked(/^POST .*uploads/));
  await kill("SELECT * FROM 's3://bucket/open/in.csv'", hasAsked(/in.csv/));
  await kill("SELECT 1 INTO OUTFILE 's3://bucket/open/out.csv'", hasAsked(/out.csv/));
  // The other query has the engine's thread.
  await kill('SELECT MAX(id) FROM t', async () =>
    expect(String(await rowsOf(other, 'SHOW PROCESSLIST'))).toContain('MAX(id)'),
  );
  expect(await unkilled).toMatchObject({ errno: 1024 });
  proxy.faultOf = () => undefined;
  expect(await rowsOf(connection, wrongIn('a'))).toEqual(ALL_RIGHT);
}, 180_000);

test('backups go from S3 to a folder, and from there back to S3', async () => {
  const [backups, restored] = [join(folder, 'backups'), join(folder, 'restored')];
  for (const args of [
    ['backup', '--data=s3://bucket/stored', `--to=${backups}`],
    ['restore', `--from=${backups}`, `--data=${restored}`],
    ['backup', `--data=${restored}`, '--to=s3://bucket/backups'],
    ['restore', '--from=s3://bucket/backups', '--data=s3://bucket/restored'],
  ]) {
    expect(await quern(args)).toMatchObject({ code: 0 });
  }
  const { connection } = await serve('restored');
  expect(await rowsOf(connection, wrongIn('b'))).toEqual(ALL_RIGHT);
});

test('no node starts on a store that ignores If-None-Match, and nothing is left there', async () => {
  const settings = { address: '127.0.0.1', port: 0, silent: true, vhostBuckets: false };
  const careless = new S3rver({ ...settings, directory: join(folder, 's3'), configureBuckets: [{ name: 'bucket' }] });
  const endpoint = `http://127.0.0.1:${(await careless.run()).port}`;
  onTestFinished(() => careless.close());
  const variables = { ...s3Variables(endpoint), AWS_ACCESS_KEY_ID: 'S3RVER', AWS_SECRET_ACCESS_KEY: 'S3RVER' };
  for (const command of [
    ['serve', '--port=0'],
    ['coordinator', '--port=0'],
    ['worker', `--coordinator=${new URL(endpoint).host}`],
  ]) {
    const outcome = await quern([...command, '--data=s3://bucket/db', '--rpc-port=0', '--http-port=0'], variables);
    expect(outcome).toMatchObject({ code: 1, output: expect.stringContaining('ignores If-None-Match') });
  }
  expect(await (await fetch(`${endpoint}/bucket`)).text()).toMatch(/^(?!.*<Key>).*ListBucketResult/s);
});
