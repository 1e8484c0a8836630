// `npm run bench:memory`: ClickBench and TPC-H on a server with little memory, against one with its default.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { findSuite, SUITE_OPTION } from './clickbench/suite.ts';
import { benchCommand, type CommonFlags, namesAmong, runCommand } from './command.ts';
import { DuckDb } from './engines/duckdb.ts';
import { firstMs, hotMs, type Times } from './engines/engine.ts';
import { Quern } from './engines/quern.ts';
import { ownServer } from './engines/quern-servers.ts';
import { parseQueries, type Query } from './queries.ts';
import { allRight, DEFAULT_SETTINGS, type Lap } from './race.ts';
import { formatRatio, raceAll, summaryOf } from './report.ts';
import { generateFile } from './tables/generate.ts';
import { hits } from './tables/hits.ts';
import type { BenchTable } from './tables/table.ts';
import { tpchTables } from './tables/tpch.ts';
import { DEFAULT_ORDERS, QUERIES_OPTION } from './tpch-suite.ts';
import { openWorkspace } from './workspace.ts';

interface Flags extends CommonFlags {
  readonly memory: string;
  readonly only: string[];
  readonly suite?: string;
  readonly queries: string;
}

interface Workload {
  readonly tables: readonly BenchTable[];
  readonly defaultRows: number;
  queries(flags: Flags): Promise<Query[]>;
}

const WORKLOADS: Readonly<Record<string, Workload>> = {
  clickbench: { tables: [hits], defaultRows: 10_000_000, queries: findSuite },
  tpch: {
    tables: tpchTables,
    defaultRows: DEFAULT_ORDERS,
    queries: async ({ queries }) => parseQueries(await readFile(queries, 'utf8')),
  },
};

const totalMs = (laps: readonly Lap[], measure: (times: Times) => number): number =>
  laps.reduce((sum, { quern: [{ times }] }) => sum + (times ? measure(times) : Number.NaN), 0);

async function compare(name: string, flags: Flags): Promise<{ lines: string[]; isRight: boolean }> {
  const workload = WORKLOADS[name];
  const queries = await workload.queries(flags);
  const workspace = openWorkspace(flags.cache);
  await using duckdb = new DuckDb(workspace.scratchDir);
  const files = new Map<BenchTable, string>();
  for (const table of workload.tables) {
    const path = await generateFile(table, flags.rows ?? workload.defaultRows, workspace);
    files.set(table, path);
    await duckdb.load(table, path);
  }

  /** Each server loads the tables itself, so its peak includes the load's. */
  async function runWith(memory?: string): Promise<{ laps: Lap[]; line: string }> {
    const label = `${name}, ${memory ?? 'default'} memory`;
    console.log(`\n== ${label} ==`);
    const server = ownServer(
      join(workspace.scratchDir, memory ?? 'default'),
      workspace.cacheDir,
      flags.workers,
      memory,
    );
    await using quern = new Quern(server);
    for (const [table, path] of files) await quern.load(table, path);
    const laps = await raceAll(queries, { quern, duckdb }, DEFAULT_SETTINGS);
    const peak = `${((await server.peakResidentBytes()) / 1e6).toFixed(0)} MB resident at most`;
    return { laps, line: `${label}: ${totalMs(laps, hotMs).toFixed(0)} ms hot, ${peak}, ${summaryOf(laps, 0)}` };
  }

  const [roomy, tight] = [await runWith(), await runWith(flags.memory)];
  const [hot, first] = [hotMs, firstMs].map((time) =>
    formatRatio(totalMs(tight.laps, time) / totalMs(roomy.laps, time)),
  );
  const cost = `${name}: with ${flags.memory} the total is ${hot} as long, and that of first runs ${first}`;
  return { lines: [roomy.line, tight.line, cost], isRight: allRight([...roomy.laps, ...tight.laps]) };
}

async function benchmark(flags: Flags): Promise<boolean> {
  const results = [];
  for (const name of flags.only) results.push(await compare(name, flags));
  console.log(`\n${results.flatMap(({ lines }) => lines).join('\n')}`);
  return results.every(({ isRight }) => isRight);
}

const names = Object.keys(WORKLOADS);
const command = benchCommand('bench:memory', `10000000 hits, and ${DEFAULT_ORDERS} orders`)
  .description('Loads and queries a server with little memory and one with its default, and checks every answer.')
  .option('--memory <size>', "the small server's --memory", '512M')
  .option('--only <workloads>', `some of ${names}`, namesAmong(names), names)
  .addOption(SUITE_OPTION)
  .addOption(QUERIES_OPTION);
await runCommand(command, benchmark);
