// What SQL scripts cannot show of definitions: their text, stored files, and other sessions.
import type { Connection, ResultSetHeader } from 'mysql2/promise';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { connectToDatabase, rowsOf } from './support/client.ts';
import { startTestServer, type TestServer } from './support/server.ts';

let server: TestServer;
let sql: Connection;

beforeAll(async () => {
  server = await startTestServer({ threads: 1 });
  sql = await connectToDatabase(server);
});

afterAll(() => server.close());

const textOf = async (table: string) => (await rowsOf(sql, `SHOW CREATE TABLE ${table}`))[0][1];

const rowsRewrittenBy = async (statement: string): Promise<number> =>
  (await sql.query<ResultSetHeader>(statement))[0].affectedRows;

async function otherSession(): Promise<Connection> {
  const other = await connectToDatabase(server);
  onTestFinished(() => other.end());
  return other;
}

test('SHOW CREATE TABLE follows changes of name, and gives a statement that makes the same table', async () => {
  await sql.query('CREATE TABLE parent (id INT PRIMARY KEY)');
  await sql.query(`CREATE TABLE line (
    id SERIAL, day DATE CHECK (day + INTERVAL 1 DAY > '2000-01-01'), gone INT, price DECIMAL(5,2) UNSIGNED,
    total DOUBLE DEFAULT (price * 2), changed TIMESTAMP(3) DEFAULT NOW(3) ON UPDATE NOW(3),
    owner INT REFERENCES parent (id) ON DELETE SET NULL, CONSTRAINT loose CHECK (total > 0) NOT ENFORCED
  ) AUTO_INCREMENT = 7 ORDER BY (day, gone, price)`);
  await sql.query('ALTER TABLE line RENAME COLUMN day TO `a``b`, RENAME COLUMN price TO cost, DROP gone');
  await sql.query('ALTER TABLE parent RENAME COLUMN id TO number, RENAME TO middle');
  await sql.query('RENAME TABLE middle TO elder');
  const expected = [
    'CREATE TABLE `line` (',
    '  `id` bigint unsigned NOT NULL AUTO_INCREMENT,',
    '  `a``b` date DEFAULT NULL,',
    '  `cost` decimal(5,2) unsigned DEFAULT NULL,',
    '  `total` double DEFAULT (`cost` * 2),',
    '  `changed` timestamp(3) NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3),',
    '  `owner` int DEFAULT NULL,',
    '  UNIQUE KEY `id` (`id`),',
    '  KEY `owner` (`owner`),',
    '  CONSTRAINT `line_ibfk_1` FOREIGN KEY (`owner`) REFERENCES `elder` (`number`) ON DELETE SET NULL /* NOT ENFORCED */,',
    "  CONSTRAINT `line_chk_1` CHECK (`a``b` + INTERVAL 1 DAY > '2000-01-01'),",
    '  CONSTRAINT `loose` CHECK (`total` > 0) NOT ENFORCED',
    ') AUTO_INCREMENT=7 DEFAULT CHARSET=utf8mb4 /*!80017 COLLATE=utf8mb4_0900_bin */ /*M!101000 COLLATE=utf8mb4_nopad_bin */ /*!99901 ORDER BY (`a``b`) */',
  ].join('\n');
  expect(await textOf('line')).toBe(expected);
  await sql.query('DROP TABLE line');
  await sql.query(expected);
  expect(await textOf('line')).toBe(expected);
});

test('rows are rewritten only where their stored values would not do', async () => {
  await sql.query(
    'CREATE TABLE wide (n SMALLINT NOT NULL, digest CHAR(32)) SELECT number AS n, MD5(number) AS digest FROM numbers(9000)',
  );
  const totals = 'SELECT SUM(n), COUNT(DISTINCT digest) FROM wide WHERE n >= 1000';
  const before = await rowsOf(sql, totals);
  expect(await rowsRewrittenBy('ALTER TABLE wide MODIFY n BIGINT, MODIFY digest TEXT, ADD m INT DEFAULT 1')).toBe(0);
  expect(await rowsOf(sql, totals)).toEqual(before);
  expect(await rowsRewrittenBy('ALTER TABLE wide MODIFY n DECIMAL(20,0)')).toBe(9000);
  expect(await rowsOf(sql, totals)).toEqual(before);
});

test('rewrites and replacements lose none of the writes that race with them', async () => {
  await sql.query('CREATE TABLE busy (id INT PRIMARY KEY, hits INT NOT NULL)');
  await sql.query('INSERT INTO busy VALUES (0, 0)');
  const writer = await otherSession();
  const write = async (): Promise<void> => {
    for (let id = 1; id <= 20; id++) {
      await writer.query(`INSERT INTO busy VALUES (${id}, 1)`);
      await writer.query('UPDATE busy SET hits = hits + 1 WHERE id = 0');
    }
  };
  const redefine = async (): Promise<void> => {
    for (let round = 0; round < 5; round++) {
      await sql.query('ALTER TABLE busy MODIFY hits DOUBLE NOT NULL');
      await sql.query('CREATE OR REPLACE TABLE busy (id INT PRIMARY KEY, hits INT NOT NULL) SELECT * FROM busy');
    }
  };
  await Promise.all([write(), redefine()]);
  expect((await rowsOf(sql, 'SELECT COUNT(*), SUM(hits) FROM busy'))[0].map(Number)).toEqual([21, 40]);
});

test('a statement that waited for a table applies to the one that replaced it', async () => {
  await sql.query('CREATE TABLE tally SELECT 0 AS n');
  const sessions = [sql, await otherSession(), await otherSession()];
  await Promise.all(sessions.map((each) => each.query('CREATE OR REPLACE TABLE tally SELECT n + 1 AS n FROM tally')));
  expect((await rowsOf(sql, 'SELECT n FROM tally')).flat().map(Number)).toEqual([3]);
});

test('a transaction cannot commit rows that a new check has not seen', async () => {
  await sql.query('CREATE TABLE late (x INT)');
  const other = await otherSession();
  await other.query('BEGIN');
  await other.query('INSERT INTO late VALUES (-1)');
  await sql.query('ALTER TABLE late ADD CHECK (x > 0)');
  await expect(other.query('COMMIT')).rejects.toMatchObject({ errno: 1213 });
  expect(await rowsOf(sql, 'SELECT * FROM late')).toEqual([]);
});
