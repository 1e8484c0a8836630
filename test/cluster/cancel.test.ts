// Each kind of long work must stop promptly on every node, and give its memory back.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { codeOf, ENDLESS, PATIENCE, waitForState } from '../operations/processes.ts';
import { connectToDatabase, rowsOf } from '../support/client.ts';
import { startTestServer, type TestServer } from '../support/server.ts';

const STOP_MS = 1000;
const MANY = 'numbers(100000000000)';

const WORK = {
  scan: ENDLESS,
  aggregation: `SELECT COUNT(DISTINCT number * 1000003) FROM ${MANY}`,
  sort: `SELECT number FROM ${MANY} ORDER BY number * 7919 % 1000003, 1`,
  window: `SELECT MAX(r) FROM (SELECT RANK() OVER (ORDER BY number % 1009) r FROM ${MANY}) ranked`,
  'table build': `SELECT COUNT(*) FROM ${MANY} a JOIN ${MANY} b ON a.number * 3 = b.number * 5`,
  'cross join': 'SELECT COUNT(*) FROM numbers(1000000) a, numbers(1000000) b WHERE a.number ^ b.number < 0',
  'one key':
    'SELECT SUM(a.number ^ b.number) FROM numbers(1000000) a JOIN numbers(1000000) b ON a.number % 1 = b.number % 1',
  recursion: 'WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT COUNT(*) FROM r',
  'costly function': `SELECT MAX(SHA2(REPEAT(number, 100000), 512)) FROM ${MANY}`,
  'one long LIKE':
    "SELECT COUNT(*) FROM numbers(2) WHERE REPEAT('a', 5000000 + number) LIKE CONCAT('%', REPEAT('a_', 20000), 'b%')",
  'one endless batch': `SELECT MAX(LOCATE(CONCAT('a', number, 'a'), REPEAT('a', 2000000))) FROM ${MANY}`,
  write: `INSERT INTO t SELECT number FROM ${MANY}`,
  export: `SELECT number FROM ${MANY} WHERE number % 1000 = 0 INTO OUTFILE 'endless.csv'`,
};

describe.each([0, 2])('with %i worker processes', (workers) => {
  let server: TestServer;
  let root: Connection;

  beforeAll(async () => {
    server = await startTestServer({ workers, threads: workers > 0 ? 1 : 2 });
    root = await connectToDatabase(server);
    await root.query('CREATE TABLE t (n BIGINT)');
  });
  afterAll(() => server.close());

  async function connect(): Promise<Connection> {
    const client = await connectToDatabase(server);
    await client.query('SET cte_max_recursion_depth = 4000000000');
    return client;
  }

  /** The query that asks is a task too, and holds a little. */
  async function expectIdleWorkers(): Promise<void> {
    const sql = 'SELECT SUM(tasks) <= 1, MAX(memory_used_bytes) < 16 << 20 FROM system.nodes';
    await expect.poll(() => rowsOf(root, sql), PATIENCE).toEqual([[1, 1]]);
  }

  async function expectKilled(client: Connection, outcome: Promise<unknown>): Promise<void> {
    const startMs = performance.now();
    await root.query(`KILL QUERY ${client.threadId}`);
    expect(await outcome).toBe(1317);
    expect(performance.now() - startMs).toBeLessThan(STOP_MS);
  }

  test.each(Object.entries(WORK))('KILL QUERY stops: %s', async (_name, sql) => {
    const client = await connect();
    const outcome = codeOf(client.query(sql));
    await waitForState(root, client.threadId, 'running');
    // It must be well into its work, which nothing shows without asking the workers.
    await setTimeout(500);
    await expectKilled(client, outcome);
    await expectIdleWorkers();
    expect(await rowsOf(client, 'SELECT COUNT(*) FROM t')).toEqual([[0]]);
  });

  test.each([
    `SELECT MAX(SHA2(REPEAT(number, 4000000), 512)) FROM ${MANY}`,
    `SELECT COUNT(*) FROM ${MANY} WHERE SHA2(REPEAT(number, 4000000), 512) = ''`,
  ])('short queries pass one whose batches would be huge: %s', async (sql) => {
    const client = await connect();
    const outcome = codeOf(client.query(sql));
    await waitForState(root, client.threadId, 'running');
    for (let turn = 0; turn < 5; turn++) {
      const short = 'SELECT /*+ MAX_EXECUTION_TIME(15000) */ MAX(memory_used_bytes) < 256 << 20 FROM system.nodes';
      expect(await rowsOf(root, short)).toEqual([[1]]);
      await root.query('SELECT SLEEP(0.1)');
    }
    await expectKilled(client, outcome);
  });

  test('a disconnect and a time limit stop the workers too', async () => {
    const client = await connect();
    await client.query('SET max_execution_time = 200');
    expect(await codeOf(client.query(WORK.aggregation))).toBe(3024);
    void codeOf(client.query(WORK.write));
    await waitForState(root, client.threadId, 'running');
    client.destroy();
    await waitForState(root, client.threadId, undefined);
    await expectIdleWorkers();
  });

  test('KILL QUERY reaches a load whose client has stopped sending', async () => {
    const client = await connect();
    const file = new PassThrough();
    file.write('1\n');
    const outcome = codeOf(
      client.query({ sql: "LOAD DATA LOCAL INFILE 'f' INTO TABLE t", infileStreamFactory: () => file }),
    );
    await waitForState(root, client.threadId, 'waiting for the client');
    await root.query(`KILL QUERY ${client.threadId}`);
    await waitForState(root, client.threadId, '');
    file.end('2\n');
    expect(await outcome).toBe(1317);
    expect(await rowsOf(client, 'SELECT COUNT(*) FROM t')).toEqual([[0]]);
  });

  test('a killed write is stored exactly if it says so', async () => {
    const client = await connect();
    await client.query('CREATE TABLE raced (attempt INT, n BIGINT)');
    const stored: number[][] = [];
    for (let attempt = 0; attempt < 40; attempt++) {
      const outcome = codeOf(client.query(`INSERT INTO raced SELECT ${attempt}, number FROM numbers(20000)`));
      await root.query(`SELECT SLEEP(${attempt ** 2 / 40_000})`);
      await root.query(`KILL QUERY ${client.threadId}`);
      expect([0, 1317]).toContain(await outcome);
      if ((await outcome) === 0) stored.push([attempt, 20_000]);
    }
    expect(await rowsOf(root, 'SELECT attempt, COUNT(*) FROM raced GROUP BY 1 ORDER BY 1')).toEqual(stored);
  });

  test('Ctrl-C in the mariadb client stops a query whose rows nobody reads', async () => {
    const login = ['--no-defaults', '-h', '127.0.0.1', '-P', `${server.port}`, '-u', 'root'];
    const client = spawn('mariadb', [...login, '--quick', '-e', `SELECT number FROM ${MANY}`]);
    const find = async () =>
      (await rowsOf(root, 'SHOW PROCESSLIST')).find((row) => row[6] === 'waiting for the client');
    await expect.poll(find, PATIENCE).toBeDefined();
    const id = Number((await find())?.[0]);
    client.kill('SIGINT');
    client.stdout.resume();
    await once(client, 'exit');
    const ending = `SELECT error_code FROM system.queries WHERE connection_id = ${id} AND state = 'cancelled'`;
    await expect.poll(() => rowsOf(root, ending), PATIENCE).toEqual([[1317]]);
    await expectIdleWorkers();
  });
});
