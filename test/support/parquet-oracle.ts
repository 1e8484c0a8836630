// Compares what a server reads from a Parquet file with what DuckDB does.
import { type DuckDBConnection, type DuckDBType, DuckDBTypeId } from '@duckdb/node-api';
import type { Connection } from 'mysql2/promise';

/** How DuckDB is asked for a column, and how either side's text becomes a value that can be compared. */
interface Reading {
  readonly sql: string;
  parse(text: Buffer): unknown;
}

const NESTED = [DuckDBTypeId.LIST, DuckDBTypeId.MAP, DuckDBTypeId.STRUCT];
const TIMES = [
  DuckDBTypeId.TIME,
  DuckDBTypeId.TIMESTAMP,
  DuckDBTypeId.TIMESTAMP_MS,
  DuckDBTypeId.TIMESTAMP_TZ,
  DuckDBTypeId.TIMESTAMP_NS,
];

/** Quern keeps six digits of a second, and prints them all. */
const plainTime = (text: Buffer): string =>
  String(text)
    .replace(/\+00$/, '')
    .replace(/(\.\d{0,6})\d*$/, (_, fraction) => fraction.replace(/\.?0*$/, ''));

const plainFloat = (text: Buffer): number => Number(String(text).replace(/inf$/, 'Infinity'));

/** Whole numbers may be too long for a double. */
const exactly = (_key: string, value: unknown, context?: { source?: string }): unknown =>
  typeof value === 'number' && /^-?\d+$/.test(context?.source ?? '') ? BigInt(context?.source ?? value) : value;

function readingOf(column: string, { typeId }: DuckDBType): Reading {
  if (NESTED.includes(typeId)) return { sql: `to_json(${column})`, parse: (text) => JSON.parse(String(text), exactly) };
  if (TIMES.includes(typeId)) return { sql: column, parse: plainTime };
  if (typeId === DuckDBTypeId.BOOLEAN) return { sql: `${column}::INT`, parse: String };
  if (typeId === DuckDBTypeId.FLOAT || typeId === DuckDBTypeId.DOUBLE)
    return { sql: `${column}::DOUBLE`, parse: plainFloat };
  return { sql: column, parse: (text) => text.toString('latin1') };
}

export interface BothReadings {
  readonly quern: unknown[][];
  readonly duckdb: unknown[][];
}

/** The first row of each has the names. `name` is the file's in the import folder, and the server has one thread. */
export async function readWithBoth(
  sql: Connection,
  name: string,
  duckdb: DuckDBConnection,
  path: string,
): Promise<BothReadings> {
  await duckdb.run("SET TimeZone = 'UTC'");
  const shape = await duckdb.run('FROM read_parquet($1) LIMIT 0', [path]);
  const types = shape.columnTypes();
  const readings = types.map((type, index) => readingOf(`#${index + 1}`, type));
  const asBytes = readings.map(({ sql }, index) =>
    types[index].typeId === DuckDBTypeId.BLOB ? sql : `encode(${sql}::VARCHAR)`,
  );
  const expected = await duckdb.runAndReadAll(`SELECT ${asBytes.join()} FROM read_parquet($1)`, [path]);

  const [, fields] = await sql.query('SELECT * FROM ? LIMIT 0', [name]);
  // A FLOAT is printed with only six digits.
  const columns = fields.map((field, index) =>
    types[index]?.typeId === DuckDBTypeId.FLOAT
      ? `CAST(${sql.escapeId(field.name, true)} AS DOUBLE)`
      : sql.escapeId(field.name, true),
  );
  const [found] = await sql.query({
    sql: `SELECT ${columns.join()} FROM ${sql.escape(name)}`,
    rowsAsArray: true,
    typeCast: (field) => field.buffer(),
  });

  const parsed = (row: readonly unknown[]) =>
    row.map((cell, index) => (cell instanceof Uint8Array ? readings[index].parse(Buffer.from(cell)) : cell));
  return {
    quern: [fields.map((field) => field.name), ...(found as unknown[][]).map(parsed)],
    duckdb: [shape.columnNames(), ...expected.getRowsJS().map(parsed)],
  };
}
