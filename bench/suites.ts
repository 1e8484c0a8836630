// `npm run bench`: the project's own query suites, on Quern and on DuckDB.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { findScalar } from '@quern/functions';
import { benchCommand, type CommonFlags, namesAmong, runCommand } from './command.ts';
import { DuckDb } from './engines/duckdb.ts';
import { Quern } from './engines/quern.ts';
import { ownServer } from './engines/quern-servers.ts';
import { parseQueries } from './queries.ts';
import { allRight, DEFAULT_SETTINGS, type Engines, type Variants } from './race.ts';
import { raceAll, summaryOf } from './report.ts';
import { generateFile } from './tables/generate.ts';
import { hits } from './tables/hits.ts';
import { orders } from './tables/orders.ts';
import { readings } from './tables/readings.ts';
import type { BenchTable } from './tables/table.ts';
import { openWorkspace, type Workspace } from './workspace.ts';

/** Its queries are in suites/NAME.sql, where `{rows}` stands for the number of rows. */
interface Suite {
  readonly table?: BenchTable;
  readonly defaultRows: number;
  readonly variants: Variants;
}

const uuidVariants = (findScalar('uuid')?.implementations ?? []).map((name) => [
  name,
  { function_implementation: name },
]);

const SUITES: Readonly<Record<string, Suite>> = {
  hits: { table: hits, defaultRows: 2_000_000, variants: DEFAULT_SETTINGS },
  orders: { table: orders, defaultRows: 2_000_000, variants: DEFAULT_SETTINGS },
  analysis: { table: orders, defaultRows: 2_000_000, variants: DEFAULT_SETTINGS },
  'pre-aggregation': {
    table: readings,
    defaultRows: 20_000_000,
    // Direct arrays would take the smallest case away from the hash tables that are being compared.
    variants: {
      adaptive: { disabled_optimizations: 'direct_aggregation' },
      never: { disabled_optimizations: 'direct_aggregation,pre_aggregation' },
      always: { disabled_optimizations: 'direct_aggregation,pre_aggregation_bypass' },
    },
  },
  uuid: { defaultRows: 100_000_000, variants: { adaptive: {}, ...Object.fromEntries(uuidVariants) } },
};

/** Suites may share a table. */
const loaded = new Set<BenchTable>();

/** The summary has a line for each variant. */
async function runSuite(name: string, rows: number, engines: Engines, workspace: Workspace) {
  const { table, variants } = SUITES[name];
  console.log(`\n== ${name}, ${rows.toLocaleString('en')} rows ==`);
  if (table && !loaded.has(table)) {
    loaded.add(table);
    const path = await generateFile(table, rows, workspace);
    await engines.duckdb.load(table, path);
    await engines.quern.load(table, path);
  }
  const text = await readFile(join(import.meta.dirname, 'suites', `${name}.sql`), 'utf8');
  const queries = parseQueries(text.replaceAll('{rows}', String(rows)));
  const laps = await raceAll(queries, engines, variants);
  return { laps, summary: Object.keys(variants).map((label, index) => `${name}, ${label}: ${summaryOf(laps, index)}`) };
}

async function runSuites(flags: CommonFlags & { only: string[] }): Promise<boolean> {
  const workspace = openWorkspace(flags.cache);
  await using duckdb = new DuckDb(workspace.scratchDir);
  await using quern = new Quern(ownServer(workspace.scratchDir, workspace.cacheDir, flags.workers));
  const results = [];
  for (const name of new Set(flags.only)) {
    results.push(await runSuite(name, flags.rows ?? SUITES[name].defaultRows, { quern, duckdb }, workspace));
  }
  console.log(`\n${results.flatMap(({ summary }) => summary).join('\n')}`);
  return results.every(({ laps }) => allRight(laps));
}

const names = Object.keys(SUITES);
const defaultRows = names.map((name) => `${SUITES[name].defaultRows} for ${name}`).join(', ');
const command = benchCommand('bench', defaultRows)
  .description("Runs the project's query suites on Quern and DuckDB, and checks every answer.")
  .option('--only <suites>', `some of ${names.join(',')}`, namesAmong(names), ['hits', 'orders', 'analysis']);
await runCommand(command, runSuites);
