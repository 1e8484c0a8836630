// Random upserts over few keys, so that rows collide in every way. MariaDB, which takes them one by one, must agree.
import type { Connection, ResultSetHeader } from 'mysql2/promise';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Choices } from './random/choices.ts';
import { connectToDatabase, rowsOf } from './support/client.ts';
import { type MariadbServer, startMariadb } from './support/mariadb-server.ts';
import { startTestServer, type TestServer } from './support/server.ts';

const STATEMENTS = 60;
const KEYS = [
  'PRIMARY KEY (a)',
  'UNIQUE (s)',
  'UNIQUE (b, s(1))',
  'PRIMARY KEY (a), UNIQUE (b)',
  'UNIQUE (b), UNIQUE (s), UNIQUE (a)',
];
const ASSIGNMENTS = [
  'n = (n * 3 + VALUES(n)) % 1000',
  'n = GREATEST(n, VALUES(n))',
  'n = VALUES(n), s = VALUES(s)',
  'a = VALUES(a), b = VALUES(b), n = n + 1',
  'a = (a + 7) % 30, n = a',
  'b = IF(VALUES(n) = 0, NULL, b), n = n + 1',
];

let server: TestServer;
let mariadb: MariadbServer;
let connections: Connection[];

beforeAll(async () => {
  [server, mariadb] = await Promise.all([startTestServer({ workers: 2 }), startMariadb()]);
  connections = [await connectToDatabase(server), await mariadb.connect({ database: 'test', rowsAsArray: true })];
});

afterAll(() => Promise.all([server.close(), mariadb.close()]));

/** Each REPLACE stores a value that no row had, since MariaDB does not count a row that replaces its like. */
function statementOf(choices: Choices, step: number): string {
  const kind = choices.pick(['ignore', 'replace', 'update', 'update', 'ignoring update', 'delete']);
  if (kind === 'delete') return `DELETE FROM t WHERE a % 3 = ${choices.integer(0, 2)}`;
  const orNull = (value: string | number) => (choices.chance(0.2) ? 'NULL' : value);
  const rows = choices.list(1, choices.pick([1, 4, 12]), (row) => {
    const text = `'${choices.pick([...'aAbBcdef'])}${choices.pick([...'xXyz'])}'`;
    const n = kind === 'replace' ? 10_000 + 100 * step + row : choices.integer(0, 4);
    return `(${choices.integer(0, 29)}, ${orNull(choices.integer(0, 19))}, ${orNull(text)}, ${n})`;
  });
  const verb = kind === 'replace' ? 'REPLACE' : kind === 'update' ? 'INSERT' : 'INSERT IGNORE';
  const update = kind.endsWith('update') ? ` ON DUPLICATE KEY UPDATE ${choices.pick(ASSIGNMENTS)}` : '';
  return `${verb} INTO t VALUES ${rows.join()}${update}`;
}

async function effectOf(sql: string, connection: Connection): Promise<unknown> {
  const outcome = await connection.query<ResultSetHeader>(sql).then(
    ([{ affectedRows, info }]) => [affectedRows, info.replace(/ +Warnings.*/, '')],
    ({ errno, message }) => (errno === 1062 ? errno : message),
  );
  return { outcome, rows: (await rowsOf(connection, 'SELECT * FROM t')).map(String).sort() };
}

test.each(KEYS)('upserts agree with MariaDB under %s', async (keys) => {
  const choices = Choices.seeded(1 + KEYS.indexOf(keys));
  const columns = 'a INT NOT NULL, b INT, s VARCHAR(2) COLLATE utf8mb4_general_ci, n INT';
  for (const connection of connections) await connection.query(`CREATE OR REPLACE TABLE t (${columns}, ${keys})`);
  for (let step = 0; step < STATEMENTS; step++) {
    const sql = statementOf(choices, step);
    const [actual, expected] = await Promise.all(connections.map((connection) => effectOf(sql, connection)));
    expect(actual, sql).toEqual(expected);
  }
});
