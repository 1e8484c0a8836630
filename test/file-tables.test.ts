// Files as tables, globs, compression, labels and S3, through a server whose workers are other processes.
import { createReadStream } from 'node:fs';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { gzipSync, zstdCompressSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import { buildApp } from 'fauxqs';
import type { Connection, ResultSetHeader } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { connectToDatabase, rowsOf } from './support/client.ts';
import { startTestServer, type TestServer } from './support/server.ts';

const SECRET = 'not-a-real-secret';

const s3 = buildApp({ logger: false });
/** The ranges that have been asked of S3, by path. */
const s3Reads: { readonly path: string; readonly range: string }[] = [];
let beforeS3Read: (() => Promise<unknown>) | undefined;
let server: TestServer;
let sql: Connection;
let duckdb: DuckDBInstance;

const imported = (name: string): string => join(server.importDir, name);
const rows = (query: string) => rowsOf(sql, query);
const run = async (statement: string, on = sql) => (await on.query<ResultSetHeader>(statement))[0];
const putObject = (path: string, payload?: Buffer | string) => s3.inject({ method: 'PUT', url: `/${path}`, payload });

async function save(files: Record<string, Buffer | string>): Promise<void> {
  for (const [name, contents] of Object.entries(files)) {
    await mkdir(dirname(imported(name)), { recursive: true });
    await writeFile(imported(name), contents);
  }
}

async function saveParquet(name: string, query: string, options = ''): Promise<void> {
  await mkdir(dirname(imported(name)), { recursive: true });
  await (await duckdb.connect()).run(`COPY (${query}) TO '${imported(name)}' (FORMAT parquet ${options})`);
}

const typesOf = async (table: string) => (await rows(`DESCRIBE ${table}`)).map(([name, type]) => `${name} ${type}`);

beforeAll(async () => {
  s3.addHook('onRequest', async ({ url, headers: { range } }) => {
    if (range === undefined) return;
    s3Reads.push({ path: url.split('?')[0], range });
    await beforeS3Read?.();
  });
  vi.stubEnv('AWS_ENDPOINT_URL_S3', await s3.listen({ host: '127.0.0.1', port: 0 }));
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'dummy');
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', SECRET);
  vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');
  const flags = ['--allow-s3=s3://lake/open', '--allow-s3=s3://absent'];
  [server, duckdb] = await Promise.all([startTestServer({ workers: 2, threads: 1, flags }), DuckDBInstance.create()]);
  sql = await connectToDatabase(server);
  await putObject('lake');
  await save({ 'people.csv': 'id,name\n1,Ada\n2,Grace\n' });
  const sorted = "SELECT range AS id, range / 2 AS half, 'w' || lpad(range::TEXT, 6, '0') AS word FROM range(100000)";
  await saveParquet('sorted.parquet', sorted, ', ROW_GROUP_SIZE 10240');
});

afterAll(async () => {
  duckdb.closeSync();
  await server.close();
  await s3.close();
  vi.unstubAllEnvs();
});

