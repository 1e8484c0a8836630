// The peak resident size of a new server that does one load, for a file and for ten times as much.
import { link, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { quote } from '../engines/duckdb.ts';
import { formatRatio, startTable } from '../report.ts';
import { generateFile } from '../tables/generate.ts';
import { hits } from '../tables/hits.ts';
import { createStatement } from '../tables/table.ts';
import type { Contest } from './contest.ts';
import { fileRowsOf, saveAs } from './loads.ts';

const FACTOR = 10;

async function peakMegabytes(contest: Contest, load: () => Promise<unknown>): Promise<number> {
  await load();
  const bytes = await contest.server.peakResidentBytes();
  await (await contest.quern.newRunner())('DROP TABLE hits PURGE');
  await contest.quern.stop();
  return bytes / 1e6;
}

export async function memory(contest: Contest, rows: number): Promise<void> {
  const { workspace, quern, duckdb } = contest;
  await duckdb.load(hits, await generateFile(hits, fileRowsOf(rows), workspace));
  const csv = await saveAs('csv', hits, contest);
  await duckdb.stop();
  const copies = join(contest.folder, 'copies');
  await mkdir(copies);
  for (let copy = 0; copy < FACTOR; copy++) await link(csv, join(copies, `${copy}.csv`));
  const loadText = (path: string) => async (): Promise<void> => {
    const run = await quern.newRunner();
    await run(createStatement(hits));
    await run(`LOAD DATA INFILE ${quote(path)} INTO TABLE hits`);
  };
  const parquetRows = [Math.round(rows / FACTOR), rows];
  const peaks: number[] = [];
  for (const path of [csv, join(copies, '*.csv')]) peaks.push(await peakMegabytes(contest, loadText(path)));
  for (const count of parquetRows) {
    const path = await generateFile(hits, count, workspace);
    peaks.push(await peakMegabytes(contest, () => quern.load(hits, path)));
  }
  const labels = [
    `hits.csv, ${fileRowsOf(rows).toLocaleString('en')} rows`,
    `hits.parquet, ${parquetRows[0].toLocaleString('en')} rows`,
  ];
  const printRow = startTable(['Peak memory', 'MB', `${FACTOR} times the rows`, 'ratio'], labels);
  for (const [index, label] of labels.entries()) {
    const [small, large] = peaks.slice(2 * index);
    printRow([label, small.toFixed(0), large.toFixed(0), formatRatio(large / small)]);
  }
}
