// Runs sqllogictest files as MySQL would, on a server of its own, and prints each file's failures and pass rate.
import { readFile } from 'node:fs/promises';
import { Command, InvalidArgumentError } from 'commander';
import type { Connection, RowDataPacket } from 'mysql2/promise';
import { startTestServer, type TestServer } from '../support/server.ts';
import { SCRIPT_CONNECTION } from '../support/sql-script.ts';
import { type Query, recordsOf, type Statement } from './records.ts';
import { printResult } from './results.ts';

/** What is wrong with the server's answer, if anything. */
async function faultOf(record: Statement | Query, connection: Connection): Promise<string | undefined> {
  try {
    const [rows, fields] = await connection.query<RowDataPacket[]>(record.sql);
    if (record.kind === 'statement') return record.mustFail ? 'expected an error' : undefined;
    if (fields?.length !== record.types.length) return `expected ${record.types.length} columns`;
    const cells = rows.map((row) => Object.values(row));
    const [expected, actual] = [record.expected, printResult(cells, record)].map((lines) => lines.join(' | '));
    return actual === expected ? undefined : `expected ${expected}\nreceived ${actual}`;
  } catch (error) {
    if (!(error instanceof Error && 'sqlState' in error && 'errno' in error)) throw error;
    return record.kind === 'statement' && record.mustFail ? undefined : `ERROR ${error.errno}: ${error.message}`;
  }
}

/** Gives whether every record passed. */
async function runFile(path: string, server: TestServer): Promise<boolean> {
  const records = [...recordsOf(await readFile(path, 'utf8'))];
  const connection = await server.connect(SCRIPT_CONNECTION);
  for (const sql of ['CREATE DATABASE test', 'USE test']) await connection.query(sql);
  const failed = { query: 0, statement: 0 };
  for (const record of records) {
    const fault = await faultOf(record, connection);
    if (fault === undefined) continue;
    failed[record.kind]++;
    console.log(`${path}:${record.line}\n${`${record.sql}\n${fault}`.replace(/^/gm, '  ')}`);
  }
  await connection.query('DROP DATABASE test');
  await connection.end();
  const queries = records.filter(({ kind }) => kind === 'query').length;
  const passed = queries - failed.query;
  const percent = queries > 0 ? Math.floor((passed * 10_000) / queries) / 100 : 100;
  console.log(`${path}: ${passed} of ${queries} queries passed (${percent}%), ${failed.statement} statements failed`);
  return failed.query + failed.statement === 0;
}

function parseCount(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

await new Command('sqllogictest')
  .argument('<files...>', 'sqllogictest files, each of which starts in an empty database')
  .option('--workers <count>', 'worker processes, or 0 for one node', parseCount, 0)
  .action(async (paths: string[], { workers }: { workers: number }) => {
    const server = await startTestServer({ workers });
    try {
      for (const path of paths) if (!(await runFile(path, server))) process.exitCode = 1;
    } finally {
      await server.close();
    }
  })
  .parseAsync();
