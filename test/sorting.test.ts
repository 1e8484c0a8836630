// A full ORDER BY of enough rows that threads and workers each sort a part, and their runs are merged.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connectToDatabase, rowsOf } from './support/client.ts';
import { startTestServer, type TestServer } from './support/server.ts';

const ROWS = 70_000;
/** A prime, so that its multiples visit every number below `ROWS` once. */
const STRIDE = 7919;

let server: TestServer;

beforeAll(async () => {
  server = await startTestServer({ workers: 2, threads: 2 });
});

afterAll(() => server.close());

test.each([
  ['an integer', 'n'],
  ['a double, descending', '100 - n / 8e0 DESC'],
  ['NULLs, then the least integer', 'IF(n < 30000, NULL, -9223372036854775807 - 1), n'],
  ['a decimal beyond a word on both sides', '(n - 35000) * 1000000000000000.0'],
  [
    'strings that begin alike',
    "n DIV 50000, CONCAT('a long shared prefix ', LPAD(n DIV 3, 6, '0'), REPEAT('\\0', n % 3))",
  ],
])('sorts by %s', async (_, keys) => {
  const connection = await connectToDatabase(server);
  const shuffled = `SELECT CAST(number * ${STRIDE} % ${ROWS} AS SIGNED) AS n FROM numbers(${ROWS})`;
  const rows = await rowsOf(connection, `SELECT n FROM (${shuffled}) AS shuffled ORDER BY ${keys}`);
  expect(rows.length).toBe(ROWS);
  expect(rows.findIndex(([n], place) => n !== place)).toBe(-1);
});
