// Column definitions and binary rows, against MariaDB's.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connectToDatabase } from './support/client.ts';
import { startListeningMariadb } from './support/mariadb-server.ts';
import { startTestServer } from './support/server.ts';
import { connectByWire } from './support/wire-client.ts';

/** Each column's type, then its values. */
const COLUMNS = [
  ['INT PRIMARY KEY AUTO_INCREMENT', '1', '2', '3'],
  ['TINYINT UNIQUE', '-128', '127'],
  ['TINYINT UNSIGNED NOT NULL', '0', '255', '1'],
  ['BOOLEAN', 'TRUE', 'FALSE'],
  ['SMALLINT', '-32768', '1'],
  ['MEDIUMINT', '-8388608', '8388607'],
  ['INT UNSIGNED', '4294967295', '0'],
  ['BIGINT', '-9223372036854775808', '1'],
  ['BIGINT UNSIGNED', '18446744073709551615', '0'],
  ['FLOAT', '1.1', '-3e38'],
  ['DOUBLE', '0.1', '-1e-300'],
  ['DECIMAL(10,2)', '-0.05', '99999999.99'],
  ['DECIMAL(5,0) UNSIGNED', '0', '99999'],
  ['DECIMAL(38,10)', '-1.5', '1234567890123456789012345678.0123456789'],
  ['DATE', "'1000-01-01'", "'9999-12-31'"],
  ['DATETIME', "'1969-12-31 23:59:59'", "'2024-02-29'"],
  ['DATETIME(6)', "'1969-12-31 23:59:59.000001'", "'2024-02-29 01:02:03'"],
  ['TIME(3)', "'-838:59:58.5'", "'00:00:00'", "'25:00:01'"],
  ['YEAR', '2155', '1901'],
  ['CHAR(3)', "'é'", "''"],
  ['VARCHAR(300)', "REPEAT('x', 300)", "'日本'"],
  ['VARBINARY(4)', "X'00FF'", "''"],
  ['TEXT', "'text'", "''"],
  ['BLOB', "X'FB'", "''"],
  ["ENUM('a', 'bc')", "'bc'", "'a'"],
];
const FIXED_FIELDS_BYTES = 12;
const BINARY_COLLATION = 63;

const servers: { readonly port: number; close(): Promise<void> }[] = [];

beforeAll(async () => {
  const quern = await startTestServer();
  servers.push(quern);
  await connectToDatabase(quern);
  const mariadb = await startListeningMariadb();
  servers.push(mariadb);
  const oracle = await mariadb.connect({});
  await oracle.query('CREATE DATABASE IF NOT EXISTS test');
  await oracle.end();
});
afterAll(async () => void (await Promise.all(servers.map((server) => server.close()))));

function definitionOf(packet: Buffer) {
  const fixed = packet.subarray(-FIXED_FIELDS_BYTES);
  return {
    names: packet.toString('utf8', 0, packet.length - FIXED_FIELDS_BYTES),
    isBinary: fixed.readUInt16LE(0) === BINARY_COLLATION,
    length: fixed.readUInt32LE(2),
    type: fixed[6],
    flags: fixed.readUInt16LE(7),
    decimals: fixed[9],
  };
}

async function fromBoth(setUp: readonly string[], query: string) {
  return Promise.all(
    servers.map(async ({ port }) => {
      const client = await connectByWire(port);
      for (const statement of setUp) expect((await client.query(statement)).error).toBeUndefined();
      const prepared = await client.prepare(query);
      const { columns, rows } = await client.execute(prepared.id);
      return {
        prepared: prepared.columns.map(definitionOf),
        columns: columns.map(definitionOf),
        rows: rows.map((row) => row.toString('hex')),
        textRows: (await client.query(query)).rows.map(String),
      };
    }),
  );
}

test('columns of every type', async () => {
  const rows = [1, 2, 3].map((row) => `(${COLUMNS.map((column) => column[row] ?? 'NULL')})`);
  const definitions = COLUMNS.map(([type], index) => `c${index} ${type}`);
  const setUp = [
    `CREATE TABLE t (${definitions}, KEY (c4, c5)) COLLATE utf8mb4_general_ci`,
    `INSERT INTO t VALUES ${rows}`,
  ];
  const [quern, mariadb] = await fromBoth(setUp, 'SELECT *, c1 AS other FROM t AS a ORDER BY c0');
  expect(quern).toEqual(mariadb);
});

test('expressions', async () => {
  const items =
    "COUNT(*), CAST(-1 AS UNSIGNED), 1.50 * 2, 1e0 / 3, SUM(2.5), CONCAT('a', 'b'), UNHEX('FF'), NULL, DATE '2024-01-02', TIME '-1:02:03.5'";
  const results = await fromBoth([], `SELECT ${items}`);
  const [quern, mariadb] = results.map(({ columns, rows }) => ({
    rows,
    columns: columns.map(({ type, isBinary, flags }) => ({ type, isBinary, isUnsigned: flags & 32 })),
  }));
  expect(quern).toEqual(mariadb);
});
