// JSON Lines, Arrow and Parquet files through SQL, and the NaN and infinities that only files can bring.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { tableFromJSON, tableToIPC } from 'apache-arrow';
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connectToDatabase, rowsOf } from './support/client.ts';
import { readWithBoth } from './support/parquet-oracle.ts';
import { startTestServer, type TestServer } from './support/server.ts';

let server: TestServer;
let sql: Connection;
let duckdb: DuckDBConnection;

const imported = (name: string): string => join(server.importDir, name);
const rows = (query: string) => rowsOf(sql, query);
const writeParquet = (name: string, query: string) =>
  duckdb.run(`COPY (${query}) TO '${imported(name)}' (ROW_GROUP_SIZE 2048)`);

beforeAll(async () => {
  server = await startTestServer({ threads: 1 });
  sql = await connectToDatabase(server);
  duckdb = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
});

afterAll(() => server.close());

describe('JSON Lines', () => {
  test('infers types that lose nothing, also from the last row', async () => {
    const first = '{"id":9007199254740993,"code":"12","price":1.250,"on":true,"day":"2024-02-29","any":1,"note":""}\n';
    await writeFile(
      imported('a.ndjson'),
      `${first.repeat(3000)}{"ID":1,"any":{"b":[1],"a":null},"late":"\\ud83d\\ude00"}`,
    );
    expect(
      (await rows("DESCRIBE 'a.ndjson'")).map(([name, type]) => `${name} ${String(type).replace(/\(.*/, '')}`),
    ).toEqual([
      'id bigint',
      'code longtext',
      'price decimal',
      'on tinyint',
      'day date',
      'any json',
      'note longtext',
      'late longtext',
    ]);
    expect(
      await rows(
        "SELECT DISTINCT CONCAT(id), code, price, `on`, day, CONCAT(`any`), note, late FROM 'a.ndjson' ORDER BY 1",
      ),
    ).toEqual([
      ['1', null, null, null, null, '{"a": null, "b": [1]}', null, '😀'],
      ['9007199254740993', '12', 1.25, 1, '2024-02-29', '1', '', null],
    ]);
  });

  test('reads a key as JSON in all files if it nests in one', async () => {
    await writeFile(imported('part1.jsonl'), '{"a":"1"}');
    await writeFile(imported('part2.jsonl'), '{"a":[1]}\n{"a":"2"}');
    expect(await rows("SELECT JSON_TYPE(a) FROM 'part*.jsonl' ORDER BY 1")).toEqual([
      ['ARRAY'],
      ['STRING'],
      ['STRING'],
    ]);
  });

  test.each(["decimal_separator = ','", "null_text = 'NA'"])('refuses %s, which it would ignore', async (option) => {
    await expect(rows(`SELECT * FROM file('a.ndjson', ${option})`)).rejects.toThrow('whose format is JSONL');
  });

  test('loads by name, and says where a value is bad', async () => {
    await sql.query('CREATE TABLE events (id INT, tags JSON, note TEXT)');
    await writeFile(imported('b.json'), '[{"Note":"a\\tb","tags":"x","id":"1","other":0},\n{"id":2,"tags":[1,2]}]');
    await sql.query("LOAD DATA INFILE 'b.json' INTO TABLE events");
    expect(await rows('SELECT id, CONCAT(tags), note FROM events ORDER BY id')).toEqual([
      [1, '"x"', 'a\tb'],
      [2, '[1, 2]', null],
    ]);
    await writeFile(imported('c.jsonl'), '{"id":1,"tags":null,"note":null}\n\n{"id":"one"}\n');
    await expect(sql.query("LOAD DATA INFILE 'c.jsonl' INTO TABLE events")).rejects.toThrow("line 3 of 'c.jsonl'");
  });
});

test('queries an Arrow file', async () => {
  const table = tableFromJSON([
    { city: 'Oslo', at: { x: 1 } },
    { city: 'Oslo', at: { x: 2 } },
    { city: 'Rome', at: { x: 4 } },
  ]);
  await writeFile(imported('a.feather'), tableToIPC(table, 'file'));
  expect(await rows("SELECT city, SUM(`at`->'$.x') FROM 'a.feather' GROUP BY city ORDER BY city")).toEqual([
    ['Oslo', 3],
    ['Rome', 4],
  ]);
});