describe('a file as a table', () => {
  test("EXPLAIN leaves out the readers' settings", async () => {
    expect(String(await rows("EXPLAIN SELECT name FROM 'people.csv' WHERE id = 2"))).toContain('INTEGER_FIELD(id) = 2');
  });

  test('it can be joined, described, copied and made a view', async () => {
    const joined = "SELECT name, s.word FROM 'people.csv' JOIN 'sorted.parquet' AS s ON s.id = people.id ORDER BY 1";
    expect((await rows(joined)).flat()).toEqual(['Ada', 'w000001', 'Grace', 'w000002']);
    expect((await typesOf("'sorted.parquet'")).slice(0, 2)).toEqual(['id bigint', 'half double']);
    await run("CREATE TABLE copied AS SELECT * FROM 'people.csv'");
    await run("INSERT INTO copied SELECT * FROM file('people.csv', format = csv, header = TRUE) WHERE id = 2");
    await run("CREATE VIEW viewed AS SELECT name FROM 'people.csv' WHERE id = 2");
    expect(await rows('SELECT COUNT(*) FROM copied JOIN viewed USING (name)')).toEqual([[2]]);
  });

  test("a client's file is asked for once, by a statement that returns no rows and is no view", async () => {
    const client = await connectToDatabase(server);
    const infileStreamFactory = vi.fn((path: string) => createReadStream(imported(path)));
    const send = (statement: string) => client.query({ sql: statement, infileStreamFactory });
    const query = "SELECT COUNT(*) AS n FROM LOCAL 'people.csv' a, file(LOCAL 'people.csv', all_text = TRUE) b";
    await send(`CREATE TABLE sent AS ${query}`);
    await expect(send(`CREATE VIEW asking AS ${query}`)).rejects.toMatchObject({ errno: 1235 });
    expect(infileStreamFactory).toHaveBeenCalledOnce();
    await expect(send(query)).rejects.toMatchObject({ errno: 1235 });
    await expect(send(`INSERT INTO sent ${query}, LOCAL 'sorted.parquet'`)).rejects.toMatchObject({ errno: 1235 });
    expect(await rowsOf(client, 'SELECT n FROM sent')).toEqual([[4]]);
  });

  test.each([
    ['id BETWEEN 20479 AND 20480', 2],
    ['half < 0.25', 1],
    ["word = 'w050000'", 1],
    ['id < 0', 0],
  ])('%s skips row groups and loses no row', async (condition, count) => {
    const query = `SELECT COUNT(*) FROM 'sorted.parquet' WHERE ${condition}`;
    expect(await rows(query)).toEqual([[count]]);
    expect(String(await rows(`EXPLAIN ANALYZE ${query}`))).toMatch(/row groups skipped/);
  });

  test.each([
    ["file('people.csv', heder = TRUE)", 1210, 'header'],
    ["file('people.csv', header = TRUE, header = FALSE)", 1210, 'twice'],
    ["file('people.csv', format = xml)", 1235, 'xml'],
    ["file('sorted.parquet', delimiter = ';')", 1235, 'delimiter'],
    ["LOCAL 'people.csv.bz2'", 1235, '.bz2'],
    ["'nothing/*.csv'", 1017, 'No file'],
  ])('%s is refused', async (table, errno, subject) => {
    const message = expect.stringContaining(subject);
    await expect(rows(`SELECT * FROM ${table}`)).rejects.toMatchObject({ errno, message });
  });
});

