// Writes and exports of tables that are several times the heap.
import type { Connection, RowDataPacket } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startTestServer, type TestServer } from '../support/server.ts';

const columnsOf = (count: number, value: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => `${value(index)} AS c${index}`).join();

const wideValue = (index: number): string =>
  index % 4 === 0 ? `CONCAT('text ', (id + ${index}) % 5000)` : `id * ${index} * 1000003`;

const TABLES = [
  { name: 'wide', rows: 200_000, columns: columnsOf(104, wideValue) },
  { name: 'texts', rows: 20_000, columns: columnsOf(1, () => 'REPEAT(MD5(id), 400)') },
];

let server: TestServer;
let connection: Connection;

beforeAll(async () => {
  server = await startTestServer({ flags: ['--memory=128M'] });
  connection = await server.connect({ supportBigNumbers: true });
  await run('CREATE DATABASE d', 'USE d');
});
afterAll(() => server.close());

async function run(...statements: string[]): Promise<void> {
  for (const sql of statements) await connection.query(sql);
}

async function numbersOf(sql: string): Promise<number[]> {
  const [rows] = await connection.query<RowDataPacket[][]>({ sql, rowsAsArray: true });
  return rows.flat().map(Number);
}

describe.each(TABLES)('the table $name', ({ name, rows, columns }) => {
  const source = `SELECT id, ${columns} FROM (SELECT number * 7919 % ${rows} AS id FROM numbers(${rows})) ids`;
  const digestOf = (from: string) => numbersOf(`SELECT COUNT(*), SUM(id), SUM(CRC32(CONCAT(id, c0))) FROM ${from}`);

  test('is written in the order of its key', async () => {
    await run(`CREATE TABLE ${name} (PRIMARY KEY (id)) AS ${source}`);
    expect(await digestOf(name)).toEqual(await digestOf(`(${source}) made`));
    const [segments] = await numbersOf(`SELECT COUNT(*) FROM system.segments WHERE table_name = '${name}'`);
    expect(segments).toBeLessThan(200);
  });

  test('is exported and loaded', async () => {
    await run(`SELECT * FROM ${name} INTO OUTFILE '${name}.parquet'`);
    await run(`CREATE TABLE ${name}_copy AS SELECT * FROM '${name}.parquet'`);
    expect(await digestOf(`${name}_copy`)).toEqual(await digestOf(name));
  });

  test('is changed and compacted', async () => {
    await run(`UPDATE ${name} SET c0 = REVERSE(c0)`, `DELETE FROM ${name} WHERE id % 3 = 0`, `OPTIMIZE TABLE ${name}`);
    const expected = `(SELECT id, REVERSE(c0) AS c0 FROM (${source}) made WHERE id % 3 > 0) changed`;
    expect(await digestOf(name)).toEqual(await digestOf(expected));
  });
});
