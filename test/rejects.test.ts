// The error allowance of LOAD DATA, through a server whose workers are other processes.
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import { DateDay, Int32, makeData, makeVector, Table, tableToIPC, vectorFromArray } from 'apache-arrow';
import type { ResultSetHeader } from 'mysql2/promise';
import { afterAll, expect, test } from 'vitest';
import { connectToDatabase, rowsOf } from './support/client.ts';
import { startTestServer } from './support/server.ts';

const server = await startTestServer({ workers: 2 });
const sql = await connectToDatabase(server);
afterAll(() => server.close());

const rows = (query: string) => rowsOf(sql, query);
const run = async (statement: string, on = sql) => (await on.query<ResultSetHeader>(statement))[0];
const column = async (query: string) => (await rows(query)).flat();
const load = (path: string, table: string, options: string, on = sql) =>
  run(`LOAD DATA INFILE '${path}' INTO TABLE ${table} WITH (${options})`, on);

const rejectsOf = (table: string) =>
  rows(
    `SELECT line, column_name, error_code, CONVERT(raw_row USING utf8mb4) FROM ${table}_rejects ORDER BY file, line`,
  );

async function save(files: Record<string, Buffer | string>): Promise<void> {
  for (const [name, contents] of Object.entries(files)) {
    await mkdir(dirname(join(server.importDir, name)), { recursive: true });
    await writeFile(join(server.importDir, name), contents);
  }
}

test('keeps each kind of bad row with its reason, and fails at one more than is allowed', async () => {
  const lines = ['id,name,size', '1,a,1', '2,b', '3,"c\r\n""c""",x', '', ',,', '4,d,300', ',e,1', '6,f,7', '7,g,1,1'];
  await save({
    'kinds.csv': Buffer.from([...lines, '8,"h,1', '9,"i",2', '10,\xe9,1', '11,"j,1'].join('\r\n'), 'latin1'),
  });
  await run('CREATE TABLE kinds (id INT NOT NULL, name TEXT, size TINYINT CHECK (size <> 7))');
  await expect(load('kinds.csv', 'kinds', 'max_errors = 8')).rejects.toThrow(
    /Nothing was loaded.*max_errors = 8.*Too few fields.* at line 3 of 'kinds.csv'/,
  );
  expect(await column("SHOW TABLES LIKE 'kinds%'")).toEqual(['kinds']);
  expect(await load('kinds.csv', 'kinds', 'max_errors = 9')).toMatchObject({
    affectedRows: 2,
    warningStatus: 9,
    info: 'Records: 11  Deleted: 0  Skipped: 9  Warnings: 9  Rejected: 9, kept in test.kinds_rejects',
  });
  expect((await rows('SHOW WARNINGS'))[1]).toEqual([
    'Warning',
    1366,
    "Incorrect integer value: 'x' for column 'size' at line 4 of 'kinds.csv'",
  ]);
  expect(await column('SELECT id FROM kinds ORDER BY 1')).toEqual([1, 9]);
  const kept = await rows('SELECT line, column_name, error_code, raw_row FROM kinds_rejects ORDER BY line');
  expect(kept.map((row) => row.with(3, Buffer.isBuffer(row[3]) && row[3].toString('latin1')))).toEqual([
    [3, null, 1261, '2,b'],
    [4, 'size', 1366, '3,"c\r\n""c""",x'],
    [8, 'size', 1264, '4,d,300'],
    [9, 'id', 1048, ',e,1'],
    [10, 'size', 3819, '6,f,7'],
    [11, null, 1262, '7,g,1,1'],
    [12, null, 1024, '8,"h,1'],
    [14, 'name', 1366, '10,\xe9,1'],
    [15, null, 1024, '11,"j,1'],
  ]);
});

test('rejected lines can be mended and loaded again', async () => {
  await save({ 'mend.txt': '1\ta\\tb\n2x\tc\\td\n' });
  await run('CREATE TABLE mend (id INT, name TEXT)');
  await load('mend.txt', 'mend', "max_errors = 1, rejects = 'test.bad rows'");
  await run("SELECT REPLACE(raw_row, 'x', '') FROM `bad rows` INTO OUTFILE 'mended.txt' FIELDS ESCAPED BY ''");
  await run("LOAD DATA INFILE 'mended.txt' INTO TABLE mend");
  expect(await column('SELECT name FROM mend ORDER BY id')).toEqual(['a\tb', 'c\td']);
});

