// What a real client sees of types, encodings and very large statements.
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startTestServer, type TestServer } from './support/server.ts';

const [TINY, LONG_LONG] = [1, 8];

let server: TestServer;
let client: Connection;

beforeAll(async () => {
  server = await startTestServer({ threads: 1 });
  client = await server.connect({ rowsAsArray: true });
  await client.query('CREATE DATABASE d');
  await client.query('CREATE TABLE d.t (flag BOOLEAN, name TEXT)');
});

afterAll(() => server.close());

const rowsOf = async (sql: string) => (await client.query(sql))[0];

const repeated = (count: number, separator: string, part: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => part(index)).join(separator);

test('only a BOOLEAN column is sent as TINYINT(1)', async () => {
  const [, fields] = await client.query('SELECT flag, flag = 1, 1 < 2 FROM (SELECT flag FROM d.t) AS derived');
  expect(fields.map(({ columnType }) => columnType)).toEqual([TINY, LONG_LONG, LONG_LONG]);
  expect(fields.map(({ columnLength }) => columnLength)).toEqual([1, 1, 1]);
});

test('very wide expressions are answered, and those past the limit are refused', { timeout: 60_000 }, async () => {
  const anyOf = (count: number): string =>
    `SELECT number FROM numbers(3) WHERE ${repeated(count, ' OR ', (index) => `number = ${2 * index}`)}`;
  expect(await rowsOf(anyOf(50_000))).toEqual([[0], [2]]);
  await expect(rowsOf(anyOf(70_000))).rejects.toThrow('more than 65536 operators');
  const branches = repeated(20_000, ' ', (index) => `WHEN ${20_000 - index} THEN ${index}`);
  expect(await rowsOf(`SELECT CASE number ${branches} END FROM numbers(3)`)).toEqual([[null], [19_999], [19_998]]);
  const keys = repeated(2000, ', ', (index) => `number % ${2 * index + 2} % 2`);
  expect(await rowsOf(`SELECT COUNT(*) FROM numbers(3) GROUP BY ${keys} ORDER BY 1`)).toEqual([[1], [2]]);
});

test('long IN lists are answered', { timeout: 60_000 }, async () => {
  const among = (value: string, item: (index: number) => string): Promise<unknown> =>
    rowsOf(`SELECT number FROM numbers(5) WHERE ${value} IN (${repeated(100_000, ', ', item)}) ORDER BY 1`);
  expect(await among('number', (index) => `${3 * index}`)).toEqual([[0], [3]]);
  expect(await among("(number, CONCAT('n', number))", (index) => `(${index}, 'n${index & ~1}')`)).toEqual([
    [0],
    [2],
    [4],
  ]);
});
