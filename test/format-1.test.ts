// Opens copies of a data folder that the first format wrote. data/format-1.sql says what it holds.
import { hash } from 'node:crypto';
import { cp, mkdtemp, readdir, readFile, rm, truncate, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { crc32 } from 'node:zlib';
import { Catalog } from '@quern/catalog';
import { openStore } from '@quern/storage';
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { rowsOf } from './support/client.ts';
import { startTestServer, type TestServer } from './support/server.ts';

const ORIGINAL = join(import.meta.dirname, 'data', 'format-1');

async function copyFolder(): Promise<string> {
  const copy = await mkdtemp(join(tmpdir(), 'quern-format-'));
  await cp(ORIGINAL, copy, { recursive: true });
  return copy;
}

const keysIn = async (folder: string): Promise<string[]> =>
  (await readdir(join(ORIGINAL, folder))).sort().map((name) => `${folder}/${name}`);

const [[checkpoint], [history], log] = await Promise.all(['checkpoints', 'history', 'log'].map(keysIn));
const entries = log.filter((key) => key.endsWith('.commit'));

const hex = (digits: string): Buffer => Buffer.from(digits, 'hex');

const TYPES = {
  id: [1, 2],
  tiny: [-128, 127],
  small: [0, 65535],
  medium: [-8388608, 8388607],
  big: ['-9223372036854775808', '9223372036854775807'],
  huge: [0, '18446744073709551615'],
  flag: [0, 1],
  single: [-1.5, 0.25],
  wide: [-Number.MAX_VALUE, Number.MIN_VALUE],
  price: ['-9999999.99', '0.01'],
  exact: ['-9999999999999999999999999999.9999999999', '1234567890123456789012345678.0123456789'],
  day: ['0001-01-01', '9999-12-31'],
  moment: ['1000-01-01 00:00:00.000001', '9999-12-31 23:59:59.999999'],
  stamp: ['1970-01-01 00:00:01.000', '2038-01-19 03:14:07.999'],
  span: ['-838:59:59.000000', '12:34:56.000007'],
  era: [1901, 2155],
  fixed: ['', 'abcd'],
  word: ['Émile', 'zebra'],
  note: ['', 'two\nlines 🌾'],
  padded: [hex('000000'), Buffer.from('abc')],
  bytes: [hex(''), hex('deadbeef')],
  lump: [hex('00ff'), Buffer.from('lump')],
  size: ['small', 'large'],
  document: [[], { a: [1, 2.5, null], b: 'é' }],
};

const LOADED_PAGES = Array.from({ length: 34_000 }, (_, id) => ({
  id,
  runs: Math.floor(id / 1000),
  noise: crc32(hash('md5', String(id))) % 256,
  constant: 7,
  stepped: 5_000_000_000 + id * 86_400,
  sparse: id % 1000 === 0 ? id / 8 : null,
  word: `a word of the dictionary, ${Math.floor(id / 20)}`,
}));
const PAGES = LOADED_PAGES.filter(({ id }) => (id >= 3000 || id % 3 !== 0) && id !== 32_800).map((row) => ({
  ...row,
  constant: row.id >= 32_700 && row.id < 32_900 ? 8 : 7,
  added: 'filled in',
}));

describe('a server on the folder', () => {
  let server: TestServer;
  let sql: Connection;

  beforeAll(async () => {
    server = await startTestServer({ dataDir: await copyFolder(), flags: ['--retention=36500d'] });
    sql = await server.connect({ database: 'test', rowsAsArray: true, dateStrings: true, supportBigNumbers: true });
  });

  afterAll(async () => {
    await server.close();
    await rm(server.dataDir, { recursive: true });
  });

  /** A deep comparison of so many rows is slow. */
  async function expectRows(table: string, expected: readonly object[]): Promise<void> {
    const rows = await rowsOf(sql, `SELECT * FROM ${table} ORDER BY id`);
    expect(rows).toHaveLength(expected.length);
    expect(rows.find((row, index) => row.join() !== Object.values(expected[index]).join())).toBeUndefined();
  }

  async function asOf(moment: string): Promise<string> {
    const [[time]] = await rowsOf(sql, `SELECT at FROM moments WHERE name = '${moment}'`);
    return `AS OF TIMESTAMP '${time}'`;
  }

  test('reads every value', async () => {
    expect((await rowsOf(sql, 'SHOW TABLES')).join()).toBe('codes,late,moments,pages,rules,types');
    const columns = Object.values(TYPES);
    expect(await rowsOf(sql, 'SELECT * FROM types ORDER BY id')).toEqual([
      columns.map(([first]) => first),
      columns.map(([, second]) => second),
      columns.map((_, index) => (index === 0 ? 3 : null)),
    ]);
    await expectRows('pages', PAGES);
    expect(await rowsOf(sql, 'SELECT * FROM rules ORDER BY id')).toEqual([
      [1, 'a', 5, 10, '2020-01-01 00:00:00', null],
      [2, 'b', 5, 10, '2020-01-02 00:00:00', null],
    ]);
    expect(await rowsOf(sql, 'SELECT * FROM codes ORDER BY code')).toEqual([['a'], ['b']]);
    expect(await rowsOf(sql, 'SELECT * FROM late ORDER BY n')).toEqual([2, 3, 4].map((n) => [n, 0.5]));
  });

  test('finds rows by their bounds, dictionaries and collations', async () => {
    const word = "word = 'a word of the dictionary, 1650'";
    expect(await rowsOf(sql, `SELECT MIN(id), COUNT(*) FROM pages WHERE ${word}`)).toEqual([[33_000, 20]]);
    expect(await rowsOf(sql, 'SELECT id FROM pages WHERE stepped = 5000000000 + 20000 * 86400')).toEqual([[20_000]]);
    expect(await rowsOf(sql, 'SELECT id FROM pages WHERE sparse > 4100')).toEqual([[33_000]]);
    expect(await rowsOf(sql, "SELECT id FROM types WHERE word = 'EMILE'")).toEqual([[1]]);
  });

  test('reads the past, and names a history file that is damaged', async () => {
    const loaded = `pages ${await asOf('loaded')}`;
    await expectRows(loaded, LOADED_PAGES);
    expect(await rowsOf(sql, `SELECT * FROM late ${await asOf('renamed')} ORDER BY n`)).toEqual([[1], [2], [3], [4]]);
    await sql.query('UNDROP TABLE early');
    expect(await rowsOf(sql, 'SELECT * FROM early ORDER BY n')).toEqual([[1], [2]]);

    const path = join(server.dataDir, history);
    await truncate(path, 1000);
    await expect(sql.query(`SELECT * FROM ${loaded}`)).rejects.toThrow(`'${history}' fails its checksum`);
    await rm(path);
    await expect(sql.query(`SELECT * FROM ${loaded}`)).rejects.toThrow("'history/' lacks the file");
  });

  test('writes by its keys, checks, defaults, counters and labels', async () => {
    await expect(sql.query("INSERT INTO rules (id, code) VALUES (3, 'a')")).rejects.toMatchObject({ errno: 1062 });
    await expect(sql.query('INSERT INTO pages (id) VALUES (32701)')).rejects.toMatchObject({ errno: 1062 });
    await expect(sql.query('UPDATE rules SET units = 0')).rejects.toMatchObject({ errno: 3819 });
    await sql.query("INSERT INTO rules (code) VALUES ('d')");
    await sql.query('UPDATE rules SET units = 6 WHERE id = 1');
    const isNew = 'changed > NOW() - INTERVAL 1 HOUR';
    expect(await rowsOf(sql, `SELECT id, units, twice, ${isNew} FROM rules ORDER BY id`)).toEqual([
      [1, 6, 10, 1],
      [2, 5, 10, 0],
      [4, 5, 10, 1],
    ]);
    expect((await rowsOf(sql, 'SHOW CREATE TABLE rules')).join()).toMatch(/REFERENCES `types` \(`id`\).*'kept'/s);

    await sql.query('CREATE TABLE other.words (word TEXT)');
    for (const [table, label, affectedRows] of [
      ['moments', 'early', 0],
      ['other.words', 'late', 0],
      ['other.words', 'new', 1],
    ]) {
      const load = `LOAD DATA LOCAL INFILE 'n' INTO TABLE ${table} WITH (label = '${label}')`;
      const [result] = await sql.query({ sql: load, infileStreamFactory: () => Readable.from([Buffer.from('é')]) });
      expect(result).toMatchObject({ affectedRows });
    }
    expect(await rowsOf(sql, "SELECT word FROM other.words WHERE word = 'E'")).toEqual([['é']]);

    await sql.query('UPDATE pages SET runs = -1 WHERE id % 2 = 0');
    await sql.query('OPTIMIZE TABLE pages');
    await expectRows(
      'pages',
      PAGES.map((row) => (row.id % 2 === 0 ? { ...row, runs: -1 } : row)),
    );
  });
});

describe('a damaged copy', () => {
  type Harm = (path: string) => Promise<void>;
  const replace =
    (from: string, to: string): Harm =>
    async (path) =>
      writeFile(path, (await readFile(path, 'utf8')).replace(from, to));
  const raiseVersion = replace('quern-catalog 1', 'quern-catalog 2');
  const HARMS: Record<string, Harm> = {
    newer: raiseVersion,
    altered: replace('"timeMicros":1', '"timeMicros":2'),
    'cut short': (path) => truncate(path, 100),
    emptied: (path) => truncate(path),
    swapped: (path) => cp(join(ORIGINAL, entries[2]), path),
    removed: (path) => rm(path),
  };

  async function damaged(key: string, harm: Harm): Promise<string> {
    const path = await copyFolder();
    onTestFinished(() => rm(path, { recursive: true }));
    await harm(join(path, key));
    return path;
  }

  async function expectRefusal(key: string, harm: Harm, name: string): Promise<void> {
    const path = await damaged(key, harm);
    const before = await readdir(path, { recursive: true });
    await expect(Catalog.open(openStore({ kind: 'folder', path }))).rejects.toThrow(name);
    expect(await readdir(path, { recursive: true })).toEqual(before);
  }

  test.each(Object.keys(HARMS))('is refused, by name, where a file of the catalog is %s', async (harm) => {
    for (const key of [entries[1], entries[entries.length - 1]]) await expectRefusal(key, HARMS[harm], key);
    await expectRefusal(checkpoint, HARMS[harm], harm === 'removed' ? "'checkpoints/'" : checkpoint);
  });

  test('is refused where the log has gone and the checkpoint has not', () =>
    expectRefusal('log', (path) => rm(path, { recursive: true }), "'log/' has lost its files"));

  test('stops the server from starting', async () => {
    const dataDir = await damaged(checkpoint, raiseVersion);
    await expect(startTestServer({ dataDir })).rejects.toThrow(`'${checkpoint}' has catalog format 2`);
  });
});
