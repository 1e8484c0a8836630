// Statements, each with the fewest grants under which it runs. MariaDB is asked about them too.
import type { Connection } from 'mysql2/promise';

export interface Case {
  readonly sql: string;
  /** Without any one of them, the statement fails with its code. */
  readonly needs: Readonly<Record<string, number>>;
  /** Run by root afterwards, to put things back. */
  readonly undo?: string;
  /** Set where MariaDB lacks the statement, or asks for other privileges than MySQL or Quern. */
  readonly notOnMariadb?: true;
}

export const SETUP = [
  'CREATE DATABASE shop',
  'CREATE DATABASE other',
  'USE shop',
  'CREATE TABLE a (id INT PRIMARY KEY, x INT)',
  'CREATE TABLE b (id INT PRIMARY KEY, y INT)',
  'INSERT INTO b VALUES (1, 1)',
  'CREATE VIEW v AS SELECT y FROM b',
  'CREATE SQL SECURITY INVOKER VIEW w AS SELECT y FROM b',
  'CREATE USER ann',
  'CREATE USER bob',
];

const on = (table: string, ...privileges: string[]) =>
  Object.fromEntries(privileges.map((privilege) => [`${privilege} ON shop.${table}`, 1142]));
const readsB = on('b', 'SELECT');
const dropC = 'DROP TABLE c';

