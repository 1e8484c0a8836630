import { buildApp } from 'fauxqs';
import type { Connection } from 'mysql2/promise';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { connectToDatabase, rowsOf } from './support/client.ts';
import { startTestServer, type TestServer } from './support/server.ts';

/** More than one part. */
const LARGE = "SELECT number, REPEAT('x', 1000) AS filler FROM numbers(11000)";

const s3 = buildApp({ logger: false });
let requests: string[] = [];
/** Runs just before an object is made. */
let beforePublishing: ((path: string) => Promise<unknown>) | undefined;
let server: TestServer;
let connection: Connection;

const get = (path: string) => s3.inject({ method: 'GET', url: path });

beforeAll(async () => {
  s3.addHook('onRequest', async ({ method, url, headers }) => {
    requests.push(method);
    if (headers['if-none-match']) await beforePublishing?.(url.split('?')[0]);
  });
  vi.stubEnv('AWS_ENDPOINT_URL_S3', await s3.listen({ host: '127.0.0.1', port: 0 }));
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'dummy');
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'dummy');
  vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');
  server = await startTestServer({ flags: ['--allow-s3=s3://lake/open'] });
  connection = await connectToDatabase(server);
  await s3.inject({ method: 'PUT', url: '/lake' });
});

afterEach(() => {
  [requests, beforePublishing] = [[], undefined];
});

afterAll(async () => {
  await server.close();
  await s3.close();
  vi.unstubAllEnvs();
});

test('a small export is one object, which is never replaced', async () => {
  await connection.query("SELECT 1 AS a, 2 AS b INTO OUTFILE 's3://lake/open/small.csv'");
  const again = connection.query("SELECT 3 INTO OUTFILE 's3://lake/open/small.csv'");
  await expect(again).rejects.toMatchObject({ errno: 1086 });
  expect((await get('/lake/open/small.csv')).body).toBe('a,b\n1,2\n');
});

test('a large export goes in parts', async () => {
  await connection.query(`${LARGE} INTO OUTFILE 's3://lake/open/large.arrow'`);
  expect(requests).toEqual(['HEAD', 'POST', 'PUT', 'PUT', 'POST']);
  const totals = "SELECT SUM(number), SUM(LENGTH(filler)) FROM 's3://lake/open/large.arrow'";
  expect(await rowsOf(connection, totals)).toEqual([[60_494_500, 11_000_000]]);
});

test.each([
  ['whole', 'SELECT 1'],
  ['parts', LARGE],
])('an object that appears meanwhile is kept, and no upload is left: %s', async (name, query) => {
  beforePublishing = (url) => s3.inject({ method: 'PUT', url, payload: 'theirs' });
  const exporting = connection.query(`${query} INTO OUTFILE 's3://lake/open/${name}'`);
  await expect(exporting).rejects.toMatchObject({ errno: 1086 });
  expect(requests.includes('DELETE')).toBe(requests.includes('POST'));
  expect((await get(`/lake/open/${name}`)).body).toBe('theirs');
});

test('no request is made outside the allowed prefixes', async () => {
  await expect(connection.query("SELECT 1 INTO OUTFILE 's3://lake/closed/a'")).rejects.toMatchObject({ errno: 1290 });
  expect(requests).toEqual([]);
});
