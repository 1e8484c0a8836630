// Every kind of join must give the same rows from disk as from memory, where the other tests check it.
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connectToDatabase, rowsOf } from './support/client.ts';
import { startTestServer, type TestServer } from './support/server.ts';

/** At this threshold a piece has some hundreds of rows, so the tables are divided twice, and key 7 fills several pieces. */
const AT_ONCE = 1;
const NEVER = 'DEFAULT';

let server: TestServer;
let sql: Connection;

beforeAll(async () => {
  server = await startTestServer({ workers: 2 });
  sql = await connectToDatabase(server);
  const create = (name: string, rows: number, key: string) =>
    sql.query(`CREATE TABLE ${name} AS SELECT id, k, CONCAT('name-', k) AS name, CONCAT('tag-', id % 5) AS tag,
      NULLIF(id % 100, 3) AS v FROM (SELECT number AS id, ${key} AS k FROM numbers(${rows})) AS keyed`);
  await create('small', 6000, 'CASE WHEN number % 50 = 1 THEN NULL WHEN number % 3 = 0 THEN 7 ELSE number DIV 2 END');
  await create(
    'large',
    20_000,
    'CASE WHEN number % 1000 = 1 THEN NULL WHEN number % 999 = 0 THEN 7 ELSE number + 900 END',
  );
});

afterAll(() => server.close());

async function rowsAt(threshold: number | string, query: string): Promise<unknown[][]> {
  await sql.query(`SET spill_threshold = ${threshold}`);
  return rowsOf(sql, query);
}

async function expectSameFromDisk(query: string): Promise<void> {
  expect(await rowsAt(AT_ONCE, query)).toEqual(await rowsAt(NEVER, query));
}

const planAt = async (threshold: number | string, query: string): Promise<string> =>
  (await rowsAt(threshold, `EXPLAIN ANALYZE ${query}`)).join('\n');

const digest = (values: string, from: string): string =>
  `SELECT COUNT(*), SUM(CRC32(CONCAT_WS('/', ${values}))) FROM ${from}`;
const pairs = (join: string, condition: string): string =>
  digest('a.id, a.tag, b.id, b.name, b.tag', `large a ${join} small b ON ${condition}`);
const ofEach = (value: string): string => digest(`a.id, ${value}`, 'large a');

const KEYED = {
  inner: pairs('JOIN', 'a.k = b.k'),
  'left, on a string and a condition': pairs('LEFT JOIN', 'a.name = b.name AND b.id BETWEEN a.id AND a.id + 900'),
  'right, on two keys': pairs('RIGHT JOIN', 'a.k = b.k AND a.tag = b.tag'),
  full: pairs('FULL JOIN', 'a.k = b.k AND a.v < b.v'),
  'with NULLs that match': pairs('JOIN', 'a.k <=> b.k'),
  semi: digest('id', 'large a WHERE EXISTS (SELECT 1 FROM small b WHERE a.k = b.k AND b.id > a.id)'),
  anti: digest('id', 'large a WHERE NOT EXISTS (SELECT 1 FROM small b WHERE a.k = b.k AND b.id > a.id)'),
  'flipped semi': digest('id, tag', 'small b WHERE k IN (SELECT k FROM large)'),
  'flipped anti': digest('id', 'small b WHERE NOT EXISTS (SELECT 1 FROM large a WHERE a.k = b.k AND a.v = b.v)'),
  'mark, with a NULL in the table': ofEach('a.k IN (SELECT k FROM small)'),
  'mark, with NULLs only in the probe': ofEach('a.name IN (SELECT name FROM small WHERE k > 0)'),
  'mark, with a test': ofEach('a.v + 2 IN (SELECT v FROM small b WHERE a.k = b.k AND b.id < a.id)'),
  single: ofEach('(SELECT tag FROM small b WHERE a.k = b.k AND b.id = a.id DIV 333 * 3)'),
  'two in one pipeline, grouped by their strings': `SELECT b.tag, c.tag, COUNT(*), MAX(c.name) FROM large a
    LEFT JOIN small b ON a.k = b.k LEFT JOIN small c ON c.id = a.id GROUP BY 1, 2 ORDER BY 1, 2`,
  'probed by the branches of a union': digest(
    'a.k, b.id',
    '(SELECT k FROM large UNION ALL SELECT id * 2 FROM large) a RIGHT JOIN small b ON a.k = b.k',
  ),
};

