// What SQL scripts cannot show of transactions and compaction: several sessions at once.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Connection, ResultSetHeader } from 'mysql2/promise';
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { connectToDatabase, dataFiles, rowsOf } from './support/client.ts';
import { startTestServer, type TestServer } from './support/server.ts';

const CONFLICT = 1213;

let server: TestServer;
let ann: Connection;
let bob: Connection;

/** Runs statements until one fails, and gives its error number, or 0. */
async function run(connection: Connection, ...statements: string[]): Promise<number> {
  try {
    for (const sql of statements) await connection.query(sql);
    return 0;
  } catch (error) {
    if (error instanceof Error && 'errno' in error) return Number(error.errno);
    throw error;
  }
}

async function succeed(connection: Connection, ...statements: string[]): Promise<void> {
  for (const sql of statements) await connection.query(sql);
}

const valuesIn = async (connection: Connection) => (await rowsOf(connection, 'SELECT n FROM t ORDER BY id')).flat();

async function segmentCount(connection: Connection): Promise<number> {
  const plan = (await rowsOf(connection, 'EXPLAIN SELECT n FROM t')).join('\n');
  return Number(/(\d+) segments?/.exec(plan)?.[1]);
}

beforeAll(async () => {
  server = await startTestServer({ flags: ['--retention=0'] });
});
afterAll(() => server.close());
beforeEach(async () => {
  [ann, bob] = [await connectToDatabase(server), await connectToDatabase(server)];
  await succeed(ann, 'CREATE TABLE t (id INT PRIMARY KEY, n INT)', 'INSERT INTO t VALUES (1, 10), (2, 20), (3, 30)');
  return async () => {
    bob.destroy();
    await succeed(ann, 'ROLLBACK', 'UNLOCK TABLES', 'DROP DATABASE test');
    ann.destroy();
  };
});

