import { mkdir, readdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { tableFromIPC } from 'apache-arrow';
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { Choices } from './random/choices.ts';
import { EDGE_ROWS, EVERY_TYPE } from './support/exported-rows.ts';
import { startTestServer, type TestServer } from './support/server.ts';

/** Several pages and row groups, with runs, few values, distinct values and NULLs. */
const MANY_ROWS = `SELECT number AS id, number DIV 1000 AS run, number * 7919 % 300 AS few, number / 8e0 AS eighth,
  IF(number % 5 = 0, NULL, CONCAT('word ', number % 1000)) AS word, CONCAT('row "', number) AS label,
  IF(number < 20000, NULL, number % 3) AS late FROM numbers(150000)`;

let server: TestServer;
let connection: Connection;
let duckdb: DuckDBConnection;

const pathOf = (name: string): string => join(server.importDir, name);
const rowsOf = async (sql: string): Promise<unknown> => (await connection.query(sql))[0];
const duckRowsOf = async (sql: string): Promise<unknown[][]> => (await duckdb.runAndReadAll(sql)).getRowsJson();
const drafts = async (): Promise<string[]> => (await readdir(server.importDir)).filter((name) => name.startsWith('.'));

async function textOf(query: string, name: string, clauses = ''): Promise<string> {
  await connection.query(`${query} INTO OUTFILE '${name}' ${clauses}`);
  return readFile(pathOf(name), 'utf8');
}

beforeAll(async () => {
  server = await startTestServer({ workers: 2 });
  connection = await server.connect({
    rowsAsArray: true,
    typeCast: (field) => field.buffer()?.toString('latin1') ?? null,
  });
  duckdb = await (
    await DuckDBInstance.create(':memory:', { threads: '1', autoinstall_known_extensions: 'false' })
  ).connect();
  for (const sql of [
    'CREATE DATABASE d',
    'USE d',
    `CREATE TABLE edges ${EVERY_TYPE}`,
    `INSERT INTO edges ${EDGE_ROWS}`,
    `CREATE TABLE harder ${EVERY_TYPE}`,
    'INSERT INTO harder SELECT * FROM edges',
    `INSERT INTO harder (id, single, span, raw, document) VALUES (6, 1.2345678, '-838:59:59', x'ff00fe', '"text"')`,
    `CREATE TABLE many AS ${MANY_ROWS}`,
  ]) {
    await connection.query(sql);
  }
});

afterAll(async () => {
  duckdb.closeSync();
  await server.close();
});

describe('a round trip', () => {
  const extensions = ['txt', 'tsv', 'csv', 'csv.gz', 'jsonl', 'jsonl.zst', 'parquet', 'arrow', 'arrows'];

  test.each(extensions)('keeps every type in .%s', async (extension) => {
    const copy = `\`copy ${extension.replace('.', ' ')}\``;
    await connection.query(`SELECT * FROM harder INTO OUTFILE 'harder.${extension}'`);
    await connection.query(`CREATE TABLE ${copy} ${EVERY_TYPE}`);
    await connection.query(`LOAD DATA INFILE 'harder.${extension}' INTO TABLE ${copy}`);
    const contentsOf = (table: string) => rowsOf(`SELECT *, single * 1e0 FROM ${table} ORDER BY id`);
    expect(await contentsOf(copy)).toEqual(await contentsOf('harder'));
  });

  test.each(['csv', 'tsv', 'txt'])('keeps text that looks like layout in .%s', async (extension) => {
    const samples = [
      `('a', 'b'), ('x', 'y')`,
      `('"a""b"', '"c"')`,
      String.raw`('\\\\', '\\t'), ('\\N', NULL)`,
      `('', ' 12'), ('NULL', ' x')`,
      `('\ufeffa', 'b\\r')`,
    ];
    for (const [index, rows] of samples.entries()) {
      const path = `'layout ${index}.${extension}'`;
      for (const table of ['saved', 'loaded'])
        await connection.query(`CREATE OR REPLACE TABLE ${table} (a TEXT, b TEXT)`);
      await connection.query(`INSERT INTO saved VALUES ${rows}`);
      await connection.query(`SELECT * FROM saved INTO OUTFILE ${path}`);
      await connection.query(`LOAD DATA INFILE ${path} INTO TABLE loaded`);
      const expected = await rowsOf('SELECT * FROM saved ORDER BY a');
      expect(await rowsOf('SELECT * FROM loaded ORDER BY a')).toEqual(expected);
      if (extension !== 'txt') expect(await rowsOf(`SELECT * FROM ${path} ORDER BY a`)).toEqual(expected);
    }
  });

  test.each(['csv.gz', 'tsv', 'parquet', 'arrow'])('keeps a result of no rows in .%s', async (extension) => {
    await connection.query(`SELECT id, words FROM edges WHERE id < 0 INTO OUTFILE 'empty.${extension}'`);
    expect(await rowsOf(`SELECT COUNT(*), COUNT(words) FROM 'empty.${extension}'`)).toEqual([['0', '0']]);
  });
});

describe('other readers', () => {
  test('DuckDB reads the same values from Parquet, CSV and JSON Lines', async () => {
    await connection.query("SELECT * FROM edges ORDER BY id INTO OUTFILE 'edges.parquet'");
    await duckdb.run(`CREATE TABLE edges AS FROM '${pathOf('edges.parquet')}'`);
    // DuckDB has escapes of its own for binary text, and takes JSON's fractions through a double.
    for (const [extension, options, unlike] of [
      ['csv', '(HEADER, ALLOW_QUOTED_NULLS false)', 'raw'],
      ['jsonl', '(FORMAT json)', 'raw, total, vast'],
    ]) {
      const names = (await duckRowsOf(`DESCRIBE SELECT * EXCLUDE (${unlike}) FROM edges`)).map(([name]) => name);
      await connection.query(`SELECT ${names} FROM edges ORDER BY id INTO OUTFILE 'edges.${extension}'`);
      await duckdb.run(`CREATE TABLE ${extension} AS SELECT ${names} FROM edges LIMIT 0`);
      await duckdb.run(`COPY ${extension} FROM '${pathOf(`edges.${extension}`)}' ${options}`);
      const shown = (table: string) =>
        duckRowsOf(`SELECT * REPLACE (json(document) AS document) FROM (SELECT ${names} FROM ${table})`);
      expect(await shown(extension)).toEqual(await shown('edges'));
    }
    expect(await duckRowsOf('SELECT huge, vast, moment, hex(raw) FROM edges WHERE id = 2')).toEqual([
      ['18446744073709551615', '9999999999999999999999999999.9999999999', '9999-12-31 23:59:59.999999', '61000A2C225C'],
    ]);
  });

  test.each(['parquet', 'csv.zst'])('DuckDB finds every row of many pieces in .%s', async (extension) => {
    const [outcome] = await connection.query(`SELECT * INTO OUTFILE 'many.${extension}' FROM many`);
    expect(outcome).toMatchObject({ affectedRows: 150_000 });
    const right = `run = id // 1000 AND few = id * 7919 % 300 AND eighth = id / 8 AND label = 'row "' || id
      AND word IS NOT DISTINCT FROM IF(id % 5 = 0, NULL, 'word ' || id % 1000)
      AND late::INT IS NOT DISTINCT FROM IF(id < 20000, NULL, id % 3)`;
    const counts = `SELECT COUNT(*), COUNT(DISTINCT id) FILTER (${right}) FROM '${pathOf(`many.${extension}`)}'`;
    expect(await duckRowsOf(counts)).toEqual([['150000', '150000']]);
  });

  test('row groups are in order, with true statistics', async () => {
    await connection.query("SELECT id, word FROM many ORDER BY id DESC INTO OUTFILE 'ordered.parquet'");
    const path = pathOf('ordered.parquet');
    const misplaced = `FROM read_parquet('${path}', file_row_number = true) WHERE id + file_row_number <> 149999`;
    expect(await duckRowsOf(misplaced)).toEqual([]);
    const statistics = `SELECT COUNT(*) > 1, MIN(stats_min_value), MAX(stats_max_value), SUM(stats_null_count)
      FROM parquet_metadata('${path}') WHERE path_in_schema = 'word'`;
    expect(await duckRowsOf(statistics)).toEqual([[true, 'word 1', 'word 999', '30000']]);
  });

  test('statistics follow the order of each type', async () => {
    await connection.query("SELECT plain, big, huge, single, price, vast FROM edges INTO OUTFILE 'bounds.parquet'");
    const bounds = `SELECT stats_min_value, stats_max_value FROM parquet_metadata('${pathOf('bounds.parquet')}')`;
    expect(await duckRowsOf(bounds)).toEqual([
      ['0', '4294967295'],
      ['-9223372036854775808', '9223372036854775807'],
      ['0', '18446744073709551615'],
      ['-1.5', '1.25e+30'],
      ['-9999999.99', '9999999.99'],
      ['-9999999999999999999999999999.9999999999', '9999999999999999999999999999.9999999999'],
    ]);
  });

  test('NaN and infinities are written, and NaN gives no bounds', async () => {
    await duckdb.run(`COPY (SELECT unnest(['NaN', '-inf', '1']::DOUBLE[]) AS x) TO '${pathOf('odd.parquet')}'`);
    expect(await textOf("SELECT x FROM 'odd.parquet'", 'odd.jsonl')).toBe('{"x":"NaN"}\n{"x":"-Infinity"}\n{"x":1}\n');
    await connection.query("SELECT x FROM 'odd.parquet' INTO OUTFILE 'odd again.parquet'");
    const bounds = `SELECT stats_max_value FROM parquet_metadata('${pathOf('odd again.parquet')}')`;
    expect(await duckRowsOf(bounds)).toEqual([[null]]);
  });

  test.each(['arrow', 'arrows'])("Arrow's library reads .%s", async (extension) => {
    await connection.query(`SELECT id, NULL AS nothing, word FROM many ORDER BY id INTO OUTFILE 'many.${extension}'`);
    const table = tableFromIPC(await readFile(pathOf(`many.${extension}`)));
    expect([table.numRows, table.get(5)?.toJSON(), table.get(149_999)?.toJSON()]).toEqual([
      150_000,
      { id: 5n, nothing: null, word: null },
      { id: 149_999n, nothing: null, word: 'word 999' },
    ]);
  });
});

describe('text', () => {
  test('CSV has a header, and encloses only what needs it', async () => {
    const query = `SELECT NULL AS a, '' AS \`b,c\`, 'x' AS d, 'say "no"' AS e, 1.50 AS f`;
    expect(await textOf(query, 'plain.csv')).toBe('a,"b,c",d,e,f\n,"",x,"say ""no""",1.50\n');
    expect(await textOf(query, 'other.txt', "FORMAT CSV FIELDS TERMINATED BY ';' WITH (header = FALSE)")).toBe(
      ';"";x;"say ""no""";1.50\n',
    );
    expect(await textOf(query, 'tabs.tsv')).toBe('"a"\t"b,c"\t"d"\t"e"\t"f"\n\t""\tx\t"say ""no"""\t1.50\n');
    expect(await textOf(query, 'bare.tsv', 'WITH (header = FALSE)')).toBe('\\N\t\tx\tsay "no"\t1.50\n');
    expect(await textOf(query, 'tabs.txt', 'WITH (header = TRUE)')).toBe('a\tb,c\td\te\tf\n\\N\t\tx\tsay "no"\t1.50\n');
  });

  test.each(['tiny', 'words', 'tiny, words'])('a row of only NULLs in CSV loads back: %s', async (columns) => {
    await connection.query(`SELECT ${columns} FROM edges INTO OUTFILE '${columns}.csv'`);
    expect(await rowsOf(`SELECT COUNT(*) FROM '${columns}.csv'`)).toEqual([['5']]);
  });

  test('latin1 is written where it has the characters', async () => {
    await connection.query("SELECT 'café €' INTO OUTFILE 'latin1.txt' CHARACTER SET latin1");
    expect(await readFile(pathOf('latin1.txt'), 'latin1')).toBe('caf\xe9 \x80\n');
    await expect(textOf("SELECT 'ő'", 'lost.txt', 'CHARACTER SET latin1')).rejects.toThrow("no character 'ő'");
  });

  test('a spreadsheet gets formulas as text, and numbers as numbers', async () => {
    const query = "SELECT '=1+1' AS `@a`, -2 AS b, 'x=' AS c";
    expect(await textOf(query, 'data.csv')).toBe('@a,b,c\n=1+1,-2,x=\n');
    expect(await textOf(query, 'sheet.csv', 'WITH (spreadsheet = TRUE)')).toBe(`"'@a",b,c\n"'=1+1",-2,x=\n`);
  });

  test('numbers are printed as a client is sent them', async () => {
    const query = `SELECT (number - 900) * number * number * number * number * 37, number / 7, (number - 9) / 1e3,
      POW(1.07, number - 1000), ROUND(SQRT(number), number % 17) FROM numbers(2000) ORDER BY number`;
    const lines = (await textOf(query, 'numbers.txt')).trimEnd().split('\n');
    expect(lines.map((line) => line.split('\t'))).toEqual(await rowsOf(query));
  });

  test('a batch of long strings is cut up, in order', async () => {
    await connection.query("SELECT number, REPEAT('\\t', 3000) FROM numbers(6000) INTO OUTFILE 'long.txt.gz'");
    const lines = gunzipSync(await readFile(pathOf('long.txt.gz')))
      .toString()
      .split('\n');
    expect(lines.findIndex((line, row) => line !== `${row}\t${'\\\t'.repeat(3000)}`)).toBe(6000);
  });
});

describe('the file', () => {
  test('never replaces another, even in a race', async () => {
    await writeFile(pathOf('taken.csv'), 'mine');
    await expect(connection.query("SELECT 1 INTO OUTFILE 'taken.csv'")).rejects.toMatchObject({ errno: 1086 });
    expect(await readFile(pathOf('taken.csv'), 'utf8')).toBe('mine');
    const racers = await Promise.all([server.connect(), server.connect()]);
    const race = racers.map((racer) => racer.query("SELECT id FROM d.many INTO OUTFILE 'raced.txt'"));
    const codes = (await Promise.allSettled(race)).map((end) => (end.status === 'rejected' ? end.reason.errno : 0));
    expect(codes.sort()).toEqual([0, 1086]);
    expect(await drafts()).toEqual([]);
  });

  test('is not left by a failure or a lost client', async () => {
    const overflowing = "SELECT 9223372036854675807 + id FROM many INTO OUTFILE 'failed.csv'";
    await expect(connection.query(overflowing)).rejects.toMatchObject({ errno: 1690 });
    const leaver = await server.connect();
    leaver
      .query("SELECT number FROM numbers(1000000000000) WHERE SIN(number) > 2 INTO OUTFILE 'failed.csv'")
      .catch(() => {});
    await vi.waitFor(async () => expect(await drafts()).toHaveLength(1), 5000);
    leaver.destroy();
    await vi.waitFor(async () => expect(await drafts()).toEqual([]), 5000);
    expect(await readdir(server.importDir)).not.toContain('failed.csv');
  });

  test('stays within the import folder', async () => {
    const outside = join(server.dataDir, 'outside');
    await mkdir(outside);
    await symlink(outside, pathOf('door'));
    await symlink(join(outside, 'target'), pathOf('dangling'));
    for (const [name, errno] of [
      ['../outside/a', 1290],
      ['door/a', 1290],
      ['dangling', 1086],
    ]) {
      await expect(connection.query(`SELECT 1 INTO OUTFILE '${name}'`)).rejects.toMatchObject({ errno });
    }
    expect(await readdir(outside)).toEqual([]);
  });

  test.each([
    ["SELECT 1 AS a, 2 AS A INTO OUTFILE 'x.parquet'", /Duplicate column name 'A'/],
    ["SELECT 1 INTO OUTFILE 'x/'", /the name of a file/],
    ["SELECT 1 INTO OUTFILE 'x.parquet.gz'", /gzip around/],
    ["SELECT 1 INTO OUTFILE 'x.csv.xz'", /\.gz and \.zst/],
    ["SELECT 1 INTO OUTFILE 'x.jsonl' WITH (header = TRUE)", /are for CSV and TSV/],
    ["SELECT 1 INTO OUTFILE 'x' FIELDS TERMINATED BY 'n'", /means something else/],
    ["SELECT 1 INTO OUTFILE 'x' CHARACTER SET sjis", /character set 'sjis'/],
    ["SELECT * FROM (SELECT 1 INTO OUTFILE 'x') AS t", /INTO must end a statement/],
    ['SELECT * FROM edges FOR UPDATE SKIP LOCKED', /SKIP LOCKED/],
  ])('is refused for %s', async (sql, message) => {
    await expect(connection.query(sql)).rejects.toThrow(message);
  });

  test('may be named before or after a locking clause', async () => {
    const query = 'SELECT id FROM edges WHERE id = 1';
    expect(await textOf(`${query} FOR UPDATE OF edges NOWAIT`, 'after.txt')).toBe('1\n');
    expect(await textOf(query, 'before.txt', 'LOCK IN SHARE MODE')).toBe('1\n');
  });
});

test('doubles of any length are read to the nearest, and written as briefly as they can be', async () => {
  const choices = Choices.seeded(Number(process.env.RANDOM_SEED ?? 1));
  const spellings = choices.list(30_000, 30_000, () => {
    const magnitude = (1 + 9 * choices.next() + choices.next() / 2 ** 30) * 10 ** choices.integer(-6, 13);
    const value = choices.chance(0.05)
      ? 2 ** choices.integer(-19, 49) * choices.pick([1, 1 - 2 ** -53, 1 + 2 ** -52])
      : magnitude;
    return `${choices.pick(['', '-'])}${value.toPrecision(choices.pick([3, 15, 16, 17, 17, 18, 19]))}`;
  });
  // Halfway between two doubles, and just beyond.
  spellings.push('562949953421312.0625', '562949953421312.1875', '562949953421312.0626', '0.30000000000000004');
  for (let exponent = -5; exponent <= 14; exponent++) {
    for (let step = -4; step <= 4; step++) spellings.push(String(Number(`1e${exponent}`) * (1 + step * 2 ** -53)));
  }
  await writeFile(pathOf('doubles.csv'), spellings.map((text, row) => `${row},${text}\n`).join(''));
  await connection.query('CREATE TABLE doubles (id INT, value DOUBLE)');
  await connection.query("LOAD DATA INFILE 'doubles.csv' INTO TABLE doubles");
  const written = await textOf('SELECT value FROM doubles ORDER BY id', 'doubles.txt');
  const wrong = written.split('\n', spellings.length).filter((text, row) => text !== String(Number(spellings[row])));
  expect([written.split('\n').length - 1, wrong]).toEqual([spellings.length, []]);
});
