import { readFile } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { startListeningMariadb } from '../support/mariadb-server.ts';
import { fixture, openWorkstation, type Workstation } from './workstation.ts';

const [quern, empty, mariadb] = await Promise.all([
  openWorkstation(),
  openWorkstation(),
  openWorkstation(startListeningMariadb),
]);
const servers = { Quern: quern, MariaDB: mariadb };
const everyType = await readFile(fixture('data/every-type.sql'), 'utf8');
const TABLES = ['numbers', 'times', '`odd ``name`` é`', 'children', 'unfilled', 'sums', 'large_sums'];

/** In hexadecimal, the client prints NULL as it does no bytes. */
const NULL_BYTES = `SELECT id FROM ${TABLES[2]} WHERE bytes IS NULL AND image IS NULL`;

const contentsOf = (station: Workstation, database: string): Promise<string[][]> =>
  station.rows(
    [...TABLES.map((table) => `SELECT * FROM ${table} ORDER BY id`), NULL_BYTES].join(';'),
    '--binary-as-hex',
    '--default-character-set=utf8mb4',
    database,
  );

async function fill(station: Workstation, database: string): Promise<void> {
  await station.rows(`CREATE DATABASE ${database}; USE ${database}; ${everyType}`, '--default-character-set=utf8mb4');
}

const dump = (station: Workstation, ...args: string[]): Promise<Buffer> =>
  station.run('mariadb-dump', [...station.login, ...args]);

// A view is read as its definer, and Quern's root has this host.
await mariadb.rows("CREATE USER root@'%'; GRANT ALL ON *.* TO root@'%'");
await Promise.all([fill(quern, 'original'), fill(mariadb, 'original')]);
const expected = await contentsOf(mariadb, 'original');

/** Defaults, the counter, keys and checks are at work. */
async function expectDefinitions(station: Workstation, database: string): Promise<void> {
  const odd = TABLES[2];
  const script = `INSERT INTO numbers () VALUES (); SELECT id, flag FROM numbers WHERE id > 7;
    INSERT INTO ${odd} (id) VALUES (4); SELECT \`select\`, state, bytes FROM ${odd} WHERE id = 4;
    INSERT INTO children (id) VALUES (4); SELECT amount FROM children WHERE id = 4;
    INSERT INTO times (id) VALUES (4); SELECT day, stamp > '2024-01-01' FROM times WHERE id = 4`;
  expect(await station.rows(script, '--raw', database)).toEqual([
    ['8', '1'],
    ["it's \\ here", 'c,d', 'ab'],
    ['2'],
    ['2020-02-29', '1'],
  ]);
  await expect(station.rows('INSERT INTO times (id) VALUES (1)', database)).rejects.toThrow('ERROR 1062');
  await expect(station.rows('INSERT INTO children VALUES (9, 1, 10)', database)).rejects.toThrow('small_amount');
}

test('both servers hold the same values to begin with', async () => {
  expect(expected).toHaveLength(16);
  expect(await contentsOf(quern, 'original')).toEqual(expected);
});

describe.each([
  ['Quern', 'Quern'],
  ['Quern', 'MariaDB'],
  ['MariaDB', 'Quern'],
] as const)('a dump of %s restores into %s', (from, to) => {
  const [source, target] = [servers[from], servers[to]];

  test.each([
    ['default', []],
    ['wordy', ['--hex-blob', '--complete-insert', '--skip-extended-insert', '--order-by-primary', '--no-autocommit']],
  ])('with %s options', async (name, flags) => {
    const database = `${name}_from_${from}`;
    await target.rows(`CREATE DATABASE ${database}`);
    await target.rows(await dump(source, ...flags, 'original'), database);
    expect(await contentsOf(target, database)).toEqual(expected);
    await expectDefinitions(target, database);
  });

  test('as whole databases, from one transaction', async () => {
    const database = `${from}_to_${to}`;
    await fill(source, database);
    const text = await dump(source, '--single-transaction', '--routines', '--events', '--databases', database);
    await source.rows(`DROP DATABASE ${database}`);
    await target.rows(text);
    expect(await contentsOf(target, database)).toEqual(expected);
    await expectDefinitions(target, database);
  });
});

test("columns with MySQL 8's collations restore into both servers, and compare as before", async () => {
  await quern.rows(`CREATE DATABASE collated; USE collated;
    CREATE TABLE words (loose VARCHAR(5) COLLATE utf8mb4_0900_ai_ci NOT NULL, accented TEXT COLLATE utf8mb4_0900_as_ci,
      exact VARCHAR(5) COLLATE utf8mb4_0900_bin) COLLATE utf8mb4_general_ci;
    INSERT INTO words VALUES ('e', 'e', 'e')`);
  const text = await dump(quern, '--databases', 'collated');
  for (const target of [quern, mariadb]) {
    await target.rows(text);
    const compared =
      "SELECT loose = 'É', loose = 'e ', accented = 'E', accented = 'é', exact = 'E' FROM collated.words";
    expect(await target.rows(compared)).toEqual([['1', '0', '1', '0', '0']]);
  }
});

test('a dump of a restored dump is the same text', async () => {
  const first = await dump(quern, '--skip-comments', 'original');
  await quern.rows('CREATE DATABASE again');
  await quern.rows(first, 'again');
  expect(await dump(quern, '--skip-comments', 'again').then(String)).toBe(String(first));
});

test('a dump of all databases restores into a new server', async () => {
  const text = String(await dump(quern, '--all-databases', '--no-data'));
  const names = [...text.matchAll(/^USE `(.*)`;$/gm)].map(([, name]) => name);
  expect(names).toContain('original');
  await empty.rows(text);
  expect(await contentsOf(empty, 'original')).toEqual([]);
});

test('a stored dump of MariaDB restores as it is, and again over itself', async () => {
  const text = await readFile(fixture('data/dump.sql'));
  await quern.rows('CREATE DATABASE shop');
  await quern.rows(Buffer.concat([text, text]), 'shop');
  expect(await quern.rows('SELECT * FROM orders ORDER BY id; SELECT * FROM v_orders ORDER BY s', 'shop')).toEqual([
    ['1', 'ann', '10.50', '0.1', '2024-01-02 03:04:05.123456', '2024-01-02', '1', 'it\'s\\n"x"'],
    ['18446744073709551615', ...Array(7).fill('NULL')],
    ['NULL', 'NULL'],
    ['ann', '10.50'],
  ]);
});
