// LOAD DATA through a real server whose memory is small.
import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { connectToDatabase, dataFiles, rowsOf } from './support/client.ts';
import { startTestServer, type TestServer } from './support/server.ts';

const MEMORY_BYTES = 64 * 2 ** 20;

let server: TestServer;
let sql: Connection;
let duckdb: DuckDBInstance;

const imported = (name: string): string => join(server.importDir, name);

async function writeWithDuckdb(name: string, query: string): Promise<void> {
  const options = name.endsWith('.parquet') ? 'FORMAT parquet' : "DELIMITER '\t', HEADER false, NULLSTR '\\N'";
  await (await duckdb.connect()).run(`COPY (${query}) TO '${imported(name)}' (${options})`);
}

function load(name: string, { local = false, clauses = '' } = {}): Promise<unknown> {
  const format = name.endsWith('.parquet') ? 'FORMAT PARQUET' : '';
  return sql.query({
    sql: `LOAD DATA ${local ? 'LOCAL' : ''} INFILE '${name}' INTO TABLE t ${format} ${clauses}`,
    infileStreamFactory: (path) => createReadStream(imported(path)),
  });
}

beforeAll(async () => {
  server = await startTestServer({ flags: [`--memory=${MEMORY_BYTES / 2 ** 20}M`, '--retention=0'] });
  sql = await connectToDatabase(server);
  duckdb = await DuckDBInstance.create();
});

beforeEach(async () => {
  await sql.query('DROP TABLE IF EXISTS t');
  await expect.poll(() => dataFiles(server), { timeout: 30_000 }).toEqual([]);
});

afterAll(async () => {
  duckdb.closeSync();
  await server.close();
});

const SOURCES = [
  { extension: 'tsv', local: false, unit: 'line' },
  { extension: 'tsv', local: true, unit: 'line' },
  { extension: 'parquet', local: false, unit: 'row' },
  { extension: 'parquet', local: true, unit: 'row' },
];

test.each(SOURCES)('each type loads from $extension (LOCAL: $local)', async ({ extension, local }) => {
  await sql.query('CREATE TABLE t (n INT, price DECIMAL(6, 2), ratio DOUBLE, day DATE, moment DATETIME(6), word TEXT)');
  const full = "(-7, 1234.56, 0.1::DOUBLE, DATE '2024-02-29', TIMESTAMP '1969-12-31 23:59:59.000001', 'Grüße')";
  const rows = `VALUES ${full}, (NULL, NULL, NULL, NULL, NULL, NULL)`;
  await writeWithDuckdb(`types.${extension}`, `FROM (${rows}) t (n, price, ratio, day, moment, word)`);
  expect(await load(`types.${extension}`, { local })).toMatchObject([{ affectedRows: 2 }, undefined]);
  expect(await rowsOf(sql, 'SELECT * FROM t ORDER BY n')).toEqual([
    [null, null, null, null, null, null],
    [-7, 1234.56, 0.1, '2024-02-29', '1969-12-31 23:59:59.000001', 'Grüße'],
  ]);
});

test('NaN and infinities from Parquet reach a driver as themselves', async () => {
  await sql.query('CREATE TABLE t (x DOUBLE, y FLOAT)');
  await writeWithDuckdb(
    'odd.parquet',
    "SELECT v::DOUBLE x, v::FLOAT y FROM unnest(['nan', 'inf', '-inf', '1.5']) t(v)",
  );
  await load('odd.parquet');
  const [rows] = await sql.query({ sql: 'SELECT x, y FROM t ORDER BY x', rowsAsArray: true });
  expect(rows).toEqual([-Infinity, 1.5, Infinity, Number.NaN].map((value) => [value, value]));
});

test("a text file follows MySQL's clauses, and Parquet columns are matched by name", async () => {
  await sql.query("CREATE TABLE t (id INT, seen DATETIME, note TEXT DEFAULT 'none')");
  await writeFile(imported('clauses.csv'), 'note,skipped,seconds,id\r\n"a, ""b""",x,60,1\r\n');
  const dialect = `FIELDS TERMINATED BY ',' ENCLOSED BY '"' LINES TERMINATED BY '\\r\\n' IGNORE 1 LINES`;
  await load('clauses.csv', {
    clauses: `${dialect} (note, @skipped, @seconds, id) SET seen = FROM_UNIXTIME(@seconds)`,
  });
  await writeWithDuckdb('named.parquet', "SELECT 120 AS Seen, 2 AS ID, 'b' AS note");
  await load('named.parquet', { clauses: 'SET seen = FROM_UNIXTIME(@seen)' });
  expect(await rowsOf(sql, 'SELECT * FROM t ORDER BY id')).toEqual([
    [1, '1970-01-01 00:01:00', 'a, "b"'],
    [2, '1970-01-01 00:02:00', 'b'],
  ]);
});

test('a field that SET cannot convert fails the load, where a query would give NULL', async () => {
  await sql.query('CREATE TABLE t (day DATE)');
  await writeFile(imported('days.tsv'), '2024-01-01\n\\N\nsoon\n');
  await expect(load('days.tsv', { clauses: '(@day) SET day = DATE(@day) + INTERVAL 1 DAY' })).rejects.toMatchObject({
    errno: 1292,
    message: expect.stringContaining("column 'day' at line 3 of 'days.tsv'"),
  });
});

