// One row a commit from ten connections, and then a scan of what that left.
import { setTimeout } from 'node:timers/promises';
import { hotMs, timeRuns } from '../engines/engine.ts';
import { formatRatio, startTable } from '../report.ts';
import type { BenchTable } from '../tables/table.ts';
import { type Contest, digestOf, millisecondsOf, RACE_HEADINGS, type Run, raceCells } from './contest.ts';

const CONNECTIONS = 10;
const ROWS_PER_INSERT = 500;
const SETTLING_MS = 60_000;
const SCAN_ROUNDS = 20;
const COLUMNS = ['happened DATETIME', 'user_id INT', 'page TEXT', 'amount DECIMAL(10,2)'];
const TABLES: readonly Pick<BenchTable, 'name' | 'columns'>[] = [
  { name: 'events', columns: ['id BIGINT NOT NULL', ...COLUMNS] },
  { name: 'keyed_events', columns: ['id BIGINT PRIMARY KEY', ...COLUMNS] },
];

function rowOf(id: number): string {
  const happened = new Date(Date.UTC(2026, 0, 1) + id * 1000).toISOString().slice(0, 19).replace('T', ' ');
  return `(${id}, '${happened}', ${(id * 7919) % 5003}, '/products/${(id * 31) % 997}', ${((id * 37) % 10_000) / 100})`;
}

/** Each connection takes the next id when it is free, so ids arrive nearly in order. */
function insertAll(connections: readonly Run[], table: string, count: number): Promise<number> {
  let next = 0;
  const insertSome = async (run: Run): Promise<void> => {
    while (next < count) await run(`INSERT INTO ${table} VALUES ${rowOf(next++)}`);
  };
  return millisecondsOf(() => Promise.all(connections.map(insertSome)));
}

/** The best time on each table, taken in turn. */
async function scanMs(run: Run, tables: readonly string[]): Promise<number[]> {
  const best = tables.map(() => Number.POSITIVE_INFINITY);
  for (let round = 0; round < SCAN_ROUNDS; round++) {
    for (const [index, table] of tables.entries()) {
      const { times } = await timeRuns(() =>
        run(`SELECT page, SUM(amount) FROM ${table} GROUP BY page ORDER BY 2 DESC, 1 LIMIT 5`),
      );
      best[index] = Math.min(best[index], hotMs(times));
    }
  }
  return best;
}

export async function inserts(contest: Contest, rows: number): Promise<void> {
  const count = Math.ceil(rows / ROWS_PER_INSERT);
  const [theirs, own]: Run[][] = [[], []];
  for (let made = 0; made < CONNECTIONS; made++) {
    theirs.push(await contest.duckdb.newRunner());
    own.push(await contest.quern.newRunner());
  }
  const printRow = startTable([`${count.toLocaleString('en')} one-row INSERTs`, ...RACE_HEADINGS], []);
  for (const table of TABLES) {
    for (const run of [theirs[0], own[0]]) await run(`CREATE TABLE ${table.name} (${table.columns})`);
    const theirMs = await insertAll(theirs, table.name, count);
    printRow([table.name, ...raceCells(theirMs, await insertAll(own, table.name, count))]);
    contest.expectSame(table.name, await theirs[0](digestOf(table)), await own[0](digestOf(table)));
  }
  await setTimeout(SETTLING_MS);
  const printScan = startTable(['Scan a minute later', 'bulk ms', 'row by row ms', 'ratio'], []);
  for (const { name, columns } of TABLES) {
    await own[0](`CREATE TABLE bulk_${name} (${columns})`);
    await own[0](`INSERT INTO bulk_${name} VALUES ${Array.from({ length: count }, (_, id) => rowOf(id))}`);
    const [bulkMs, ownMs] = await scanMs(own[0], [`bulk_${name}`, name]);
    printScan([name, bulkMs.toFixed(2), ownMs.toFixed(2), formatRatio(ownMs / bulkMs)]);
  }
}
