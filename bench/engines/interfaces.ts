// The ways in which a program asks Quern. Each is timed until the program holds the parsed rows.
import type { Connection, RowDataPacket } from 'mysql2/promise';
import type { Row } from '../answers.ts';
import { type Times, timeRuns } from './engine.ts';

export const INTERFACES = ['text', 'prepared', 'http'] as const;
export type Interface = (typeof INTERFACES)[number];

export interface Access {
  readonly connection: Connection;
  readonly queryUrl: string;
}

export interface Runs {
  readonly times: Times;
  readonly results: Row[][];
}

/** With these, the binary protocol's values lose nothing. */
export const EXACT_VALUES = { supportBigNumbers: true, dateStrings: true, jsonStrings: true };

export async function rowsOf(connection: Connection, sql: string): Promise<Row[]> {
  const options = { sql, rowsAsArray: true };
  const [rows] = await connection.query<(Row & RowDataPacket)[]>({
    ...options,
    typeCast: (field) => field.string('utf8'),
  });
  return rows;
}

async function timePrepared(sql: string, { connection }: Access): Promise<Runs> {
  const { times, results } = await timeRuns(() => connection.execute<RowDataPacket[][]>({ sql, rowsAsArray: true }));
  const asText = (row: unknown[]): Row => row.map((value) => (value === null ? null : String(value)));
  return { times, results: results.map(([rows]) => rows.map(asText)) };
}

async function timeHttp(sql: string, { queryUrl }: Access): Promise<Runs> {
  const { times, results } = await timeRuns(async () => {
    const text = await (await fetch(queryUrl, { method: 'POST', body: sql })).text();
    const { error } = JSON.parse(text);
    if (error) throw new Error(error.message);
    return text;
  });
  const withDigits = (_: string, value: unknown, written?: { source: string }) =>
    typeof value === 'number' ? written?.source : value;
  return { times, results: results.map((text) => JSON.parse(text, withDigits).rows.map(Object.values)) };
}

export const TIMERS: Readonly<Record<Interface, (sql: string, access: Access) => Promise<Runs>>> = {
  text: (sql, { connection }) => timeRuns(() => rowsOf(connection, sql)),
  prepared: timePrepared,
  http: timeHttp,
};