test('counts over files of all formats and layouts, and numbers the good rows in order', async () => {
  const days = makeVector(makeData({ type: new DateDay(), data: Int32Array.of(0, 9_000_000, 0) }));
  await save({
    'mixed/a.csv.gz': gzipSync('n,day\n1,\nx,\n2,\n'),
    'mixed/b.jsonl': '{"n":3}\n\n{"n":"y"}\r\n{"n":\n{"n":4}\n',
    'mixed/c.json': '[{"n":5},\n {"n":[1]} ,\n{"n":6}]',
    'mixed/d.arrow': Buffer.from(tableToIPC(new Table({ n: vectorFromArray([7, 0, 999], new Int32()), day: days }))),
  });
  const values =
    "(8, DATE '2024-01-01', 'a'), (0, DATE 'infinity', 'a'), (999, DATE '2024-01-02', 'a'), (9, NULL, 'a')";
  const duckdb = await (await DuckDBInstance.create()).connect();
  await duckdb.run(`COPY (FROM (VALUES ${values}) t(n, day, note)) TO '${join(server.importDir, 'mixed/e.parquet')}'`);
  await run(`CREATE TABLE mixed (id INT AUTO_INCREMENT PRIMARY KEY, n TINYINT, day DATE, note TEXT,
    tag CHAR(36) DEFAULT (UUID()) CHECK (tag <> ''))`);
  await expect(load('mixed/*', 'mixed', 'max_errors = 7')).rejects.toThrow('max_errors = 7');
  await load('mixed/*', 'mixed', 'max_errors = 8');
  expect(await column('SELECT n FROM mixed ORDER BY id')).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9]);
  expect(await rejectsOf('mixed')).toEqual([
    [3, 'n', 1366, 'x,'],
    [3, 'n', 1366, '{"n":"y"}'],
    [4, null, 3140, '{"n":'],
    [2, 'n', 1366, '{"n":[1]}'],
    [2, 'day', 1292, '{"n":0,"day":null}'],
    [3, 'n', 1264, '{"n":999,"day":"1970-01-01"}'],
    [2, 'day', 1292, '{"n":0,"day":null,"note":"a"}'],
    [3, 'n', 1264, '{"n":999,"day":"2024-01-02","note":"a"}'],
  ]);
});

test('a failed SET is a bad row, and neither a duplicate nor a missing id is', async () => {
  await save({ 'keyed.csv': 'id,n\n1,1\n2,0\n1,2\n,5\n' });
  await run('CREATE TABLE keyed (id INT AUTO_INCREMENT PRIMARY KEY, n INT CHECK (n > 0))');
  const loadAs = (handling: string) =>
    run(
      `LOAD DATA INFILE 'keyed.csv' ${handling} INTO TABLE keyed SET n = 10 DIV @n + 0 * RAND() WITH (max_errors = 1)`,
    );
  await expect(loadAs('')).rejects.toThrow('Duplicate entry');
  expect((await loadAs('IGNORE')).info).toMatch(/^Records: 4 {2}Deleted: 0 {2}Skipped: 2 {2}Warnings: 1/);
  expect(await column('SELECT n FROM keyed ORDER BY id')).toEqual([10, 2]);
  await loadAs('REPLACE');
  expect(await column('SELECT n FROM keyed ORDER BY id')).toEqual([5, 2, 2]);
  expect(await column('SELECT line FROM keyed_rejects')).toEqual([3, 3]);
});

test('a few bad rows leave a spelling settled, and an ambiguous one is no bad row', async () => {
  const good = Array.from({ length: 6 }, (_, index) => `2${index}/04/2024;1,5\n`).join('');
  await save({
    'days.csv': `day;price\n03/04/2024;1.234\nsoon;1\n1\n04/25/2024;1\n99/99/2024;1\n01/01/2024;2.5\n${good}`,
    'vague.csv': 'day;price\nsoon;1\n03/04/2024;1\n',
  });
  await run('CREATE TABLE days (day DATE, price DECIMAL(9, 2))');
  await expect(load('vague.csv', 'days', 'max_errors = 9')).rejects.toThrow(/^Ambiguous date.*date_order.*line 3/);
  await load('days.csv', 'days', 'max_errors = 5');
  expect(await rows('SELECT * FROM days ORDER BY day LIMIT 1')).toEqual([['2024-04-03', 1234]]);
  expect(await column('SELECT line FROM days_rejects ORDER BY 1')).toEqual([3, 4, 5, 6, 7]);
});