describe('globs', () => {
  test('columns are matched by name, and their types widen', async () => {
    await save({ 'mixed/a.csv': 'id,code\n1,5\n', 'mixed/b.csv': 'CODE,id,more\n007,2.5,x\n', 'mixed/c.csv': '' });
    await saveParquet('mixed/deep/d.parquet', 'SELECT 3::INT AS id');
    await saveParquet('mixed/deep/e.parquet', 'SELECT 4000000000::BIGINT AS id');
    await save({ 'mixed/_SUCCESS': 'done', 'mixed/.hidden/f.csv': 'id\n9\n' });
    expect(await rows("SELECT * FROM 'mixed/**' ORDER BY id")).toEqual([
      [1, '5', null],
      [2.5, '007', 'x'],
      [3, null, null],
      [4_000_000_000, null, null],
    ]);
    expect(await rows("SELECT SUM(id) FROM 'mixed/[!b-c].cs?'")).toEqual([[1]]);
    await run('CREATE TABLE mixed (id DOUBLE, code TEXT DEFAULT (CONCAT(id, 0)), more TEXT)');
    await run("LOAD DATA INFILE 'mixed/**' INTO TABLE mixed");
    expect((await rows('SELECT code FROM mixed ORDER BY id')).flat()).toEqual(['5', '007', '30', '40000000000']);
  });

  test('the first rows of files without headers are not taken for names', async () => {
    await save({ 'bare/0.csv': 'Ada,Rome\nAlan,Oslo\n', 'bare/1.csv': 'Grace,Bern\nKen,Graz\n' });
    await expect(rows("SELECT * FROM 'bare/*.csv'")).rejects.toThrow('header = FALSE');
    expect(await rows("SELECT COUNT(column2) FROM file('bare/*.csv', header = FALSE)")).toEqual([[4]]);
  });

  test('folders are typed columns, which leave files unread and fill a load', async () => {
    await save({
      'events/day=2024-01-01/shard=1/city=S%C3%A3o%20Paulo/a.tsv': '1\n2\n',
      'events/day=2024-02-29/shard=2/city=__HIVE_DEFAULT_PARTITION__/a.tsv': '3\n',
    });
    const table = "'events/**/*.tsv'";
    expect((await typesOf(table)).slice(1, 3)).toEqual(['day date', 'shard bigint']);
    const query = `SELECT day, shard, city FROM ${table} WHERE MONTH(day) = 2`;
    expect(await rows(query)).toEqual([['2024-02-29', 2, null]]);
    expect(String(await rows(`EXPLAIN ${query}`))).toContain('1 file,');
    expect(await rows(`SELECT COUNT(*) FROM ${table} WHERE shard = 3`)).toEqual([[0]]);
    await run('CREATE TABLE events (day DATE, n INT, city TEXT, twice INT)');
    await run(`LOAD DATA INFILE ${table} INTO TABLE events (n) SET twice = 2 * @shard`);
    expect(await rows('SELECT * FROM events WHERE n > 1 ORDER BY n')).toEqual([
      ['2024-01-01', 2, 'São Paulo', 2],
      ['2024-02-29', 3, null, 4],
    ]);
  });

  test('a bad value is traced to its own file, also among files of several formats', async () => {
    await save({ 'faulty/a.csv': 'n\n1\n', 'faulty/b.csv': 'n\n2\n300\n' });
    await saveParquet('faulty/c.parquet', 'SELECT 3 AS n');
    await run('CREATE TABLE faulty (n TINYINT)');
    for (const pattern of ['*.csv', '*']) {
      await expect(run(`LOAD DATA INFILE 'faulty/${pattern}' INTO TABLE faulty`)).rejects.toThrow(
        "line 3 of 'faulty/b.csv'",
      );
    }
  });

  test('REPLACE keeps the last of a key in the order of the files, and IGNORE the first', async () => {
    await save({ 'keyed/1.tsv': '1\ta\n1\tb\n', 'keyed/2.tsv': '2\tc\n', 'keyed/3.tsv': '1\td\n2\te\n' });
    await run('CREATE TABLE keyed (id INT PRIMARY KEY, word TEXT)');
    await expect(run("LOAD DATA INFILE 'keyed/*' INTO TABLE keyed")).rejects.toMatchObject({ errno: 1062 });
    const ignoring = await run("LOAD DATA INFILE 'keyed/*' IGNORE INTO TABLE keyed");
    expect(ignoring).toMatchObject({ affectedRows: 2, info: expect.stringContaining('Deleted: 0  Skipped: 3') });
    expect((await rows('SELECT word FROM keyed ORDER BY id')).flat()).toEqual(['a', 'c']);
    const replacing = await run("LOAD DATA INFILE 'keyed/*' REPLACE INTO TABLE keyed");
    expect(replacing).toMatchObject({ affectedRows: 10, info: expect.stringContaining('Deleted: 5  Skipped: 0') });
    expect((await rows('SELECT word FROM keyed ORDER BY id')).flat()).toEqual(['d', 'e']);
  });
});