describe('a bad row fails the whole load, and is named', () => {
  // Past the first piece and segment of either format, and in the middle of a block.
  const BAD_ROW = 1_234_567;

  beforeAll(async () => {
    const rows = `SELECT 1 AS id, IF(range = ${BAD_ROW - 1}, 300, 7) AS small FROM range(1300000)`;
    for (const name of ['late.tsv', 'late.parquet']) await writeWithDuckdb(name, rows);
  });

  test.each(SOURCES)('deep in $extension (LOCAL: $local)', async ({ extension, local, unit }) => {
    await sql.query('CREATE TABLE t (id INT, small TINYINT)');
    await sql.query('INSERT INTO t VALUES (0, 0)');
    const before = await dataFiles(server);
    await expect(load(`late.${extension}`, { local })).rejects.toMatchObject({
      errno: 1264,
      message: expect.stringContaining(`column 'small' at ${unit} ${BAD_ROW} of 'late.${extension}'`),
    });
    expect(await rowsOf(sql, 'SELECT * FROM t')).toEqual([[0, 0]]);
    expect(await dataFiles(server)).toEqual(before);
  });

  test.each([
    ['x\tab\t2024-01-01', 1366, "column 'id'"],
    ['\tab\t2024-01-01', 1048, "column 'id'"],
    ['\\N\tab\t2024-01-01', 1048, "'id'"],
    ['1\tabcd\t2024-01-01', 1406, "column 'word'"],
    ['1\t\xff\t2024-01-01', 1366, "column 'word'"],
    ['1\tab\t2023-02-29', 1292, "column 'day'"],
    ['1\tab', 1261, 'fields'],
    ['1\tab\t2024-01-01\textra', 1262, 'fields'],
  ])('%j gives error %d', async (line, errno, subject) => {
    await sql.query('CREATE TABLE t (id INT NOT NULL, word VARCHAR(3), day DATE) ORDER BY (day)');
    // The header and the escaped line break each count as a line.
    const good = '1\tab\t2024-01-01\n'.repeat(10_000);
    await writeFile(imported('bad.tsv'), `header\n1\ta\\\nb\t2024-01-01\n${good}${line}\n${good}`, 'latin1');
    const error = await load('bad.tsv', { clauses: 'IGNORE 1 LINES' }).catch((reason) => reason);
    expect(error).toMatchObject({ errno, message: expect.stringMatching(/line 10004 of 'bad.tsv'/i) });
    expect(error).toMatchObject({ message: expect.stringContaining(subject) });
    expect(await rowsOf(sql, 'SELECT COUNT(*) FROM t')).toEqual([[0]]);
  });
});

test.each([
  { clause: 'ORDER BY (site, id)', skips: true },
  { clause: '', skips: false },
])('shuffled rows in a table with $clause let a scan skip blocks: $skips', async ({ clause, skips }) => {
  await sql.query(`CREATE TABLE t (id INT, site TEXT, twice INT) ${clause}`);
  await writeWithDuckdb(
    'shuffled.tsv',
    "SELECT range, 'site ' || range % 10, 2 * range FROM range(100000) ORDER BY hash(range)",
  );
  await load('shuffled.tsv');
  const query = "SELECT COUNT(*), SUM(twice = 2 * id), SUM(id % 10 = 3) FROM t WHERE site = 'site 3'";
  expect(await rowsOf(sql, query)).toEqual([[10_000, 10_000, 10_000]]);
  expect(String(await rowsOf(sql, `EXPLAIN ANALYZE ${query}`)).includes('skipped by zone maps')).toBe(skips);
});

test('a table larger than the memory loads and answers', async () => {
  const [rows, bodyBytes] = [180_000, 400];
  expect(rows * bodyBytes).toBeGreaterThan(MEMORY_BYTES);
  await sql.query('CREATE TABLE t (id INT, body TEXT)');
  const body = `rpad(lpad(range::TEXT, 6, '0'), ${bodyBytes}, '.')`;
  await writeWithDuckdb('large.parquet', `SELECT range AS id, ${body} AS body FROM range(${rows})`);
  await load('large.parquet');

  const everyByte = 'SELECT id % 2, SUM(LENGTH(body)), SUM(LEFT(body, 6) = id) FROM t GROUP BY 1 ORDER BY 1';
  const halves = [0, 1].map((key) => [key, (rows / 2) * bodyBytes, rows / 2]);
  expect(await rowsOf(sql, everyByte)).toEqual(halves);
  expect(await rowsOf(sql, "SELECT id FROM t WHERE body LIKE '%123456%'")).toEqual([[123_456]]);
  expect(await rowsOf(sql, 'SELECT id FROM t ORDER BY body DESC LIMIT 1')).toEqual([[rows - 1]]);
  expect(await rowsOf(sql, 'SELECT COUNT(DISTINCT body) FROM t')).toEqual([[rows]]);
});
