// Workers that reach the other nodes, but not the store.
import { expect, onTestFinished, test, vi } from 'vitest';
import { rowsOf } from '../support/client.ts';
import { startTestS3 } from '../support/s3.ts';
import { type S3Fault, type S3Proxy, startS3Proxy } from '../support/s3-proxy.ts';
import { countOf, PATIENCE, Rig } from './faults/rig.ts';

/** Enough that both workers get some. */
const ROWS = 250_000;
const FILL = `INSERT INTO t SELECT number, MD5(number) FROM numbers(${ROWS})`;
const CHECK = 'SELECT COUNT(*), SUM(hash = MD5(id)) FROM t';
const STATES = 'SELECT state FROM system.nodes WHERE threads > 0 ORDER BY 1';

/** Each of its two workers has a path of its own to the store, and no cache of it. */
async function startCluster() {
  const s3 = await startTestS3();
  const paths = await Promise.all([startS3Proxy(s3.endpoint), startS3Proxy(s3.endpoint)]);
  onTestFinished(async () => void (await Promise.all([...paths, s3].map((server) => server.close()))));
  const rig = await Rig.create();
  const data = 's3://bucket/db';
  rig.store = { data, variables: s3.variables };
  const [coordinator, address] = await rig.coordinator();
  const workers = await Promise.all(
    paths.map(({ variables }) => {
      rig.store = { data, variables };
      return rig.worker(address, '--cache-size=0');
    }),
  );
  const sql = await rig.connect(coordinator);
  await sql.query('CREATE TABLE t (id BIGINT, hash TEXT)');
  return { coordinator, workers, paths, sql };
}

function cut(path: S3Proxy, fault?: S3Fault): void {
  path.faultOf = () => fault;
}

test.each(['stall', 'lostRequest', 'denied'] as const)(
  'statements move off a worker whose every request meets the fault %s, until that ends',
  async (fault) => {
    const { coordinator, paths, sql } = await startCluster();
    cut(paths[0], fault);
    expect((await sql.query(FILL))[0]).toMatchObject({ affectedRows: ROWS });
    expect(await rowsOf(sql, CHECK)).toEqual([[ROWS, ROWS]]);
    expect(await rowsOf(sql, STATES)).toEqual([['active'], ['isolated']]);
    cut(paths[0]);
    await vi.waitFor(async () => expect(await rowsOf(sql, STATES)).toEqual([['active'], ['active']]), PATIENCE);
    await sql.query(FILL);
    expect(await rowsOf(sql, CHECK)).toEqual([[2 * ROWS, 2 * ROWS]]);
    expect(countOf(coordinator, 'worker left')).toBe(0);
  },
);

test("where no worker reaches the store, only the statements that need it fail, with the store's error", async () => {
  const { workers, paths, sql } = await startCluster();
  for (const path of paths) cut(path, 'denied');
  await expect(sql.query(FILL)).rejects.toMatchObject({ errno: 1026, message: expect.stringContaining('HTTP 403') });
  expect(await rowsOf(sql, 'SELECT SUM(number) FROM numbers(1000)')).toEqual([[499_500]]);
  for (const path of paths) cut(path, 'stall');
  expect(await workers[0].stop()).toBe(0);
});