describe.each([
  { extension: 'gz', compress: gzipSync },
  { extension: 'zst', compress: zstdCompressSync },
])('.$extension files', ({ extension, compress }) => {
  const whole = Buffer.concat([compress('n\n1\n2'), compress('0\n3\n')]);

  test('every member is read, and no copy is left behind', async () => {
    await save({ [`packed.csv.${extension}`]: whole });
    expect(await rows(`SELECT SUM(n) FROM 'packed.csv.${extension}'`)).toEqual([[24]]);
    await expect.poll(() => readdir(join(server.dataDir, 'uploads'))).toEqual([]);
  });

  test.each([
    ['cut short', whole.subarray(0, -2)],
    ['followed by something else', Buffer.concat([whole, Buffer.alloc(8), whole])],
    ['not compressed', Buffer.from('n\n1\n2\n3\n4\n5\n')],
  ])('one that is %s is an error', async (_, contents) => {
    await save({ [`broken.csv.${extension}`]: contents });
    const message = expect.stringContaining(`'broken.csv.${extension}'`);
    await expect(rows(`SELECT * FROM 'broken.csv.${extension}'`)).rejects.toMatchObject({ errno: 1033, message });
  });
});

describe('loads', () => {
  test('a misnamed column is an error, which a list or SET settles', async () => {
    await run('CREATE TABLE renamed (id INT, title TEXT)');
    const load = "LOAD DATA INFILE 'people.csv' INTO TABLE renamed";
    await expect(run(load)).rejects.toThrow(/lacks 'title'.*has 'name'/);
    await expect(run(`${load} (title, id)`)).rejects.toThrow("Unknown column 'title'");
    await expect(run(`${load} SET title = @misspelt`)).rejects.toMatchObject({ errno: 1054 });
    for (const clause of ['(id, title)', 'SET title = @name', '(id)']) await run(`${load} ${clause}`);
    expect((await rows('SELECT title FROM renamed WHERE id = 1 ORDER BY 1')).flat()).toEqual([null, 'Ada', 'Ada']);
  });

  test('the other rows of a file settle what an ambiguous date means', async () => {
    await save({ 'days/a.csv': 'day\n03/04/2024\n', 'days/b.csv': 'day\n25/04/2024\n' });
    await run('CREATE TABLE days (day DATE)');
    await expect(run("LOAD DATA INFILE 'days/a.csv' INTO TABLE days")).rejects.toThrow('date_order');
    await run("LOAD DATA INFILE 'days/a.csv' INTO TABLE days WITH (date_order = 'mdy')");
    await run("LOAD DATA INFILE 'days/*.csv' INTO TABLE days");
    expect((await rows('SELECT * FROM days ORDER BY 1')).flat()).toEqual(['2024-03-04', '2024-04-03', '2024-04-25']);
  });

  test('a label commits once, even in a race, and a load that fails or is rolled back leaves it free', async () => {
    await run('CREATE TABLE labelled (id INT, name TEXT)');
    const load = (clause = '') => `LOAD DATA INFILE 'people.csv' INTO TABLE labelled ${clause} WITH (label = 'june')`;
    await expect(run(load('SET id = @name'))).rejects.toThrow('Ada');
    for (const statement of ['BEGIN', load(), 'ROLLBACK']) await run(statement);
    const racers = await Promise.all([1, 2, 3].map(() => connectToDatabase(server)));
    const results = await Promise.all(racers.map((racer) => run(load(), racer)));
    expect(results.map(({ affectedRows }) => affectedRows).sort()).toEqual([0, 0, 2]);
    expect(await run(load())).toMatchObject({ affectedRows: 0, info: expect.stringContaining("label 'june'") });
    expect(await rows('SELECT COUNT(*) FROM labelled')).toEqual([[2]]);
  });
});

