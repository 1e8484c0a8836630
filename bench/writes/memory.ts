// The peak resident size of a new server that does one load, for a file and for ten times as much.
import { link, mkdir } from 'node:fs/promises';
import { extname, join } from 'node:path';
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

/** Gives a pattern for several names of one file. */
async function copiesOf(path: string, { folder }: Contest): Promise<string> {
  const copies = join(folder, `copies${extname(path)}`);
  await mkdir(copies);
  for (let copy = 0; copy < FACTOR; copy++) await link(path, join(copies, copy + extname(path)));
  return join(copies, `*${extname(path)}`);
}

export async function memory(contest: Contest, rows: number): Promise<void> {
  const { workspace, quern, duckdb } = contest;
  const parquet = await generateFile(hits, fileRowsOf(rows), workspace);
  await duckdb.load(hits, parquet);
  const csv = await saveAs('csv', hits, contest);
  await duckdb.stop();
  const loadText = async (path: string): Promise<void> => {
    const run = await quern.newRunner();
    await run(createStatement(hits));
    await run(`LOAD DATA INFILE ${quote(path)} INTO TABLE hits`);
  };
  const lines: string[][] = [];
  for (const path of [csv, parquet]) {
    const peakOf = (files: string) =>
      peakMegabytes(contest, () => (path === csv ? loadText(files) : quern.load(hits, files)));
    const [small, large] = [await peakOf(path), await peakOf(await copiesOf(path, contest))];
    lines.push([`hits${extname(path)}`, small.toFixed(0), large.toFixed(0), formatRatio(large / small)]);
  }
  const heading = `Peak memory, ${fileRowsOf(rows).toLocaleString('en')} rows`;
  lines.forEach(startTable([heading, 'MB', `${FACTOR} times the rows`, 'ratio'], []));
}