describe('a transaction', () => {
  test('reads the snapshot of its first read, and hides its writes until it commits', async () => {
    await succeed(ann, 'SET autocommit = 0', 'SELECT 1');
    await succeed(bob, 'UPDATE t SET n = 11 WHERE id = 1');
    const [{ serverStatus }] = await ann.query<ResultSetHeader>('INSERT INTO t VALUES (4, 40)');
    expect(serverStatus & 3).toBe(1);
    await succeed(bob, 'DELETE FROM t WHERE id = 2', 'CREATE TABLE later (n INT)');
    expect(await valuesIn(ann)).toEqual([11, 20, 30, 40]);
    expect(await valuesIn(bob)).toEqual([11, 30]);
    expect(await run(ann, 'SELECT * FROM later')).toBe(1412);
    await succeed(ann, 'COMMIT');
    expect(await valuesIn(bob)).toEqual([11, 30, 40]);
  });

  test('under READ COMMITTED sees later commits, with its own writes', async () => {
    await succeed(ann, 'SET TRANSACTION ISOLATION LEVEL READ COMMITTED', 'BEGIN', 'UPDATE t SET n = 11 WHERE id = 1');
    await succeed(ann, 'SAVEPOINT early', 'DELETE FROM t WHERE id = 3');
    await succeed(bob, 'UPDATE t SET n = 21 WHERE id = 2', 'OPTIMIZE TABLE t');
    expect(await valuesIn(ann)).toEqual([11, 21]);
    await succeed(ann, 'ROLLBACK TO early', 'UPDATE t SET n = n + 1 WHERE id = 2', 'COMMIT');
    expect(await valuesIn(bob)).toEqual([11, 22, 30]);
  });

  test.each([
    ['UPDATE t SET n = 0 WHERE id = 1', 'UPDATE t SET n = 1 WHERE id = 2', 0],
    ['UPDATE t SET n = 0 WHERE id = 1', 'UPDATE t SET n = 1 WHERE id = 1', CONFLICT],
    ['UPDATE t SET n = 0 WHERE id = 1', 'DELETE FROM t', CONFLICT],
    ['UPDATE t SET n = 10 WHERE id < 3', 'UPDATE t SET n = 20 WHERE id < 3', CONFLICT],
    ['UPDATE t SET n = 10 WHERE id < 3', 'UPDATE t SET n = 20 WHERE id = 3', 0],
    ['INSERT INTO t VALUES (1, 0), (2, 0) ON DUPLICATE KEY UPDATE n = 10', 'DELETE FROM t WHERE id = 1', CONFLICT],
    ['INSERT INTO t VALUES (1, 0), (1, 0) ON DUPLICATE KEY UPDATE n = 10', 'DELETE FROM t WHERE id = 1', CONFLICT],
    ['INSERT INTO t VALUES (5, 0)', 'INSERT INTO t VALUES (4, 0), (6, 0)', 0],
    ['INSERT INTO t VALUES (5, 0)', 'UPDATE t SET id = 5 WHERE id = 1', CONFLICT],
    ['INSERT INTO t VALUES (5, 0)', 'ALTER TABLE t ADD UNIQUE (n)', CONFLICT],
    ['SELECT n FROM t WHERE id = 1 FOR UPDATE', 'UPDATE t SET n = 1 WHERE id = 2', 0],
    ['SELECT n FROM t WHERE id = 1 FOR UPDATE', 'UPDATE t SET n = 1 WHERE id = 1', CONFLICT],
    ['SELECT n FROM t WHERE id = 4 FOR UPDATE', 'INSERT INTO t VALUES (4, 0)', CONFLICT],
    ['SELECT SUM(n) FROM t FOR UPDATE', 'SELECT 1', 0],
    ['SELECT (SELECT SUM(n) FROM t FOR SHARE)', 'INSERT INTO t VALUES (4, 0)', CONFLICT],
  ])('that ran %s, then met %s and a compaction, commits with %i', async (own, other, code) => {
    await succeed(ann, 'CREATE TABLE log (n INT)', 'INSERT INTO t VALUES (9, 90)');
    await succeed(ann, 'BEGIN', own, 'INSERT INTO log VALUES (1)');
    await succeed(bob, other, 'OPTIMIZE TABLE t');
    expect(await run(ann, 'COMMIT')).toBe(code);
    expect(await rowsOf(ann, 'SELECT COUNT(*) FROM log')).toEqual([[code === 0 ? 1 : 0]]);
  });

  test.each(['id = 1', 'n = 10'])('excludes another that read WHERE %s FOR UPDATE too', async (condition) => {
    await succeed(ann, 'CREATE TABLE log (n INT)');
    for (const connection of [ann, bob]) {
      await succeed(connection, 'BEGIN', `SELECT n FROM t WHERE ${condition} FOR UPDATE`, 'INSERT INTO log VALUES (1)');
    }
    expect([await run(ann, 'COMMIT'), await run(bob, 'COMMIT')]).toEqual([0, CONFLICT]);
  });

  test('is rolled back as soon as it changes a row that another has changed', async () => {
    await succeed(ann, 'BEGIN', 'DELETE FROM t WHERE id = 3');
    await succeed(bob, 'UPDATE t SET n = 11 WHERE id = 1');
    expect(await run(ann, 'UPDATE t SET n = n + 5 WHERE id = 1')).toBe(CONFLICT);
    expect(await valuesIn(ann)).toEqual([11, 20, 30]);
  });

  test('keeps the files that it reads or borrows from, and leaves none when its client goes', async () => {
    await succeed(ann, 'CREATE TABLE big SELECT number AS id, MD5(number) AS hash, 0 AS n FROM numbers(9000)');
    await succeed(ann, 'BEGIN', 'UPDATE big SET n = 1 WHERE id = 7');
    await succeed(bob, 'DELETE FROM big WHERE id = 8', 'OPTIMIZE TABLE big');
    await succeed(ann, 'COMMIT');
    expect(await rowsOf(bob, 'SELECT COUNT(*), SUM(n), SUM(hash = MD5(id)) FROM big')).toEqual([[8999, 1, 8999]]);
    await succeed(bob, 'OPTIMIZE TABLE big');
    await vi.waitFor(async () => expect(await dataFiles(server)).toHaveLength(1), 5000);
    await succeed(bob, 'BEGIN', 'INSERT INTO big SELECT * FROM big');
    expect((await dataFiles(server)).length).toBeGreaterThan(1);
    bob.destroy();
    await vi.waitFor(async () => expect(await dataFiles(server)).toHaveLength(1));
  });

  test.each(['REPEATABLE READ', 'READ COMMITTED'])('that is idle under %s keeps no later files', async (level) => {
    await succeed(ann, `SET TRANSACTION ISOLATION LEVEL ${level}`, 'BEGIN', 'SELECT * FROM t');
    await succeed(bob, 'CREATE TABLE big SELECT MD5(number) FROM numbers(4000)', 'DROP TABLE big');
    await vi.waitFor(async () => expect(await dataFiles(server)).toEqual([]));
  });

  test('keeps the files of a savepoint until it lets go of that', async () => {
    await succeed(
      ann,
      'CREATE TABLE big (hash TEXT)',
      'BEGIN',
      'INSERT INTO big SELECT MD5(number) FROM numbers(4000)',
    );
    await succeed(ann, 'SAVEPOINT a', 'SAVEPOINT b', 'SAVEPOINT A', 'DELETE FROM big', 'ROLLBACK TO b');
    expect(await rowsOf(ann, 'SELECT COUNT(DISTINCT hash) FROM big')).toEqual([[4000]]);
    expect(await run(ann, 'ROLLBACK TO a')).toBe(1305);
    await succeed(ann, 'DELETE FROM big', 'RELEASE SAVEPOINT b');
    await vi.waitFor(async () => expect(await dataFiles(server)).toEqual([]));
  });

  test('merges its own small segments', async () => {
    const inserts = Array.from({ length: 40 }, (_, index) => `INSERT INTO t VALUES (${100 - index}, 1)`);
    await succeed(ann, 'BEGIN', ...inserts, 'DELETE FROM t WHERE id = 99');
    expect(await segmentCount(ann)).toBeLessThan(16);
    expect(await run(ann, 'INSERT INTO t VALUES (98, 1)')).toBe(1062);
    await succeed(ann, 'COMMIT');
    expect(await rowsOf(bob, 'SELECT SUM(n) FROM t')).toEqual([[99]]);
  });

  test('that ends with RELEASE closes its connection', async () => {
    const closed = new Promise((resolve) => bob.once('error', resolve));
    await succeed(bob, 'BEGIN', 'DELETE FROM t', 'COMMIT RELEASE');
    await closed;
    expect(await valuesIn(ann)).toEqual([]);
  });
});

