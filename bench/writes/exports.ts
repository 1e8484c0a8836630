// Each engine writes a whole table to one file, which DuckDB then reads back. Only Quern syncs its file.
import { rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { quote } from '../engines/duckdb.ts';
import { startTable } from '../report.ts';
import { hits } from '../tables/hits.ts';
import { orders } from '../tables/orders.ts';
import { type Contest, digestOf, millisecondsOf, RACE_HEADINGS, raceCells } from './contest.ts';
import { fileRowsOf } from './loads.ts';

const READERS = { parquet: 'read_parquet(?)', csv: 'read_csv(?, allow_quoted_nulls = false, types = $types)' };

const megabytesOf = async (path: string): Promise<string> => ((await stat(path)).size / 1e6).toFixed(0);

export async function exports(contest: Contest, rows: number): Promise<void> {
  const tables = [hits, orders];
  for (const table of tables) await contest.fill(table, fileRowsOf(rows));
  const { theirs, own } = await contest.runners();
  const heading = `Export of ${fileRowsOf(rows).toLocaleString('en')} rows`;
  const printRow = startTable([heading, ...RACE_HEADINGS, 'DuckDB MB', 'Quern MB'], []);
  for (const table of tables) {
    const types = `[${table.columns.map((definition) => quote(definition.split(' ')[1]))}]`;
    for (const [format, reader] of Object.entries(READERS)) {
      const paths = ['theirs', 'own'].map((name) => join(contest.folder, `${name}.${format}`));
      const [theirPath, ownPath] = paths.map(quote);
      const theirMs = await millisecondsOf(() => theirs(`COPY ${table.name} TO ${theirPath}`));
      const theirSize = await megabytesOf(paths[0]);
      // Otherwise the disk would still be busy with it.
      await rm(paths[0]);
      const ownMs = await millisecondsOf(() => own(`SELECT * FROM ${table.name} INTO OUTFILE ${ownPath}`));
      printRow([`${table.name}.${format}`, ...raceCells(theirMs, ownMs), theirSize, await megabytesOf(paths[1])]);
      const source = reader.replace('$types', types).replace('?', () => ownPath);
      contest.expectSame(paths[1], await theirs(digestOf(table)), await theirs(digestOf(table, source)));
      await rm(paths[1]);
    }
  }
}
