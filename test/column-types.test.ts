// TIME, YEAR, ENUM, JSON and collated text on their way from a file to a driver.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connectToDatabase } from './support/client.ts';
import { startTestServer, type TestServer } from './support/server.ts';

let server: TestServer;
let sql: Connection;

async function load(lines: string): Promise<void> {
  await writeFile(join(server.importDir, 'rows.tsv'), lines);
  await sql.query("LOAD DATA INFILE 'rows.tsv' INTO TABLE t");
}

beforeAll(async () => {
  server = await startTestServer();
  sql = await connectToDatabase(server);
  await sql.query("CREATE TABLE t (lap TIME(1), made YEAR, size ENUM('S', 'M'), body JSON) COLLATE utf8mb4_general_ci");
});

afterAll(() => server.close());

test('a driver is told the types, and reads what was loaded', async () => {
  await load('-100:02:03.45\t99\tm\t{"é":[1,2]}\n\\N\t\\N\t\\N\t\\N\n');
  const [rows, fields] = await sql.query('SELECT * FROM t ORDER BY made DESC');
  expect(rows).toEqual([
    ['-100:02:03.5', 1999, 'M', { é: [1, 2] }],
    [null, null, null, null],
  ]);
  expect(fields.map(({ columnType }) => columnType)).toEqual([11, 13, 254, 245]);
});

test.each([
  ['lap', 'noon\t1999\tS\t1', 1292],
  ['made', '1:00\t1800\tS\t1', 1264],
  ['size', '1:00\t1999\tXL\t1', 1265],
  ['body', '1:00\t1999\tS\t{', 3140],
])('a bad %s is refused with its place', async (column, line, errno) => {
  const message = expect.stringMatching(new RegExp(`column '${column}'.*line 2`));
  await expect(load(`1:00\t1999\tS\t1\n${line}\n`)).rejects.toMatchObject({ errno, message });
});
