// What information_schema shows to whom, and the variables that outlast a session.
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { codeOf } from './accounts/cases.ts';
import { rowsOf } from './support/client.ts';
import { startTestServer, type TestServer } from './support/server.ts';

let server: TestServer;
let root: Connection;
let clerk: Connection;

const connect = (user: string) => server.connect({ user, rowsAsArray: true });
const cells = async (connection: Connection, sql: string) => (await rowsOf(connection, sql)).flat();

beforeAll(async () => {
  server = await startTestServer();
  root = await connect('root');
  for (const sql of [
    'CREATE DATABASE shop',
    'CREATE DATABASE vault',
    'CREATE TABLE vault.codes (code INT PRIMARY KEY)',
    'CREATE TABLE shop.wages (wage INT PRIMARY KEY CHECK (wage > 0))',
    'CREATE TABLE shop.orders (id INT PRIMARY KEY)',
    'CREATE VIEW shop.top AS SELECT MAX(wage) AS most FROM shop.wages',
    "CREATE USER clerk, other IDENTIFIED BY 'secret'",
    'GRANT INSERT ON shop.orders TO clerk',
    'GRANT SELECT ON shop.top TO clerk',
  ])
    await root.query(sql);
  clerk = await connect('clerk');
});
afterAll(() => server.close());

const OF_USERS = "IN ('shop', 'vault')";

test.each([
  [`SELECT schema_name FROM information_schema.schemata WHERE schema_name ${OF_USERS}`, ['shop']],
  [`SELECT table_name FROM information_schema.tables WHERE table_schema ${OF_USERS}`, ['orders', 'top']],
  [
    `SELECT column_name, privileges FROM information_schema.columns WHERE table_schema ${OF_USERS}`,
    ['id', 'insert', 'most', 'select'],
  ],
  ['SELECT table_name FROM information_schema.statistics', ['orders']],
  ['SELECT table_name FROM information_schema.key_column_usage', ['orders']],
  ['SELECT check_clause FROM information_schema.check_constraints', []],
  ['SELECT view_definition FROM information_schema.views', ['']],
  ['SELECT grantee, privilege_type FROM information_schema.user_privileges', ["'clerk'@'%'", 'USAGE']],
  [
    'SELECT table_name, privilege_type FROM information_schema.table_privileges ORDER BY 1',
    ['orders', 'INSERT', 'top', 'SELECT'],
  ],
  ['SELECT user, select_priv FROM mysql.user', ['clerk', 'N']],
  ['SHOW DATABASES', ['information_schema', 'performance_schema', 'shop']],
])('an account sees only its own in %s', async (sql, expected) => {
  expect(await cells(clerk, sql)).toEqual(expected);
});

test.each([
  ['SHOW TABLE STATUS FROM vault', 1044],
  ['SHOW CREATE DATABASE vault', 1044],
  ['SHOW TRIGGERS FROM nowhere', 1044],
  ['SHOW COLUMNS FROM shop.orders WHERE EXISTS (SELECT 1 FROM shop.orders)', 1142],
  ['SHOW VARIABLES WHERE Value IN (SELECT code FROM vault.codes)', 1142],
  ['SET STATEMENT sql_select_limit = 1 FOR SELECT * FROM vault.codes', 1142],
  ["SET GLOBAL time_zone = '+01:00'", 1227],
])('%s is refused to an account without the privilege', async (sql, code) => {
  expect(await codeOf(clerk.query(sql))).toBe(code);
});

test('mysql.user has no hashes', async () => {
  expect(await cells(root, "SELECT authentication_string FROM mysql.user WHERE user = 'other'")).toEqual([null]);
});

test('every system table gives all of its columns', async () => {
  const own =
    "SELECT table_schema, table_name, COUNT(*) FROM information_schema.columns WHERE privileges = 'select' GROUP BY 1, 2";
  const tables = await rowsOf(root, own);
  expect(tables.length).toBeGreaterThan(30);
  for (const [database, name, count] of tables) {
    const [, fields] = await root.query(`SELECT * FROM ${database}.${name}`);
    expect(fields.length, `${name}`).toBe(count);
  }
});

test("a table's status has when it was made and last written, in the session's zone", async () => {
  const session = await server.connect({ database: 'vault', rowsAsArray: true, dateStrings: true });
  const status = async () => (await cells(session, "SHOW TABLE STATUS LIKE 'timed'")).map(String);
  const now = async () => String(await cells(session, 'SELECT NOW()'));
  await session.query("SET time_zone = '+05:00'");
  const start = await now();
  await session.query('CREATE TABLE timed (a INT)');
  const first = await status();
  const created = first[11];
  expect(first.join()).toBe(
    `timed,Quern,10,Compressed,0,0,0,0,0,0,null,${created},${created},null,utf8mb4_0900_bin,null,,`,
  );
  for (const sql of ['DO SLEEP(1)', 'INSERT INTO timed VALUES (1)', 'ALTER TABLE timed ADD b INT'])
    await session.query(sql);
  const times = (await status()).slice(11, 13);
  expect([times[0], start <= created, created < times[1], times[1] <= (await now())]).toEqual([
    created,
    true,
    true,
    true,
  ]);
  const listed = "SELECT create_time, update_time FROM information_schema.tables WHERE table_name = 'timed'";
  expect(await cells(session, listed)).toEqual(times);
});

test('SET GLOBAL reaches later sessions, a reset and DEFAULT, and changes all or nothing', async () => {
  const read = 'SELECT @@time_zone, @@global.time_zone';
  const session = await connect('root');
  await session.query("SET GLOBAL time_zone = '+01:00'");
  expect(await codeOf(session.query("SET GLOBAL time_zone = '+05:00', SESSION autocommit = 7"))).toBe(1231);
  expect(await cells(session, read)).toEqual(['+00:00', '+01:00']);
  expect(await cells(await connect('clerk'), read)).toEqual(['+01:00', '+01:00']);
  await session.query('SET time_zone = DEFAULT');
  expect(await cells(session, read)).toEqual(['+01:00', '+01:00']);
  await session.query("SET time_zone = '+03:00'");
  await session.reset();
  await session.query('SET GLOBAL time_zone = DEFAULT');
  expect(await cells(session, read)).toEqual(['+01:00', '+00:00']);
});

test('a session has a bounded number of user variables', async () => {
  const session = await connect('root');
  await session.query(`SET ${Array.from({ length: 10_000 }, (_, index) => `@v${index} = 1`)}`);
  expect(await codeOf(session.query('SET @v1 = 2'))).toBe(0);
  expect(await codeOf(session.query('SET @more = 1'))).toBe(1104);
});