export const CASES: readonly Case[] = [
  { sql: 'SELECT COUNT(*) FROM shop.b', needs: readsB },
  { sql: 'SELECT (SELECT MAX(y) FROM shop.b)', needs: readsB },
  { sql: 'WITH c AS (SELECT * FROM shop.b) SELECT * FROM shop.a, c', needs: { ...on('a', 'SELECT'), ...readsB } },
  { sql: 'SELECT 1 UNION SELECT y FROM shop.b', needs: readsB },
  { sql: 'SET @y = (SELECT MAX(y) FROM shop.b)', needs: readsB },
  { sql: "EXECUTE IMMEDIATE 'SELECT * FROM shop.b'", needs: readsB },
  { sql: 'SELECT * FROM shop.b AS OF TIMESTAMP NOW(6)', needs: readsB, notOnMariadb: true },
  { sql: 'EXPLAIN SELECT * FROM shop.b', needs: readsB },
  { sql: 'EXPLAIN DELETE FROM shop.b', needs: on('b', 'DELETE', 'SELECT'), notOnMariadb: true },
  { sql: 'SELECT * FROM shop.v', needs: on('v', 'SELECT') },
  { sql: 'SELECT * FROM shop.w', needs: { ...on('w', 'SELECT'), 'SELECT ON shop.b': 1356 } },
  {
    sql: 'EXPLAIN SELECT * FROM shop.v',
    needs: { ...on('v', 'SELECT'), 'SHOW VIEW ON shop.v': 1345, 'SELECT ON shop.b': 1345 },
    notOnMariadb: true,
  },
  { sql: 'INSERT INTO shop.a VALUES (1, 1)', needs: on('a', 'INSERT') },
  { sql: 'INSERT IGNORE INTO shop.a SELECT * FROM shop.b', needs: { ...on('a', 'INSERT'), ...readsB } },
  { sql: 'INSERT IGNORE INTO shop.a SELECT * FROM shop.a', needs: on('a', 'INSERT', 'SELECT') },
  { sql: 'REPLACE INTO shop.a VALUES (1, 2)', needs: on('a', 'INSERT', 'DELETE') },
  {
    sql: 'INSERT INTO shop.a VALUES (1, 1) ON DUPLICATE KEY UPDATE x = VALUES(x)',
    needs: on('a', 'INSERT', 'UPDATE'),
    notOnMariadb: true,
  },
  {
    sql: 'INSERT INTO shop.a VALUES (1, 1) ON DUPLICATE KEY UPDATE x = x + 1',
    needs: on('a', 'INSERT', 'UPDATE', 'SELECT'),
  },
  { sql: 'UPDATE shop.a SET x = 5', needs: on('a', 'UPDATE') },
  { sql: 'UPDATE shop.a SET x = x + 1', needs: on('a', 'UPDATE', 'SELECT') },
  { sql: 'UPDATE shop.a AS `VALUES()` SET x = `VALUES()`.id', needs: on('a', 'UPDATE', 'SELECT') },
  { sql: 'UPDATE shop.a SET x = 1 WHERE id = 1', needs: on('a', 'UPDATE', 'SELECT') },
  { sql: 'UPDATE shop.a SET x = (SELECT COUNT(*) FROM shop.b)', needs: { ...on('a', 'UPDATE'), ...readsB } },
  { sql: 'UPDATE shop.a JOIN shop.b ON a.id = b.id SET x = y', needs: { ...on('a', 'UPDATE', 'SELECT'), ...readsB } },
  { sql: 'DELETE shop.a FROM shop.a JOIN shop.b ON x = -y', needs: { ...on('a', 'DELETE', 'SELECT'), ...readsB } },
  { sql: 'DELETE FROM shop.a ORDER BY x LIMIT 1', needs: on('a', 'DELETE', 'SELECT') },
  { sql: 'DELETE FROM shop.a', needs: on('a', 'DELETE') },
  { sql: 'TRUNCATE shop.a', needs: on('a', 'DROP') },
  { sql: 'OPTIMIZE TABLE shop.a', needs: on('a', 'SELECT', 'INSERT') },
  { sql: 'LOCK TABLES shop.a WRITE', needs: { 'LOCK TABLES ON shop.*': 1044, ...on('a', 'SELECT') } },
  { sql: 'CREATE DATABASE new', needs: { 'CREATE ON new.*': 1044 } },
  { sql: 'DROP DATABASE new', needs: { 'DROP ON new.*': 1044 } },
  { sql: 'CREATE TABLE shop.c LIKE shop.b', needs: { ...on('c', 'CREATE'), ...readsB }, undo: dropC },
  { sql: 'CREATE TABLE shop.c SELECT * FROM shop.b', needs: { ...on('*', 'CREATE', 'INSERT'), ...readsB } },
  { sql: 'CREATE OR REPLACE TABLE shop.c (id INT)', needs: on('c', 'CREATE', 'DROP'), undo: dropC },
  {
    sql: 'CREATE TABLE shop.c (id INT, FOREIGN KEY (id) REFERENCES b (id))',
    needs: { ...on('c', 'CREATE'), ...on('b', 'REFERENCES') },
    undo: 'CREATE OR REPLACE TABLE c (id INT)',
    notOnMariadb: true,
  },
  { sql: 'CREATE TABLE IF NOT EXISTS shop.c (id INT)', needs: on('c', 'CREATE') },
  { sql: 'ALTER TABLE shop.c ADD COLUMN z INT', needs: on('c', 'ALTER') },
  { sql: 'CREATE INDEX i ON shop.c (z)', needs: on('c', 'INDEX') },
  {
    sql: 'RENAME TABLE shop.c TO other.c',
    needs: { ...on('c', 'ALTER', 'DROP'), 'CREATE ON other.*': 1142, 'INSERT ON other.*': 1142 },
  },
  {
    sql: 'ALTER TABLE other.c RENAME shop.c',
    needs: { 'ALTER ON other.*': 1142, 'DROP ON other.*': 1142, ...on('*', 'CREATE', 'INSERT') },
  },
  { sql: 'DROP TABLE shop.c', needs: on('c', 'DROP') },
  { sql: 'UNDROP TABLE shop.c', needs: on('*', 'SELECT', 'DROP', 'CREATE', 'INSERT'), undo: dropC, notOnMariadb: true },
  { sql: 'CREATE TEMPORARY TABLE shop.t (id INT)', needs: { 'CREATE TEMPORARY TABLES ON shop.*': 1044 } },
  { sql: 'CREATE VIEW shop.u AS SELECT y FROM shop.b', needs: { ...on('*', 'CREATE VIEW'), ...readsB } },
  { sql: 'SHOW CREATE VIEW shop.u', needs: on('u', 'SHOW VIEW', 'SELECT') },
  { sql: 'DROP VIEW shop.u', needs: on('u', 'DROP') },
  {
    sql: 'CREATE DEFINER = bob VIEW shop.u AS SELECT 1',
    needs: { ...on('*', 'CREATE VIEW'), 'SUPER ON *.*': 1227 },
    undo: 'DROP VIEW u',
  },
  { sql: 'DESCRIBE shop.a', needs: on('a', 'INSERT') },
  { sql: 'SHOW INDEX FROM shop.a', needs: on('a', 'UPDATE') },
  { sql: 'SHOW CREATE TABLE shop.a', needs: on('a', 'SELECT') },
  { sql: 'SHOW TABLES FROM shop', needs: { 'DELETE ON shop.a': 1044 } },
  { sql: 'USE shop', needs: { 'DELETE ON shop.a': 1044 } },
  { sql: 'CREATE USER cy', needs: { 'CREATE USER ON *.*': 1227 } },
  { sql: "ALTER USER cy IDENTIFIED BY 'x'", needs: { 'CREATE USER ON *.*': 1227 } },
  { sql: 'RENAME USER cy TO di', needs: { 'CREATE USER ON *.*': 1227 } },
  { sql: 'DROP USER di', needs: { 'CREATE USER ON *.*': 1227 } },
  { sql: 'FLUSH PRIVILEGES', needs: { 'RELOAD ON *.*': 1227 } },
  { sql: 'GRANT SELECT ON shop.a TO bob', needs: on('a', 'SELECT', 'GRANT OPTION') },
  { sql: 'GRANT SELECT ON shop.* TO bob', needs: { 'SELECT ON shop.*': 1044, 'GRANT OPTION ON shop.*': 1044 } },
  { sql: 'REVOKE SELECT ON shop.* FROM bob', needs: { 'SELECT ON shop.*': 1044, 'GRANT OPTION ON shop.*': 1044 } },
  { sql: 'GRANT FILE ON *.* TO bob', needs: { 'FILE ON *.*': 1045, 'GRANT OPTION ON *.*': 1045 } },
];

/** 0 where the statement succeeds. */
export const codeOf = (attempt: Promise<unknown>): Promise<number> =>
  attempt.then(
    () => 0,
    ({ errno }) => errno,
  );

/** Runs the statement as ann without each of its grants, and then with all. Gives the codes, in the form of `needs`. */
export async function outcomesOf({ sql, needs, undo }: Case, root: Connection, connect: () => Promise<Connection>) {
  const codes: Record<string, number> = {};
  for (const lacking of [...Object.keys(needs), 'nothing']) {
    await root.query('REVOKE ALL PRIVILEGES, GRANT OPTION FROM ann');
    for (const grant of Object.keys(needs)) if (grant !== lacking) await root.query(`GRANT ${grant} TO ann`);
    const ann = await connect();
    codes[lacking] = await codeOf(ann.query(sql));
    await ann.end();
  }
  if (undo) await root.query(undo);
  return codes;
}
