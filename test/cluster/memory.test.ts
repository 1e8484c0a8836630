// Aggregations larger than the heap, and queries that compete for it.
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { connectToDatabase, rowsOf } from '../support/client.ts';
import { startTestServer, type TestServer } from '../support/server.ts';
import { mountSmallDisk } from '../support/small-disk.ts';

const WAIT = { timeout: 30_000, interval: 20 };
const distinctKeys = (rows: number): string =>
  `SELECT COUNT(DISTINCT CONCAT('a key that is not inline ', number DIV 2)) FROM numbers(${rows})`;
/** Its set of the rows that it has seen can't spill. */
const HOPELESS = `WITH RECURSIVE r AS (SELECT number AS n FROM numbers(100000) UNION SELECT n + 100000 FROM r)
  SELECT COUNT(*) FROM r`;
const ENDLESS = 'SELECT COUNT(*) FROM (SELECT number % 1000 FROM numbers(1000000000000) GROUP BY 1) g';

test('a query that would fill the disk fails, and leaves room on it', async () => {
  const disk = await mountSmallDisk(64 * 2 ** 20);
  const server = await startTestServer({ wrapper: disk.wrapper, flags: ['--memory=64M', `--temp-dir=${disk.path}`] });
  try {
    const sql = await connectToDatabase(server);
    const refusal = { errno: 1021, message: expect.stringContaining('nearly full') };
    await expect(sql.query(distinctKeys(1e9))).rejects.toMatchObject(refusal);
    expect(await rowsOf(sql, distinctKeys(800_000))).toEqual([[400_000]]);
  } finally {
    await server.close();
    await disk.close();
  }
});

describe.each([
  ['one node', 0],
  ['two workers', 2],
])('on %s', (_, workers) => {
  let server: TestServer;
  let sql: Connection;
  const connections = (count: number) => Promise.all(Array.from({ length: count }, () => connectToDatabase(server)));
  const countOf = async (state: string): Promise<unknown> =>
    (await rowsOf(sql, `SELECT COUNT(*) FROM system.queries WHERE state = '${state}'`))[0][0];

  beforeAll(async () => {
    server = await startTestServer({ workers, flags: ['--memory=64M'] });
    sql = await connectToDatabase(server);
  });

  afterAll(() => server.close());

  test('groups spill, also where half of the rows have one key', async () => {
    const query = `SELECT COUNT(*), SUM(c), MAX(c)
      FROM (SELECT IF(number % 2 = 0, -1, number) k, COUNT(*) c FROM numbers(20000000) GROUP BY k) g`;
    expect(await rowsOf(sql, query)).toEqual([[10_000_001, 20_000_000, 10_000_000]]);
    const [[spilled]] = await rowsOf(sql, 'SELECT MAX(spilled_bytes) FROM system.queries');
    expect(spilled).toBeGreaterThan(64 * 2 ** 20);
  });

  test('many large queries at once all succeed', async () => {
    const answers = (await connections(8)).map((other) => rowsOf(other, distinctKeys(1_500_000)));
    expect(await Promise.all(answers)).toEqual(answers.map(() => [[750_000]]));
  });

  test('a query that cannot fit fails alone', async () => {
    const [greedy, ...others] = await connections(3);
    let hasEnded = false;
    const failure = greedy.query(HOPELESS).finally(() => {
      hasEnded = true;
    });
    const keepQuerying = async (other: Connection): Promise<void> => {
      while (!hasEnded) expect(await rowsOf(other, distinctKeys(200_000))).toEqual([[100_000]]);
    };
    const refusal = { errno: 1037, message: expect.stringContaining('--memory') };
    await Promise.all([expect(failure).rejects.toMatchObject(refusal), ...others.map(keepQuerying)]);
  });

  test('large queries queue, and small ones pass them', async () => {
    const long = await connections(10);
    const ends = long.map((other) => other.query(ENDLESS).catch((error) => error.errno));
    await expect.poll(() => countOf('queued'), WAIT).toBeGreaterThan(0);
    expect(await rowsOf(sql, 'SELECT SUM(number) FROM numbers(1000)')).toEqual([[499_500]]);
    for (const { threadId } of long) await sql.query(`KILL QUERY ${threadId}`);
    expect(await Promise.all(ends)).toEqual(long.map(() => 1317));
  });

  test('KILL reaches a query that is queued', async () => {
    const long = await connections(10);
    const ends = long.map((other) => other.query(ENDLESS).catch((error) => error.errno));
    // Unlike a system table, the list needs no worker, so it is still true when it arrives.
    const queued = await vi.waitUntil(
      async () => (await rowsOf(sql, 'SHOW PROCESSLIST')).findLast((row) => row[6] === 'queued')?.[0],
      WAIT,
    );
    await sql.query(`KILL QUERY ${queued}`);
    expect(await ends[long.findIndex(({ threadId }) => threadId === queued)]).toBe(1317);
    for (const { threadId } of long) await sql.query(`KILL QUERY ${threadId}`);
    await Promise.all(ends);
  });

  test('all memory comes back', async () => {
    const used = async () => (await rowsOf(sql, 'SELECT MAX(memory_used_bytes) FROM system.nodes'))[0][0];
    await expect.poll(used, WAIT).toBeLessThan(2 ** 20);
  });
});
