// UPDATE, DELETE and upsert of one row in a hundred, scattered over the whole table. Each runs three times, on other
// rows, straight after the one before, and the times are added up.
import { startTable } from '../report.ts';
import { hits } from '../tables/hits.ts';
import { orders } from '../tables/orders.ts';
import type { BenchTable } from '../tables/table.ts';
import { type Contest, digestOf, millisecondsOf, RACE_HEADINGS, raceCells } from './contest.ts';

const RUNS = 3;

interface Change {
  readonly name: string;
  /** Gives the statement for the rows that a condition picks. */
  sql(picked: string): string;
  duckdb?(picked: string): string;
}

const keyedOrders: BenchTable = { ...orders, columns: orders.columns.with(0, 'order_id BIGINT PRIMARY KEY') };
const otherColumns = orders.columns.slice(1).map((definition) => definition.split(' ')[0]);

/** Half of the batch's keys are new. */
const batchOf = (picked: string, share: number): string => `CREATE OR REPLACE TABLE batch AS
  SELECT order_id + CASE WHEN order_id % 200 < 100 THEN 0 ELSE ${(share + 1) * 1e9} END AS order_id,
  ${otherColumns.map((name) => (name === 'quantity' ? 'quantity + 1 AS quantity' : name))} FROM orders WHERE ${picked} AND order_id < 1000000000`;

const upsertOf = (name: string, columns: readonly string[]): Change => ({
  name,
  sql: () =>
    `INSERT INTO orders SELECT * FROM batch ON DUPLICATE KEY UPDATE ${columns.map((column) => `${column} = VALUES(${column})`)}`,
  duckdb: () =>
    `INSERT INTO orders SELECT * FROM batch ON CONFLICT DO UPDATE SET ${columns.map((column) => `${column} = excluded.${column}`)}`,
});

const WORK: readonly { table: BenchTable; key: string; changes: readonly Change[] }[] = [
  {
    table: hits,
    key: 'WatchID',
    changes: [
      { name: 'UPDATE a number', sql: (picked) => `UPDATE hits SET RegionID = RegionID + 1 WHERE ${picked}` },
      { name: 'UPDATE a string', sql: (picked) => `UPDATE hits SET URL = CONCAT(URL, '#seen') WHERE ${picked}` },
      { name: 'DELETE', sql: (picked) => `DELETE FROM hits WHERE ${picked}` },
    ],
  },
  {
    table: keyedOrders,
    key: 'order_id',
    changes: [
      {
        name: 'UPDATE',
        sql: (picked) => `UPDATE orders SET status = 'held', unit_price = unit_price + 1 WHERE ${picked}`,
      },
      upsertOf('upsert two columns', ['quantity', 'status']),
      upsertOf('upsert whole rows', otherColumns),
      { name: 'DELETE', sql: (picked) => `DELETE FROM orders WHERE ${picked}` },
    ],
  },
];

export async function changes(contest: Contest, rows: number): Promise<void> {
  for (const { table } of WORK) await contest.fill(table, rows);
  const { theirs, own } = await contest.runners();
  const labels = WORK.flatMap(({ table, changes }) => changes.map(({ name }) => `${table.name}: ${name}`));
  const printRow = startTable(
    [`1% of ${rows.toLocaleString('en')} rows, ${RUNS} times`, ...RACE_HEADINGS, 'first time'],
    labels,
  );
  let share = 0;
  for (const { table, key, changes } of WORK) {
    for (const { name, sql, duckdb } of changes) {
      const [theirMs, ownMs]: number[][] = [[], []];
      for (let run = 0; run < RUNS; run++) {
        const picked = `${key} % 100 = ${share++}`;
        if (duckdb) for (const prepare of [theirs, own]) await prepare(batchOf(picked, share));
        theirMs.push(await millisecondsOf(() => theirs((duckdb ?? sql)(picked))));
        ownMs.push(await millisecondsOf(() => own(sql(picked))));
      }
      const [theirTotal, ownTotal] = [theirMs, ownMs].map((times) => times.reduce((sum, ms) => sum + ms));
      printRow([`${table.name}: ${name}`, ...raceCells(theirTotal, ownTotal), raceCells(theirMs[0], ownMs[0])[2]]);
    }
    contest.expectSame(table.name, await theirs(digestOf(table)), await own(digestOf(table)));
  }
}
