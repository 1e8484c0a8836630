// The statements of clients that are not run here, taken from their sources, are sent to Quern and to MariaDB.
import { readFileSync } from 'node:fs';
import type { Connection, RowDataPacket } from 'mysql2/promise';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type MariadbServer, startMariadb } from '../support/mariadb-server.ts';
import { startTestServer, type TestServer } from '../support/server.ts';

type Rows = (string | null)[][];
type Answer = Rows | { errno: unknown };

const GROUPS = readFileSync(new URL('replayed/statements.sql', import.meta.url), 'utf8')
  .trim()
  .split('\n\n')
  .map((group) => group.split('\n'))
  .map(([title, ...statements]) => ({ client: title.split(/[:,]| against/)[0].slice(3), statements }));

const SET_UP = [
  'CREATE DATABASE shop',
  'USE shop',
  'CREATE TABLE customers (name VARCHAR(40) PRIMARY KEY)',
  `CREATE TABLE orders (
    id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY, customer VARCHAR(40) COMMENT 'Who pays', amount DECIMAL(12,2) NOT NULL,
    placed DATETIME(6), day DATE, ok BOOL DEFAULT 1, KEY by_customer (customer),
    CONSTRAINT by_customer FOREIGN KEY (customer) REFERENCES customers (name)) COMMENT 'Sales'`,
  'CREATE VIEW large_orders AS SELECT id, amount FROM orders WHERE amount > 10',
  "INSERT INTO customers VALUES ('ann'), ('bo')",
  `INSERT INTO orders (customer, amount, placed, day) VALUES
    ('ann', 10.5, '2024-01-02 03:04:05.123456', '2024-01-02'), ('bo', 7, '2024-01-02 03:04:59', '2024-01-02'),
    ('ann', 99.99, '2023-12-31 23:59:59', '2023-12-31'), (NULL, 1, '2024-05-19 12:00:00', '2024-05-19'), ('bo', 2, NULL, NULL)`,
];

const SQL_MODE =
  'ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION';
const [CHARSET, COLLATION] = ['utf8mb4', 'utf8mb4_0900_bin'];
const digits = expect.stringMatching(/^\d+$/);
const including = (...rows: unknown[][]) => expect.arrayContaining(rows.map((row) => expect.arrayContaining(row)));

/** Where the answer describes the server itself, or MySQL 8's is not MariaDB's. Each is found by a part of its text. */
const OWN_ANSWERS: Record<string, unknown> = {
  'mysql-connector-j': [
    [
      ...[
        '1',
        CHARSET,
        CHARSET,
        CHARSET,
        CHARSET,
        COLLATION,
        expect.stringMatching(/_bin$/),
        '',
        '28800',
        'Apache-2.0',
        '0',
      ],
      ...['67108864', '60', '0', SQL_MODE, 'UTC', '+00:00', 'REPEATABLE-READ', '28800'],
    ],
  ],
  '@@session.transaction_isolation': [['REPEATABLE-READ']],
  '@@session.transaction_read_only': [['0']],
  'SHOW DATABASES': [['information_schema'], ['performance_schema'], ['shop']],
  'SELECT USER()': [[expect.stringMatching(/^root@/)]],
  KEYWORDS: including(['SELECT'], ['WHERE']),
  '@@max_allowed_packet': [['67108864']],
  '@@GLOBAL.time_zone': [['+00:00', 'UTC', '00:00']],
  "time_zone = 'UTC'": [],
  partial_revokes: [['partial_revokes', 'OFF']],
  'SHOW GRANTS': [['GRANT ALL PRIVILEGES ON *.* TO `root`@`%` WITH GRANT OPTION']],
  'CONNECTION_ID()': [[digits]],
  '@@GLOBAL.character_set_server': [[CHARSET, COLLATION]],
  'SHOW ENGINES': [['Quern', 'DEFAULT', expect.any(String), 'YES', 'NO', 'YES']],
  'SHOW CHARSET': including([CHARSET, 'UTF-8 Unicode', COLLATION, '4']),
  'SHOW COLLATION': including([COLLATION, CHARSET, '309', 'Yes', 'NO PAD'], ['utf8mb4_general_ci', '45', 'PAD SPACE']),
  'SHOW PLUGINS': including(['mysql_native_password', 'ACTIVE', 'AUTHENTICATION']),
  'SHOW TABLE STATUS': including(['orders', 'Quern', '5', '6', COLLATION, 'Sales'], ['large_orders', 'VIEW']),
  'mysql.user': including(['%', 'root', 'Y', 'mysql_native_password']),
  'SHOW PRIVILEGES': including(['Select'], ['Process', 'Server Admin']),
  'SHOW GLOBAL STATUS': including(['Uptime', digits], ['Threads_connected', digits]),
  'information_schema.collations': including([COLLATION, CHARSET, '1'], ['utf8mb4_bin', CHARSET, '0']),
  'select $$': { errno: 1054 },
};

/** MariaDB keeps the widths of integers, quotes a default of NULL, and has other names for the same collation. */
const inMysqlTerms = (cell: string | null): string | null =>
  cell === 'NULL' ? null : (cell?.replace(/^bigint\(20\)/, 'bigint').replace('utf8mb4_nopad_bin', COLLATION) ?? null);

/** Where MariaDB's table has other columns after these. */
const SHARED_COLUMNS: Record<string, number> = { 'SELECT * FROM information_schema.COLUMNS': 20 };

const entryFor = <T>(entries: Record<string, T>, sql: string): T | undefined =>
  Object.entries(entries).find(([part]) => sql.toLowerCase().includes(part.toLowerCase()))?.[1];

async function answerOf(connection: Connection, sql: string): Promise<Answer> {
  try {
    const [rows] = await connection.query<RowDataPacket[][]>(sql);
    if (!Array.isArray(rows)) return [];
    const texts = rows.map((row) =>
      row.slice(0, entryFor(SHARED_COLUMNS, sql)).map((cell) => inMysqlTerms(cell === null ? null : String(cell))),
    );
    return /ORDER BY (?!a\.|c\.)/.test(sql) ? texts : texts.sort();
  } catch (error) {
    if (error instanceof Error && 'errno' in error) return { errno: error.errno };
    throw error;
  }
}

let servers: [TestServer, MariadbServer];
const OPTIONS = { charset: 'utf8mb4_bin', rowsAsArray: true, typeCast: false };

beforeAll(async () => {
  servers = await Promise.all([startTestServer(), startMariadb()]);
  for (const server of servers) {
    const connection = await server.connect(OPTIONS);
    for (const sql of SET_UP) await connection.query(sql);
    await connection.end();
  }
});

afterAll(() => Promise.all(servers.map((server) => server.close())));

test.each(GROUPS)('$client', async ({ statements }) => {
  const [quern, mariadb] = await Promise.all(servers.map((server) => server.connect({ ...OPTIONS, database: 'shop' })));
  for (const sql of statements) {
    const expected = entryFor(OWN_ANSWERS, sql) ?? (await answerOf(mariadb, sql));
    if (!sql.startsWith('KILL') && !entryFor(OWN_ANSWERS, sql)) expect.soft(expected, sql).toBeInstanceOf(Array);
    expect.soft(await answerOf(quern, sql), sql).toEqual(expected);
  }
  await Promise.all([quern.end(), mariadb.end()]);
});