test('LOCK TABLES keeps a writer waiting until its holder goes', async () => {
  await succeed(bob, 'LOCK TABLES t READ');
  await succeed(ann, 'LOCK TABLES t READ', 'UNLOCK TABLES');
  const deletion = run(ann, 'DELETE FROM t');
  expect(await Promise.race([deletion, sleep(50, 'waiting')])).toBe('waiting');
  bob.destroy();
  expect(await deletion).toBe(0);
});

test('LOCK TABLES locks the table that has the name once its wait is over', async () => {
  await succeed(ann, 'CREATE TABLE u LIKE t', 'LOCK TABLES t WRITE, u WRITE');
  const locking = run(bob, 'LOCK TABLES t WRITE', 'INSERT INTO t VALUES (7, 70)');
  await succeed(ann, 'RENAME TABLE t TO spare, u TO t, spare TO u', 'UNLOCK TABLES');
  expect(await locking).toBe(0);
  expect(await valuesIn(ann)).toEqual([70]);
});

test('an autocommit statement honours FOR UPDATE', async () => {
  const appends = Array<string>(5).fill('INSERT INTO log SELECT COUNT(*) FROM log FOR UPDATE');
  await succeed(ann, 'CREATE TABLE log (n INT)');
  await Promise.all([ann, bob].map((writer) => succeed(writer, ...appends)));
  expect(await rowsOf(ann, 'SELECT COUNT(DISTINCT n) FROM log')).toEqual([[10]]);
});

test('autocommit statements that race for a row all succeed', async () => {
  const writers = await Promise.all([1, 2, 3, 4].map(() => connectToDatabase(server)));
  const increments = Array<string>(10).fill('UPDATE t SET n = n + 1 WHERE id = 1');
  await Promise.all(writers.map((writer) => succeed(writer, ...increments)));
  expect(await valuesIn(ann)).toEqual([50, 20, 30]);
});

test('transfers lose nothing while rows are added and compacted', async () => {
  const accountCount = 12;
  await succeed(ann, 'DELETE FROM t', `INSERT INTO t SELECT number, 0 FROM numbers(${accountCount})`);
  const balances = Array<number>(accountCount).fill(0);
  const transfer = async (seed: number): Promise<void> => {
    const connection = await connectToDatabase(server);
    let state = seed;
    const pick = (): number => {
      state = (state * 48271) % 2147483647;
      return state % accountCount;
    };
    for (let round = 0; round < 20; round++) {
      const [from, to, amount] = [pick(), pick(), pick() + 1];
      const code = await run(
        connection,
        'BEGIN',
        `UPDATE t SET n = n - ${amount} WHERE id = ${from}`,
        `INSERT INTO t VALUES (${1000 * seed + round}, 0)`,
        `UPDATE t SET n = n + ${amount} WHERE id = ${to}`,
        'COMMIT',
      );
      expect([0, CONFLICT]).toContain(code);
      if (code === CONFLICT) continue;
      balances[from] -= amount;
      balances[to] += amount;
    }
  };
  let isDone = false;
  const audit = async (): Promise<void> => {
    for (let round = 1; !isDone; round++) {
      expect(await rowsOf(bob, 'SELECT SUM(n), COUNT(*) - COUNT(DISTINCT id) FROM t')).toEqual([[0, 0]]);
      if (round % 8 === 0) await succeed(bob, 'OPTIMIZE TABLE t');
    }
  };
  const transfers = Promise.all([1, 2, 3].map(transfer)).finally(() => {
    isDone = true;
  });
  await Promise.all([transfers, audit()]);
  expect(balances.some((balance) => balance !== 0)).toBe(true);
  expect((await valuesIn(ann)).slice(0, accountCount)).toEqual(balances);
});

test('a stream of small writes leaves few segments', async () => {
  await succeed(ann, ...Array.from({ length: 60 }, (_, index) => `INSERT INTO t VALUES (${10 + index}, 1)`));
  await vi.waitFor(async () => expect(await segmentCount(bob)).toBeLessThanOrEqual(4), 5000);
  expect(await rowsOf(bob, 'SELECT SUM(n) FROM t')).toEqual([[120]]);
});
