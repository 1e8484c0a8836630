import { QuernError, typeKey } from '@quern/core';
import { MAX_NESTING, parse } from '@quern/sql';
import fc from 'fast-check';
import { expect, test } from 'vitest';

const STATEMENTS: [string, object][] = [
  [
    'SELECT DISTINCT d.t.*, a FROM d.t x WHERE a GROUP BY 1, TRUE HAVING b ORDER BY 2 DESC, a LIMIT 5, 10;',
    {
      body: {
        distinct: true,
        items: [{ kind: 'star', database: 'd', table: 't' }, { name: 'a' }],
        from: { table: { database: 'd', name: 't' }, alias: 'x' },
      },
      orderBy: [{ key: { position: 2 }, descending: true }, { descending: false }],
      limit: { offset: 5, count: 10 },
    },
  ],
  [
    'SELECT 1 FROM DUAL LIMIT 18446744073709551615 OFFSET 2',
    { body: { from: undefined }, limit: { offset: 2, count: 2 ** 53 - 1 } },
  ],
  ['((SELECT a FROM t ORDER BY a)) LIMIT 1', { body: { from: { kind: 'table' } }, orderBy: [{}], limit: { count: 1 } }],
  ['SELECT * FROM (SELECT * FROM numbers(3)) n (i)', { body: { from: { columnNames: ['i'] } } }],
  [
    'CREATE TEMPORARY TABLE t (a INT UNIQUE KEY, CONSTRAINT c PRIMARY KEY USING BTREE (a(2) DESC)) AS SELECT 1',
    {
      temporary: true,
      indexes: [{ kind: 'unique' }, { kind: 'primary', parts: [{ column: 'a', prefixLength: 2 }] }],
      select: { kind: 'select' },
    },
  ],
  [
    '/*!50001 CREATE ALGORITHM=UNDEFINED */ /*!50013 DEFINER=`root`@`localhost` SQL SECURITY DEFINER */ /*!50001 VIEW v (a) AS select 1 */',
    { kind: 'createView', columnNames: ['a'], sql: 'select 1' },
  ],
  [
    'ALTER TABLE t DROP KEY i, ADD INDEX (a)',
    { actions: [{ kind: 'dropIndex', name: 'i' }], indexes: [{ kind: 'plain' }] },
  ],
  ['EXECUTE s USING @a, 1', { kind: 'execute', parameters: [{}, {}] }],
  [
    'INSERT t (a, b) VALUES (1, DEFAULT), ()',
    { columns: ['a', 'b'], source: { rows: [[{}, { kind: 'default' }], []] } },
  ],
  ['INSERT INTO t SET a = 1, b = 2', { columns: ['a', 'b'], source: { rows: [[{ text: '1' }, { text: '2' }]] } }],
  ['INSERT INTO t (SELECT 1)', { columns: undefined, source: { kind: 'select' } }],
  [
    "CREATE TABLE IF NOT EXISTS t (a INT DEFAULT -1 NOT NULL COMMENT 'c') ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 ORDER BY (a)",
    {
      ifNotExists: true,
      columns: [{ default: { node: { text: '-1' } }, type: { nullable: false }, comment: 'c' }],
      sortKey: ['a'],
    },
  ],
  ['CREATE SCHEMA d CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin', { kind: 'createDatabase', name: 'd' }],
  ['DROP TABLE IF EXISTS a, d.b', { ifExists: true, names: [{ name: 'a' }, { database: 'd' }] }],
  [
    "LOAD DATA INFILE 'a.PARQUET' INTO TABLE t SET a = @A + 1",
    { file: { path: 'a.PARQUET' }, assignments: [{ column: 'a' }] },
  ],
  [
    `LOAD DATA LOCAL INFILE 'a.csv' INTO TABLE t FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '"' ESCAPED BY ''
     LINES TERMINATED BY '\\r\\n' IGNORE 1 LINES (a, @B)`,
    {
      file: {
        local: true,
        options: {
          clauses: { fieldTerminator: ',', enclosure: '"', escape: '', lineTerminator: '\r\n' },
          skipLines: 1,
        },
      },
      targets: [{ kind: 'column' }, { kind: 'variable', name: 'b' }],
    },
  ],
  [
    'SET GLOBAL a = ON, b = DEFAULT, @c := 1, @@D = x',
    {
      assignments: [
        { scope: 'global', value: { kind: 'string' } },
        { scope: 'global', value: { kind: 'default' } },
        { scope: 'user', name: 'c' },
        { scope: 'session', name: 'd', value: { kind: 'string' } },
      ],
    },
  ],
  ['/*!40101 SET NAMES utf8mb4 */', { assignments: [{ name: 'character_set_client' }, {}, {}, {}] }],
  ['/* nothing */', { kind: 'set', assignments: [] }],
  ["SHOW FULL COLUMNS FROM t IN d LIKE 'a%'", { table: { database: 'd', name: 't' }, full: true, like: 'a%' }],
  ['DESC t', { kind: 'showColumns' }],
  ['EXPLAIN ANALYZE SELECT 1', { kind: 'explain', analyze: true }],
  ['START TRANSACTION', { kind: 'begin' }],
];

function failureOf(sql: string | Buffer): unknown {
  try {
    parse(sql);
    return undefined;
  } catch (error) {
    return error;
  }
}

