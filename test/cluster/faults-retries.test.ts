// Statements whose every query is lost once, after it has done all its work, must end as they do without faults.
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connectToDatabase, rowsOf } from '../support/client.ts';
import { startTestServer, type TestServer } from '../support/server.ts';
import { printScript, readScript, runScript, SCRIPT_CONNECTION, scriptNames } from '../support/sql-script.ts';
import { countOf } from './faults/rig.ts';

const LOST_ATTEMPTS = new URL('./faults/lost-attempts.ts', import.meta.url).href;
const WRITING_SCRIPTS = /^(insert|upserts|changes|functions\/seeded-random)/;

let steady: TestServer;
let faulty: TestServer;

beforeAll(async () => {
  [steady, faulty] = await Promise.all([
    startTestServer(),
    startTestServer({ workers: 2, threads: 1, variables: { NODE_OPTIONS: `--import=${LOST_ATTEMPTS}` } }),
  ]);
});

afterAll(() => Promise.all([steady.close(), faulty.close()]));

async function expectSameAfterRetries(work: (server: TestServer) => Promise<unknown>): Promise<void> {
  const retries = (): number => countOf(faulty.process, 'running the query again');
  const before = retries();
  const [retried, expected] = await Promise.all([work(faulty), work(steady)]);
  expect(retried).toEqual(expected);
  expect(retries()).toBeGreaterThan(before);
}

test.each(scriptNames.filter((name) => WRITING_SCRIPTS.test(name)))('%s', (name) =>
  expectSameAfterRetries(async (server) =>
    printScript(await runScript(readScript(name), await server.connect(SCRIPT_CONNECTION))),
  ),
);

test('large writes commit once, with their counts, generated values and rejected rows', () =>
  expectSameAfterRetries(async (server) => {
    const lines = Array.from({ length: 60_000 }, (_, k) => `${k + 80_000}\t${k % 10_000 === 7 ? 'bad' : k}\n`);
    await mkdir(server.importDir, { recursive: true });
    await writeFile(join(server.importDir, 'rows.tsv'), lines.join(''));
    const sql = await connectToDatabase(server);
    const outcomes: unknown[] = [];
    await sql.query('CREATE TABLE t (id BIGINT AUTO_INCREMENT PRIMARY KEY, k INT UNIQUE, v BIGINT)');
    for (const statement of [
      'INSERT INTO t (k, v) SELECT number, 1 FROM numbers(50000)',
      'INSERT INTO t (k, v) SELECT number % 90000, 2 FROM numbers(100000) ON DUPLICATE KEY UPDATE v = v + VALUES(v)',
      "LOAD DATA INFILE 'rows.tsv' REPLACE INTO TABLE t (k, v) WITH (max_errors = 6)",
      'UPDATE t SET v = v + 1 WHERE k % 3 = 0',
      'DELETE FROM t WHERE k % 7 = 0',
    ]) {
      outcomes.push((await sql.query(statement))[0]);
      outcomes.push(await rowsOf(sql, "SELECT COUNT(*), SUM(CRC32(CONCAT_WS('/', id, k, v))) FROM t"));
    }
    return [outcomes, await rowsOf(sql, 'SELECT line FROM t_rejects ORDER BY line')];
  }));