describe('Parquet', () => {
  test('reads nested values and intervals as DuckDB does', async () => {
    const nested = `{name: 'é' || i, lists: [range(i % 3), NULL], map: MAP {i: {even: i % 2 = 0, big: 9007199254740993}}}`;
    await writeParquet(
      'nested.parquet',
      `SELECT IF(i % 5 = 0, NULL, ${nested}) AS a, to_months(i) + to_milliseconds(i * 999) AS b, (i / 7)::FLOAT AS c FROM (SELECT range::INT AS i FROM range(2100))`,
    );
    const read = await readWithBoth(sql, 'nested.parquet', duckdb, imported('nested.parquet'));
    expect(read.quern).toEqual(read.duckdb);
  });

  test('keeps instants that no TIMESTAMP holds', async () => {
    await writeParquet('old.parquet', "SELECT TIMESTAMPTZ '1901-02-03 04:05:06+00' AS born");
    await sql.query("CREATE TABLE old AS SELECT * FROM 'old.parquet'");
    expect(await rows('SELECT CONCAT(born) FROM old')).toEqual([['1901-02-03 04:05:06.000000']]);
  });

  test('skips the row groups that a condition rules out', async () => {
    await writeParquet('sorted.parquet', 'SELECT range AS n FROM range(8192)');
    const query = "SELECT COUNT(*), MIN(n) FROM 'sorted.parquet' WHERE n >= 6144";
    expect(await rows(query)).toEqual([[2048, 6144]]);
    expect((await rows(`EXPLAIN ANALYZE ${query}`)).join()).toMatch(/row groups skipped\D{1,3}3|3 row groups skipped/);
  });
});

describe.each(["'floats.parquet'", 'floats'])('NaN and infinities in %s', (source) => {
  const texts = async (query: string) => (await rows(query)).map((row) => row.join(' '));

  beforeAll(async () => {
    const special = "CASE i WHEN 100 THEN 'nan' WHEN 101 THEN '-nan' WHEN 9000 THEN 'inf' WHEN 17000 THEN '-inf' END";
    await writeParquet(
      'floats.parquet',
      `SELECT i, COALESCE((${special})::DOUBLE, i % 2) AS x, x::FLOAT AS f FROM range(20000) t(i)`,
    );
    await sql.query("CREATE TABLE IF NOT EXISTS floats AS SELECT * FROM 'floats.parquet'");
  });

  test.each(['x', 'f'])('compare, with NaN above every number: %s', async (column) => {
    const conditions = {
      '> 5': 3,
      '>= 1e300': 3,
      '< -5': 1,
      '<= 1': 19_997,
      'BETWEEN 0 AND 1': 19_996,
      'NOT IN (0, 1)': 4,
      '<> 0': 10_003,
    };
    for (const [condition, count] of Object.entries(conditions)) {
      expect(await rows(`SELECT COUNT(*) FROM ${source} WHERE ${column} ${condition}`), condition).toEqual([[count]]);
    }
  });

  test('sort, group and join', async () => {
    expect(await texts(`SELECT i FROM ${source} ORDER BY x DESC, i LIMIT 4`)).toEqual(['100', '101', '9000', '1']);
    expect(await texts(`SELECT x, COUNT(*) FROM ${source} GROUP BY x ORDER BY x`)).toEqual([
      '-Infinity 1',
      '0 9997',
      '1 9999',
      'Infinity 1',
      'NaN 2',
    ]);
    expect(await texts(`SELECT COUNT(*) FROM ${source} a JOIN ${source} b USING (x) WHERE a.i IN (100, 9000)`)).toEqual(
      ['3'],
    );
  });

  test('aggregate, and pass through arithmetic', async () => {
    const all = 'MIN(x), MAX(x), SUM(x), AVG(x), VARIANCE(x), COUNT(DISTINCT x)';
    expect(await texts(`SELECT ${all} FROM ${source}`)).toEqual(['-Infinity NaN NaN NaN NaN 5']);
    expect(await texts(`SELECT ${all} FROM ${source} WHERE i BETWEEN 200 AND 9999`)).toEqual([
      '0 Infinity Infinity Infinity NaN 3',
    ]);
    expect(
      await texts(`SELECT x * 2 + 1, ROUND(x, 2), POW(x, 3) FROM ${source} WHERE i IN (100, 17000) ORDER BY i`),
    ).toEqual(['NaN NaN NaN', '-Infinity -Infinity -Infinity']);
    expect(
      await texts(
        `SELECT SUM(x) OVER (ORDER BY i ROWS 1 PRECEDING) FROM ${source} WHERE i BETWEEN 101 AND 103 ORDER BY i`,
      ),
    ).toEqual(['NaN', 'NaN', '1']);
  });

  test('do not excuse an overflow of finite numbers', async () => {
    await expect(rows(`SELECT SUM(x * 1e308) FROM ${source} WHERE i < 100`)).rejects.toMatchObject({ errno: 1690 });
  });
});
