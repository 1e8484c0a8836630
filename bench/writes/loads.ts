// Each engine loads the same text file into an empty table, durably.
import { open, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { quote } from '../engines/duckdb.ts';
import { startTable } from '../report.ts';
import { generateFile } from '../tables/generate.ts';
import { hits } from '../tables/hits.ts';
import { orders } from '../tables/orders.ts';
import { type BenchTable, createStatement } from '../tables/table.ts';
import { type Contest, digestOf, millisecondsOf, RACE_HEADINGS, raceCells } from './contest.ts';

/** DuckDB's options, for writing and for reading. */
const FORMATS = { csv: 'FORMAT csv, HEADER', tsv: "FORMAT csv, DELIMITER '\t', HEADER", jsonl: 'FORMAT json' };

export const fileRowsOf = (rows: number): number => Math.round(rows / 5);

/** The table must be in DuckDB. */
export async function saveAs(format: keyof typeof FORMATS, { name }: BenchTable, contest: Contest): Promise<string> {
  const path = join(contest.folder, `${name}.${format}`);
  await (await contest.duckdb.connection()).run(`COPY ${name} TO ${quote(path)} (${FORMATS[format]})`);
  // Otherwise the disk would be busy with it while an engine is timed.
  await using file = await open(path);
  await file.sync();
  return path;
}

export async function loads(contest: Contest, rows: number): Promise<void> {
  const tables = [hits, orders];
  for (const table of tables)
    await contest.duckdb.load(table, await generateFile(table, fileRowsOf(rows), contest.workspace));
  const { theirs, own } = await contest.runners();
  const printRow = startTable([`Load of ${fileRowsOf(rows).toLocaleString('en')} rows`, 'MB', ...RACE_HEADINGS], []);
  for (const table of tables) {
    const copy = { ...table, name: 'loaded' };
    for (const format of ['csv', 'tsv', 'jsonl'] as const) {
      const path = await saveAs(format, table, contest);
      for (const run of [theirs, own]) await run(createStatement(copy));
      const options = `${FORMATS[format]}${format === 'jsonl' ? '' : ', ALLOW_QUOTED_NULLS false'}`;
      const theirMs = await millisecondsOf(() => theirs(`COPY loaded FROM ${quote(path)} (${options}); CHECKPOINT`));
      const ownMs = await millisecondsOf(() => own(`LOAD DATA INFILE ${quote(path)} INTO TABLE loaded`));
      printRow([`${table.name}.${format}`, ((await stat(path)).size / 1e6).toFixed(0), ...raceCells(theirMs, ownMs)]);
      contest.expectSame(path, await theirs(digestOf(table)), await own(digestOf(copy)));
      for (const run of [theirs, own]) await run('DROP TABLE loaded');
      await rm(path);
    }
  }
}
