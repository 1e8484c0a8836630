// `npm run bench:tpch`: TPC-H's queries over generated tables of its shape, on Quern and on DuckDB.
import { readFile } from 'node:fs/promises';
import { benchCommand, type CommonFlags, runCommand } from './command.ts';
import { DuckDb } from './engines/duckdb.ts';
import { Quern } from './engines/quern.ts';
import { ownServer } from './engines/quern-servers.ts';
import { parseQueries } from './queries.ts';
import { allRight, DEFAULT_SETTINGS } from './race.ts';
import { raceAll, summaryOf } from './report.ts';
import { generateFile } from './tables/generate.ts';
import { tpchTables } from './tables/tpch.ts';
import { DEFAULT_ORDERS, QUERIES_OPTION } from './tpch-suite.ts';
import { openWorkspace } from './workspace.ts';

async function benchmark(flags: CommonFlags & { queries: string }): Promise<boolean> {
  const queries = parseQueries(await readFile(flags.queries, 'utf8'));
  const workspace = openWorkspace(flags.cache);
  await using duckdb = new DuckDb(workspace.scratchDir);
  await using quern = new Quern(ownServer(workspace.scratchDir, workspace.cacheDir, flags.workers));
  for (const table of tpchTables) {
    const path = await generateFile(table, flags.rows ?? DEFAULT_ORDERS, workspace);
    await duckdb.load(table, path);
    await quern.load(table, path);
  }
  const laps = await raceAll(queries, { quern, duckdb }, DEFAULT_SETTINGS);
  console.log(`\n${summaryOf(laps, 0)}`);
  return allRight(laps);
}

const command = benchCommand('bench:tpch', `${DEFAULT_ORDERS} orders, which is scale 3`)
  .description("Runs TPC-H's queries on Quern and DuckDB, and checks every answer.")
  .addOption(QUERIES_OPTION);
await runCommand(command, benchmark);