describe('S3', () => {
  test('a query reads only the ranges that it needs', async () => {
    await saveParquet('wide.parquet', 'SELECT range AS id, md5(range::TEXT) AS a FROM range(200000)');
    const contents = await readFile(imported('wide.parquet'));
    await putObject('lake/open/wide.parquet', contents);
    expect(await rows("SELECT MAX(id) FROM 's3://lake/open/wide.parquet' WHERE id > 199990")).toEqual([[199_999]]);
    const ranges = s3Reads.filter(({ path }) => path.endsWith('wide.parquet')).map(({ range }) => range.split(/[=-]/));
    const bytes = ranges.reduce((sum, [, first, last]) => sum + Number(last) - Number(first) + 1, 0);
    expect(bytes).toBeGreaterThan(0);
    expect(bytes).toBeLessThan(contents.length / 3);
  });

  test('a glob follows the pages of a listing, and its files may be compressed', async () => {
    for (let index = 0; index < 1001; index++) await putObject(`lake/open/many/a${index}.txt`, 'x');
    await putObject('lake/open/many/part=1/a b.csv', 'n\n1\n');
    await putObject('lake/open/many/part=2/c.csv.gz', gzipSync('n\n2\n'));
    await run('CREATE TABLE parts (n INT, part INT)');
    await run("LOAD DATA INFILE 's3://lake/open/many/**/*.csv*' INTO TABLE parts");
    expect((await rows('SELECT * FROM parts ORDER BY n')).flat()).toEqual([1, 1, 2, 2]);
  });

  test('bad rows of an object are kept with their lines', async () => {
    await putObject('lake/open/rough.csv', 'n,word\n1,a\nten,b\n3\n4,d\n');
    await run('CREATE TABLE rough (n INT, word TEXT)');
    await run("LOAD DATA INFILE 's3://lake/open/rough.csv' INTO TABLE rough WITH (max_errors = 2)");
    expect(await rows('SELECT n FROM rough ORDER BY n')).toEqual([[1], [4]]);
    expect(await rows('SELECT file, line, CAST(raw_row AS CHAR) FROM rough_rejects ORDER BY line')).toEqual([
      ['s3://lake/open/rough.csv', 3, 'ten,b'],
      ['s3://lake/open/rough.csv', 4, '3'],
    ]);
  });

  test.each(['arrow', 'arrows'])('.%s is loaded from an object, and its bad rows kept', async (extension) => {
    const path = `'s3://lake/open/numbers.${extension}'`;
    await run(`SELECT number AS n FROM numbers(130) ORDER BY n INTO OUTFILE ${path}`);
    await run(`CREATE TABLE ${extension} (n TINYINT)`);
    await run(`LOAD DATA INFILE ${path} INTO TABLE ${extension} WITH (max_errors = 2)`);
    expect(await rows(`SELECT COUNT(*), MAX(n) FROM ${extension}`)).toEqual([[128, 127]]);
    expect(await rows(`SELECT line FROM ${extension}_rejects ORDER BY line`)).toEqual([[129], [130]]);
  });

  test('an object that is replaced during a statement fails it', async () => {
    await putObject('lake/open/changing.csv', 'n\n1\n');
    beforeS3Read = () => putObject('lake/open/changing.csv', 'n\n2\n');
    await expect(rows("SELECT * FROM 's3://lake/open/changing.csv'")).rejects.toThrow('changed while');
    beforeS3Read = undefined;
  });

  test.each([
    ['s3://lake/open-not/a.csv', 1290],
    ['s3://lake/open*/a.csv', 1290],
    ['s3://lake/**', 1290],
    ['s3://other/open/a.csv', 1290],
    ['s3://lake/open/../open-not/a.csv', 1210],
    ['s3://lake/open/missing.csv', 1017],
    ['s3://absent/*.csv', 1017],
  ])('%s is refused with code %d', async (path, errno) => {
    await putObject('lake/open-not/a.csv', 'n\n1\n');
    await expect(rows(`SELECT * FROM '${path}'`)).rejects.toMatchObject({ errno });
    expect(server.process.output).not.toContain(SECRET);
  });
});

test('AS OF reads a table as it was, at a time in the zone of the session', async () => {
  await run("SET time_zone = '+05:00'");
  await run('CREATE TABLE past AS SELECT 1 AS n');
  await run('SET @before = NOW(6)');
  await run('UPDATE past SET n = 2');
  expect(await rows('SELECT old.n, past.n FROM past AS OF TIMESTAMP @before old, past')).toEqual([[1, 2]]);
  await expect(rows('SELECT * FROM past AS OF TIMESTAMP NULL')).rejects.toMatchObject({ errno: 1210 });
  await expect(rows("SELECT * FROM past AS OF TIMESTAMP 'soon'")).rejects.toMatchObject({ errno: 1292 });
});