test.each(STATEMENTS)('%s', (sql, expected) => {
  expect(parse(sql)).toMatchObject(expected);
});

test.each([
  ['BOOL', 'tinyint(1)'],
  ['INT8 UNSIGNED', 'bigint unsigned'],
  ['INTEGER(11)', 'int'],
  ['NUMERIC', 'decimal(10,0)'],
  ['FLOAT(25)', 'double'],
  ['DOUBLE PRECISION', 'double'],
  ['TIMESTAMP(6)', 'timestamp(6)'],
  ['CHAR', 'char(1)'],
  ['NATIONAL CHARACTER VARYING(3)', 'varchar(3)'],
  ['VARCHAR(3) CHARACTER SET binary', 'varbinary(3)'],
  ['TEXT(64)', 'text'],
  ['BLOB(64)', 'tinyblob'],
  ['LONGTEXT', 'longtext'],
])('the type %s is %s', (written, name) => {
  const statement = parse(`CREATE TABLE t (a ${written} NOT NULL)`);
  expect(statement.kind === 'createTable' && typeKey(statement.columns[0].type)).toBe(name);
});

test.each([
  ['SELECT 1,\n2 FROM WHERE a', 1064, "near 'WHERE a' at line 2"],
  ["SELECT 'a", 1064, 'a quote is not closed'],
  ['SELECT 1 /*! + 1', 1064, 'a comment is not closed'],
  ["SELECT X'1'", 1064, "near 'X'1''"],
  ['SELECT 1; SELECT 2', 1064, "near 'SELECT 2'"],
  ['SELECT 1 LIMIT -1', 1064, 'expected a whole number'],
  [' ;', 1065, 'empty'],
  ["SELECT _utf8mb4 X'ff'", 1300, 'Invalid utf8mb4'],
  ['CREATE TABLE t (a DECIMAL(39))', 1426, 'Maximum is 38'],
  ['CREATE TABLE t (a DECIMAL(2, 3))', 1427, "'a'"],
  ['CREATE TABLE t (a CHAR(256))', 1074, 'max = 255'],
  ['CREATE TABLE t (a INT, b INT AS (a + 1))', 1235, 'generated'],
  ['CREATE FULLTEXT INDEX i ON t (a)', 1235, 'FULLTEXT'],
  ['CREATE OR REPLACE DATABASE d', 1235, 'OR REPLACE'],
  ['CREATE VIEW v AS SELECT a FROM t WITH CHECK OPTION', 1235, 'CHECK OPTION'],
  ['ALTER EVENT e DISABLE', 1235, 'ALTER'],
  ['ALTER TABLE t DROP PARTITION p', 1235, 'partitions'],
  ['CREATE TABLE t (a INT) CHARSET latin1', 1235, 'latin1'],
  ['CREATE TABLE t (a BIT)', 1235, 'BIT'],
  ["LOAD DATA INFILE 'a' INTO TABLE t FORMAT ORC", 1235, 'ORC'],
  ['CALL p()', 1235, 'CALL'],
])('refuses %s', (sql, code, message) => {
  expect(failureOf(sql)).toMatchObject({ code, message: expect.stringContaining(message) });
});

test.each([
  ['SELECT ', '('],
  ['SELECT ', 'NOT '],
  ['SELECT ', 'f('],
  ['SELECT ', 'CASE '],
  ['SELECT ', 'a BETWEEN 1 AND '],
  ['', '('],
  ['', 'SELECT * FROM ('],
  ['', 'WITH a AS ('],
])('limits the nesting of %s%s', (start, opening) => {
  expect(failureOf(start + opening.repeat(100 * MAX_NESTING))).toMatchObject({ kind: 'nestingTooDeep' });
});

test('lists may be far longer than the stack is deep', () => {
  const many = (item: string, separator: string): string => Array(200_000).fill(item).join(separator);
  expect(parse(`SELECT 1 WHERE ${many('a = 1', ' OR ')}`)).toHaveProperty('body.where.args.length', 200_000);
  expect(parse(`SELECT 1 WHERE a IN (${many('1', ',')})`)).toHaveProperty('body.where.args.length', 200_001);
  expect(parse(`INSERT t VALUES ${many("(1,'it''s')", ',')}`)).toHaveProperty('source.rows.length', 200_000);
});

test('a damaged statement parses or gets a coded error', () => {
  const split = (sql: string): string[] => sql.split(/\b/);
  const pieces = [
    ...STATEMENTS.flatMap(([sql]) => split(sql)),
    ...'\'"`\\\0\xff',
    '/*',
    '*/',
    '/*!',
    '--',
    'constructor',
  ];
  const edit = fc.tuple(fc.nat(), fc.nat(3), fc.array(fc.constantFrom(...pieces), { maxLength: 3 }));
  const property = fc.property(
    fc.constantFrom(...STATEMENTS),
    fc.array(edit, { minLength: 1, maxLength: 4 }),
    ([sql], edits) => {
      const parts = split(sql);
      for (const [at, removed, added] of edits) parts.splice(at % (parts.length + 1), removed, ...added);
      const failure = failureOf(Buffer.from(parts.join(''), 'latin1'));
      if (failure !== undefined) expect(failure).toBeInstanceOf(QuernError);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 10_000 });
});
