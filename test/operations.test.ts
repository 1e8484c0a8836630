// Seeing and stopping work. test/cluster/cancel.test.ts stops each kind of work, on a cluster too.
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { codeOf, ENDLESS, waitForState } from './operations/processes.ts';
import { connectToDatabase, rowsOf } from './support/client.ts';
import { startTestServer, type TestServer } from './support/server.ts';

let server: TestServer;
let root: Connection;

beforeAll(async () => {
  server = await startTestServer();
  root = await connectToDatabase(server);
  await root.query('CREATE TABLE t (n INT)');
  await root.query("CREATE USER guest IDENTIFIED WITH mysql_native_password BY 'hunter2'");
});
afterAll(() => server.close());

const connectGuest = () => server.connect({ user: 'guest', password: 'hunter2', rowsAsArray: true });

describe('KILL', () => {
  test('QUERY stops the statement and keeps the connection and its transaction', async () => {
    const victim = await connectToDatabase(server);
    await victim.query('BEGIN');
    await victim.query('INSERT INTO t VALUES (1)');
    const outcome = codeOf(victim.query(ENDLESS));
    await waitForState(root, victim.threadId, 'running');
    await root.query(`KILL QUERY ${victim.threadId}`);
    expect(await outcome).toBe(1317);
    await root.query(`KILL QUERY ${victim.threadId}`);
    expect(await rowsOf(victim, 'SELECT n FROM t')).toEqual([[1]]);
    victim.on('error', () => {});
    await root.query(`KILL ${victim.threadId}`);
    await waitForState(root, victim.threadId, undefined);
    expect(await rowsOf(root, 'SELECT n FROM t')).toEqual([]);
  });

  test('reaches writers that wait for a lock, and only the one that it names', async () => {
    await root.query('CREATE TABLE locked (n INT)');
    const writers = [await connectToDatabase(server), await connectToDatabase(server)];
    await root.query('LOCK TABLES locked WRITE');
    const outcomes = [];
    for (const [index, writer] of writers.entries()) {
      outcomes.push(codeOf(writer.query(`INSERT INTO locked VALUES (${index})`)));
      await waitForState(root, writer.threadId, index === 0 ? 'waiting for a lock' : 'running');
    }
    await root.query(`KILL QUERY ${writers[1].threadId}`);
    expect(await outcomes[1]).toBe(1317);
    await root.query('UNLOCK TABLES');
    expect(await outcomes[0]).toBe(0);
    expect(await rowsOf(root, 'SELECT n FROM locked')).toEqual([[0]]);
  });

  test("takes an expression, and refuses an unknown connection or another user's", async () => {
    const [guest, other] = [await connectGuest(), await connectGuest()];
    expect(await codeOf(root.query('KILL QUERY CONNECTION_ID()'))).toBe(1317);
    expect(await codeOf(root.query('KILL 999999'))).toBe(1094);
    expect(await codeOf(root.query('KILL NULL'))).toBe(1094);
    expect(await codeOf(guest.query(`KILL ${root.threadId}`))).toBe(1095);
    const outcome = codeOf(other.query('SELECT SLEEP(1000)'));
    await waitForState(guest, other.threadId, 'sleeping');
    await guest.query(`KILL QUERY ${other.threadId}`);
    expect(await outcome).toBe(1317);
  });
});

describe('max_execution_time', () => {
  const hinted = (ms: number, query: string) =>
    query.replace('SELECT', `SELECT /*+ NO_ICP(t) MAX_EXECUTION_TIME(${ms}) */`);

  test('limits a SELECT, also a prepared one, and no other statement', async () => {
    const client = await connectToDatabase(server);
    await client.query('SET max_execution_time = 1');
    expect(await codeOf(client.query(ENDLESS))).toBe(3024);
    expect(await codeOf(client.query(`EXECUTE IMMEDIATE '${ENDLESS}'`))).toBe(3024);
    expect(await codeOf(client.query('CREATE TABLE slow AS SELECT SUM(number) n FROM numbers(5000000)'))).toBe(0);
    expect(await rowsOf(client, hinted(60_000, 'SELECT SLEEP(0.02)'))).toEqual([[0]]);
    expect(await rowsOf(client, hinted(2 ** 32 - 1, 'SELECT SLEEP(0.02)'))).toEqual([[0]]);
  });

  test('is set by a hint after the first SELECT', async () => {
    expect(await codeOf(root.query(hinted(5, ENDLESS)))).toBe(3024);
    expect(await codeOf(root.query(`${hinted(5, ENDLESS)} UNION SELECT 1 LIMIT 5`))).toBe(3024);
    expect(await codeOf(root.query(`WITH w AS (${ENDLESS}) ${hinted(5, 'SELECT * FROM w')}`))).toBe(3024);
    expect(await codeOf(root.query(`SELECT SLEEP(0.02), (${hinted(1, 'SELECT 1')})`))).toBe(0);
  });
});

test('SLEEP is refused where it would have to run for each row', async () => {
  expect(await codeOf(root.query('SELECT SLEEP(1) FROM t'))).toBe(1235);
  expect(await codeOf(root.query('SELECT SLEEP(-1)'))).toBe(1210);
});

