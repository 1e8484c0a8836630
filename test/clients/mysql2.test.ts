import { Readable } from 'node:stream';
import { createPool, type ResultSetHeader, type RowDataPacket } from 'mysql2/promise';
import { afterAll, expect, test } from 'vitest';
import { openShop } from './shop.ts';
import { HOST } from './workstation.ts';

const { port } = await openShop();
const pool = createPool({
  host: HOST,
  port,
  user: 'root',
  database: 'shop',
  timezone: 'Z',
  supportBigNumbers: true,
  multipleStatements: true,
  connectionLimit: 4,
});
afterAll(() => pool.end());

test.each(['query', 'execute'] as const)('%s writes and reads JavaScript values', async (method) => {
  const row = {
    huge: '18446744073709551615',
    exact: '-1.250',
    wide: 0.1,
    note: "o'x\\ ? 😀",
    bytes: Buffer.from([0, 255, 39]),
    moment: new Date('2024-01-02T03:04:05.678Z'),
    absent: null,
  };
  await pool.query(`CREATE TABLE by_${method} (id SERIAL, huge BIGINT UNSIGNED, exact DECIMAL(6, 3), wide DOUBLE,
    note TEXT, bytes BLOB, moment DATETIME(3), absent INT, document JSON)`);
  const values = [...Object.values(row), JSON.stringify({ a: [1] })];
  const send = method === 'query' ? pool.query.bind(pool) : pool.execute.bind(pool);
  const [written] = await send(`INSERT INTO by_${method} VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)`, values);
  expect(written).toMatchObject({ affectedRows: 1, insertId: 1 });
  const [rows] = await send(`SELECT * FROM by_${method} WHERE moment = ? LIMIT ?`, [row.moment, 5]);
  expect(rows).toEqual([{ id: 1, ...row, document: { a: [1] } }]);
});

test('a pool serves many statements at once', async () => {
  const numbers = Array.from({ length: 40 }, (_, index) => index);
  const results = await Promise.all(
    numbers.map((number) => pool.execute<RowDataPacket[]>('SELECT ? + 1 AS n', [number])),
  );
  expect(results.map(([[{ n }]]) => n - 1)).toEqual(numbers);
});

test('several statements give several results', async () => {
  const [results] = await pool.query('SET @a = 2; SELECT @a AS a; SELECT name FROM customers WHERE id = 1');
  expect(results).toMatchObject([{ affectedRows: 0 }, [{ a: 2 }], [{ name: 'Ann' }]]);
});

test('an update tells matched rows from changed ones', async () => {
  const [header] = await pool.query<ResultSetHeader>("UPDATE orders SET state = 'paid' WHERE id < 3");
  expect(header).toMatchObject({ affectedRows: 2, changedRows: 1 });
});

test('columns can be nested under their tables', async () => {
  const sql = 'SELECT o.id, c.id FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.id = 2';
  expect((await pool.query({ sql, nestTables: true }))[0]).toEqual([{ o: { id: 2 }, c: { id: 1 } }]);
});

test('a stream goes in as a local file, and comes out as rows', async () => {
  await pool.query('CREATE TABLE counted (n INT)');
  const lines = Array.from({ length: 5000 }, (_, index) => `${index}\n`);
  await pool.query({
    sql: "LOAD DATA LOCAL INFILE 'lines' INTO TABLE counted",
    infileStreamFactory: () => Readable.from(lines.map((line) => Buffer.from(line))),
  });
  const rows = await pool.pool.query('SELECT n FROM counted ORDER BY n').stream().toArray();
  expect(rows.map(({ n }) => `${n}\n`)).toEqual(lines);
});

test("errors have MySQL's names", async () => {
  await expect(pool.execute('INSERT INTO customers (name) VALUES (?)', ['Ann'])).rejects.toMatchObject({
    code: 'ER_DUP_ENTRY',
    sqlState: '23000',
  });
});