test('rejects are committed with their load, once', async () => {
  await save({ 'once.csv': 'n\n1\nx\n' });
  await run('CREATE TABLE once (n INT)');
  const other = await connectToDatabase(server);
  await run('BEGIN');
  await load('once.csv', 'once', 'max_errors = 1');
  await load('once.csv', 'once', 'max_errors = 1');
  expect(await column('SELECT line FROM once_rejects')).toEqual([3, 3]);
  expect(await rowsOf(other, 'SELECT * FROM once_rejects')).toEqual([]);
  await run('ROLLBACK');
  await run('DROP TABLE once_rejects');
  const outcomes = await Promise.all(
    [sql, other].map((on) => load('once.csv', 'once', "max_errors = 1, label = 'a'", on)),
  );
  expect(outcomes.map(({ warningStatus }) => warningStatus).sort()).toEqual([0, 1]);
  expect(await rows('SELECT label, file, loaded_at > NOW() - INTERVAL 1 HOUR FROM once_rejects')).toEqual([
    ['a', 'once.csv', 1],
  ]);
  await run('CREATE TEMPORARY TABLE own (n INT)');
  await load('once.csv', 'own', 'max_errors = 1');
  expect(await rejectsOf('own')).toEqual([[3, 'n', 1366, 'x']]);
  await expect(rowsOf(other, 'SELECT * FROM own_rejects')).rejects.toThrow("doesn't exist");
  await other.end();
});

test('thousands of bad rows each keep their own line', async () => {
  const lineOf = (n: number): string => [`${n},x${n}`, `${n}`, `${n},"open`][n % 30] ?? `${n},${n}`;
  await save({ 'many.csv': `a,b\n${Array.from({ length: 30_000 }, (_, n) => `${lineOf(n + 3)}\n`).join('')}` });
  await run('CREATE TABLE many (id INT AUTO_INCREMENT PRIMARY KEY, a INT, b INT)');
  expect(await load('many.csv', 'many', 'max_errors = 3000')).toMatchObject({
    affectedRows: 27_000,
    warningStatus: 3000,
  });
  expect((await rows('SHOW WARNINGS')).at(-1)?.[2]).toContain('Further rejected rows: 2936');
  expect(await column("SELECT SUM(SUBSTRING_INDEX(raw_row, ',', 1) = line + 1) FROM many_rejects")).toEqual([3000]);
  expect(await column('SELECT SUM(a = b AND id = a - 2 - 3 * (a DIV 30)) FROM many')).toEqual([27_000]);
});

test('inference passes over malformed lines, and a query never does', async () => {
  await save({ 'ragged.csv': 'id,name\n1,a\n2\n3\n4,d\n' });
  await run("CREATE TABLE ragged AS SELECT * FROM file('ragged.csv', max_errors = 2) LIMIT 0");
  await expect(rows("SELECT * FROM file('ragged.csv', max_errors = 2)")).rejects.toThrow('Too few fields at line 3');
  await expect(rows("DESCRIBE file('ragged.csv', max_errors = 1)")).rejects.toThrow(/max_errors = 1.*line 4/);
  await expect(rows("DESCRIBE 'ragged.csv'")).rejects.toThrow('Too few fields at line 3');
});

test.each([
  ['max_errors = 1000001', 'at most 1000000'],
  ["rejects = 'r'", "needs the option 'max_errors'"],
  ["max_errors = 1, rejects = 'plain'", 'is the one being loaded'],
  ["max_errors = 1, rejects = 'unlike'", "has no column 'loaded_at'"],
])('refuses %s', async (options, message) => {
  for (const table of ['plain', 'unlike']) await run(`CREATE TABLE IF NOT EXISTS ${table} (n INT)`);
  await expect(load('absent.csv', 'plain', options)).rejects.toThrow(message);
});