describe.each([
  ['broadcast', ''],
  ['shuffled', 'broadcast_joins'],
])('%s', (_, disabled) => {
  beforeAll(() => sql.query(`SET disabled_optimizations = '${disabled}'`));
  afterAll(() => sql.query("SET disabled_optimizations = ''"));
  test.each(Object.entries(KEYED))('%s', (_, query) => expectSameFromDisk(query));
});

test.each([
  ['a cross join of no columns', 'SELECT COUNT(*) FROM numbers(30000) a, numbers(20000) b WHERE a.number < 9'],
  ['a range join', digest('a.id, b.id', 'small a FULL JOIN small b ON a.id + 5900 < b.id')],
  ['NOT EXISTS', digest('id', 'small a WHERE NOT EXISTS (SELECT 1 FROM small b WHERE a.id + b.v > b.id + 200)')],
])('%s goes piece by piece without a key', (_, query) => expectSameFromDisk(query));

test('a recursion probes a table on disk in every round', () =>
  expectSameFromDisk(`WITH RECURSIVE up (id, tag) AS (SELECT 1, CAST('' AS CHAR(9))
    UNION ALL SELECT b.id, b.tag FROM up JOIN large b ON b.id DIV 8 = up.id) ${digest('id, tag', 'up')}`));

test('subqueries leave ordered rows in their order', () =>
  expectSameFromDisk(`SELECT id, k IN (SELECT k FROM small), (SELECT name FROM small b WHERE b.id = a.id)
    FROM (SELECT id, k FROM large ORDER BY v, id DESC LIMIT 500) a`));

test('a scalar subquery fails where its two rows are in different pieces', async () => {
  const query =
    'SELECT MAX((SELECT id FROM small b WHERE b.k = a.k AND b.id % 5997 <= a.id)) FROM large a WHERE id = 0';
  await expect(rowsAt(AT_ONCE, query)).rejects.toMatchObject({ errno: 1242 });
});

test('a LIMIT ends an endless probe', async () => {
  const query = 'SELECT id FROM numbers(1000000000000) LEFT JOIN small ON id = number LIMIT 3';
  expect(await rowsAt(AT_ONCE, query)).toHaveLength(3);
});

test('a LIMIT ends an endless probe of which few rows reach the join', async () => {
  const query =
    'SELECT tag FROM numbers(1000000000000) JOIN small ON id = number WHERE number * 2 % 2000000000000 < 9 LIMIT 3';
  expect(await rowsAt(AT_ONCE, query)).toHaveLength(3);
});

describe('a value that overflows only in rows without a match', () => {
  const RISKY = '(SELECT id, k, name, 9223372036854769808 + id AS big FROM large) a';
  const CHAINED = `(SELECT id, big - 5 AS big, CONCAT(name, big) AS label FROM ${RISKY}) a`;
  /** No runtime filter drops rows by such a key. */
  const MATCH = 'CONCAT(a.id) = CONCAT(b.id)';
  test.each([
    ['after the join', digest('big, b.tag', `${RISKY} JOIN small b ON ${MATCH}`)],
    ['in its condition', digest('b.id', `${RISKY} JOIN small b ON ${MATCH} AND big % 7 < b.v`)],
    ['through other values', digest('big, label', `${CHAINED} JOIN small b ON ${MATCH}`)],
    ['after two joins', digest('big, c.id', `${RISKY} LEFT JOIN small c ON a.id = c.id JOIN small b ON ${MATCH}`)],
    ['after EXISTS', digest('big', `${RISKY} WHERE EXISTS (SELECT 1 FROM small b WHERE ${MATCH})`)],
  ])('is not computed %s', (_, query) => expectSameFromDisk(query));
});

test('a table on disk still filters the scan, and one with room spills nothing', async () => {
  const plan = await planAt(AT_ONCE, KEYED.inner);
  expect(plan).toContain('pieces of the table on disk');
  expect(plan).toContain('bytes spilled');
  expect(await planAt(AT_ONCE, pairs('JOIN', 'a.name = b.name'))).toContain('rows dropped by runtime filters');
  expect(await planAt(NEVER, KEYED.inner)).not.toContain('bytes spilled');
});
