// Kinds of wrong answer that users of other analytical databases have reported. Each case links to one such report.
import { readFileSync } from 'node:fs';
import type { RowDataPacket } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startTestServer, type TestServer } from './support/server.ts';
import { SCRIPT_CONNECTION } from './support/sql-script.ts';

type Row = readonly (string | null)[];

interface Fault {
  readonly id: string;
  readonly kind: string;
  readonly setup: readonly string[];
  readonly query: string;
  readonly expected: readonly Row[];
  readonly ordered: boolean;
}

const FAULTS: Fault[] = JSON.parse(readFileSync(new URL('reported-faults.json', import.meta.url), 'utf8'));

describe.concurrent.each([
  { name: 'on one node', options: {} },
  { name: 'on two workers', options: { workers: 2, threads: 1 } },
])('$name', ({ options }) => {
  let server: TestServer;

  beforeAll(async () => {
    server = await startTestServer(options);
  });

  afterAll(() => server.close());

  test.each(FAULTS)('$id', async ({ id, kind, setup, query, expected, ordered }) => {
    const connection = await server.connect(SCRIPT_CONNECTION);
    const database = id.replaceAll('-', '_');
    for (const sql of [`CREATE DATABASE ${database}`, `USE ${database}`, ...setup]) await connection.query(sql);
    const [rows] = await connection.query<RowDataPacket[]>(query);
    const actual = rows.map((row) => Object.values(row).map((cell) => cell?.toString() ?? null));
    const arranged = (result: readonly Row[]) => (ordered ? result : result.toSorted());
    expect(arranged(actual), kind).toEqual(arranged(expected));
  });
});