describe('what is running', () => {
  test('the process list cuts statements unless it is FULL', async () => {
    const padding = ` /* ${'é'.repeat(200)} */`;
    const own = async (sql: string) => (await rowsOf(root, sql)).find(([id]) => id === root.threadId);
    const start = [root.threadId, 'root', expect.stringMatching(/^127.0.0.1:\d+$/), 'test', 'Query', 0, 'running'];
    const [brief, full] = [`SHOW PROCESSLIST${padding}`, `SHOW FULL PROCESSLIST${padding}`];
    expect(await own(brief)).toEqual([...start, brief.slice(0, 100)]);
    expect(await own(full)).toEqual([...start, full]);
  });

  test('system tables join, and keep how each statement ended', async () => {
    await root.query('SELECT number FROM numbers(7) /* seven */');
    await codeOf(root.query('SELECT nothing /* seven */'));
    const sql = `SELECT q.state, q.kind, q.row_count, q.error_code, q.started_at <= NOW(3), p.db
      FROM system.queries q JOIN INFORMATION_SCHEMA.PROCESSLIST p ON p.id = q.connection_id
      WHERE q.query LIKE '%seven */' ORDER BY q.state`;
    await root.query("SET time_zone = '-05:00'");
    expect(await rowsOf(root, sql)).toEqual([
      ['failed', 'select', 0, 1054, 1, 'test'],
      ['finished', 'select', 7, null, 1, 'test'],
    ]);
  });

  test('a statement that spills says so', async () => {
    const client = await connectToDatabase(server);
    await client.query('SET spill_threshold = 1');
    await client.query('SELECT COUNT(DISTINCT number * 1000003) FROM numbers(200000)');
    const sql = `SELECT peak_memory_bytes > 0, spilled_bytes > 0, retries FROM system.queries
      WHERE connection_id = ${client.threadId} AND kind = 'select'`;
    expect(await rowsOf(root, sql)).toEqual([[1, 1, 0]]);
  });

  test("a user sees no other's work, no table without a grant, and nobody's password", async () => {
    const guest = await connectGuest();
    await root.query('CREATE TABLE kept AS SELECT number FROM numbers(10)');
    await root.query('DELETE FROM kept WHERE number < 3');
    const segments = "SELECT row_count, deleted_rows FROM system.segments WHERE table_name = 'kept'";
    expect(await rowsOf(root, segments)).toEqual([[7, 3]]);
    expect(await rowsOf(guest, segments)).toEqual([]);
    for (const table of ['system.queries', 'information_schema.processlist']) {
      expect(await rowsOf(guest, `SELECT DISTINCT user FROM ${table}`)).toEqual([['guest']]);
    }
    await root.query('CREATE VIEW workers AS SELECT COUNT(*) FROM system.nodes');
    await root.query('GRANT SELECT ON workers TO guest');
    expect(await rowsOf(guest, 'SELECT * FROM test.workers')).toEqual([[1]]);
    expect(await codeOf(guest.query('SELECT * FROM system.nodes'))).toBe(1227);
    expect(await rowsOf(root, 'SELECT state, threads FROM system.nodes')).toEqual([['active', 2]]);
    await codeOf(root.query("CREATE USER mistake IDENTIFIED 'hunter2'"));
    const shown = JSON.stringify(await rowsOf(root, 'SELECT query, error_message FROM system.queries'));
    expect(shown).toContain('CREATE USER mistake');
    expect(shown).not.toContain('hunter2');
  });

  test('system tables can be listed and described, but not changed', async () => {
    const guest = await connectGuest();
    await guest.query('USE system');
    expect(await rowsOf(guest, 'SHOW TABLES')).toContainEqual(['queries']);
    expect((await rowsOf(guest, 'DESCRIBE segments'))[0][0]).toBe('database_name');
    await expect(guest.query('SELECT * FROM querys')).rejects.toThrow(/queries/);
    expect(await codeOf(root.query('DELETE FROM system.queries'))).toBe(1288);
    for (const sql of [
      "INSERT INTO system.nodes (id) VALUES ('a')",
      'CREATE DATABASE SYSTEM',
      'CREATE TABLE system.mine (n INT)',
      'CREATE TEMPORARY TABLE system.mine (n INT)',
    ]) {
      expect(await codeOf(root.query(sql)), sql).toBe(1044);
    }
  });

  test('SHOW STATUS counts', async () => {
    const guest = await connectGuest();
    await guest.query('SELECT 1');
    expect(await rowsOf(guest, "SHOW STATUS LIKE 'questions'")).toEqual([['Questions', '2']]);
    const status = Object.fromEntries(await rowsOf(root, 'SHOW GLOBAL STATUS'));
    expect(Number(status.Threads_connected)).toBe((await rowsOf(root, 'SHOW PROCESSLIST')).length);
    expect(status).toMatchObject({ Threads_running: '1', Uptime: expect.stringMatching(/^\d+$/) });
  });
});
