import { expect, test } from 'vitest';
import { openShop } from './shop.ts';
import { fixture, HOST } from './workstation.ts';

/** Debian's packages belong to Debian's Python, which may not be the first on the PATH. */
const PYTHON = '/usr/bin/python3';
const station = await openShop();

async function observe(scenario: string): Promise<unknown> {
  const args = [fixture('programs/python_clients.py'), HOST, `${station.port}`, scenario];
  return JSON.parse(String(await station.run(PYTHON, args)));
}

test('SQLAlchemy reflects tables, views, keys and comments', async () => {
  expect(await observe('reflection')).toMatchObject({
    schemas: expect.arrayContaining(['information_schema', 'shop']),
    tables: ['customers', 'orders'],
    views: ['totals'],
    columns: [
      ['id', 'BIGINT UNSIGNED', false, null],
      ['customer_id', 'INTEGER UNSIGNED', true, null],
      ['amount', 'DECIMAL(12, 2)', false, "'1.50'"],
      ['placed', 'DATETIME(6)', true, null],
      ['state', "ENUM('open','paid')", false, "'open'"],
      ['receipt', 'BLOB', true, null],
    ],
    viewColumns: ['customer_id', 'total'],
    primaryKey: ['id'],
    foreignKeys: [
      { name: 'buyer', constrained_columns: ['customer_id'], referred_table: 'customers', referred_columns: ['id'] },
    ],
    indexes: expect.arrayContaining([{ name: 'by_time', column_names: ['placed', 'state'], unique: false }]),
    unique: [{ name: 'by_name', column_names: ['name'] }],
    checks: ['positive'],
    comments: ['who buys', 'as they write it'],
    autoIncrement: true,
    hasMissing: false,
    joined: [['Ann', '10.50']],
  });
});

test('PyMySQL gets back the values that it wrote', async () => {
  expect(await observe('driver')).toEqual({
    inserted: 2,
    same: true,
    types: ['int', 'Decimal', 'float', 'str', 'bytes', 'date', 'datetime', 'timedelta'],
    duplicate: 1062,
    streamed: 199_990_000,
  });
});

test("SQLAlchemy's ORM creates, changes and queries related objects", async () => {
  expect(await observe('mapping')).toEqual({
    authors: [[1, 'Ada L', true, [{ pages: 10 }, { pages: 300 }]]],
    longBooks: 1,
    remains: false,
  });
});

test('pandas writes and reads frames', async () => {
  expect(await observe('frames')).toEqual({
    types: ['int64', 'float64', 'object', 'datetime64[ns]'],
    grouped: [{ s: "é'😀", f: 3, n: 2 }],
    chunks: [3, 1],
  });
});

test('pandas keeps gaps in categories, integers, flags and dates, and their columns are reflected', async () => {
  expect(await observe('gaps')).toEqual({
    columns: ['VARCHAR(5) COLLATE utf8mb4_0900_ai_ci', 'BIGINT', 'TINYINT(1)', 'DATE', 'TIMESTAMP'].map((type) => [
      type,
      true,
    ]),
    csv: ['0,a,1.0,1.0,2024-02-29,2024-01-01 01:00:00', '1,,,,,'],
  });
});
