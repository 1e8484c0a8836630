// `npm run bench`: the project's own query suites, on Quern and on DuckDB.
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { benchCommand, type CommonFlags, namesAmong, runCommand } from './command.ts';
import { DuckDb } from './engines/duckdb.ts';
import { INTERFACES } from './engines/interfaces.ts';
import { Quern } from './engines/quern.ts';
import { ownServer } from './engines/quern-servers.ts';
import { step } from './progress.ts';
import { allRight, type Lap, type Variants } from './race.ts';
import { raceAll, summaryOf } from './report.ts';
import { queriesOf, SUITES } from './suite-list.ts';
import { generateFile } from './tables/generate.ts';
import { openWorkspace, type Workspace } from './workspace.ts';

interface Flags extends CommonFlags {
  readonly only: string[];
  readonly via: string[];
  readonly match?: string;
}

const DEFAULT_ROWS = 2_000_000;

function variantsOf(name: string, flags: Flags): Variants {
  const ways = INTERFACES.filter((via) => flags.via.includes(via));
  return SUITES[name].variants ?? Object.fromEntries(ways.map((via) => [via, { via }]));
}

/** Each suite has engines of its own, since two may name different tables alike. */
async function runSuite(name: string, flags: Flags, workspace: Workspace): Promise<Lap[]> {
  const { tables, defaultRows = DEFAULT_ROWS, rowsPerUnit = 1, changes } = SUITES[name];
  const rows = flags.rows ?? defaultRows;
  console.log(`\n== ${name}, ${rows.toLocaleString('en')} rows ==`);
  const folder = await mkdtemp(join(workspace.scratchDir, name));
  await using _folder = { [Symbol.asyncDispose]: () => rm(folder, { recursive: true }) };
  await using duckdb = new DuckDb(folder);
  await using quern = new Quern(ownServer(folder, workspace.cacheDir, flags.workers));
  for (const table of tables) {
    const path = await generateFile(table, Math.round(rows / rowsPerUnit), workspace);
    await duckdb.load(table, path);
    await quern.load(table, path);
  }
  for (const engine of changes ? [duckdb, quern] : []) {
    const run = await engine.newRunner();
    await step(`Changing rows in ${engine.constructor.name}`, async () => {
      for (const sql of changes?.(rows) ?? []) await run(sql);
    });
  }
  const queries = (await queriesOf(name, rows)).filter((query) => query.name.match(flags.match ?? ''));
  return await raceAll(queries, { quern, duckdb }, variantsOf(name, flags));
}

async function runSuites(flags: Flags): Promise<boolean> {
  const workspace = openWorkspace(flags.cache);
  const results = new Map<string, Lap[]>();
  for (const name of new Set(flags.only)) results.set(name, await runSuite(name, flags, workspace));
  const printSummary = (label: string, laps: Lap[], variants: Variants): void => {
    for (const [index, variant] of Object.keys(variants).entries()) {
      console.log(`${label}, ${variant}: ${summaryOf(laps, index)}`);
    }
  };
  console.log();
  for (const [name, laps] of results) printSummary(name, laps, variantsOf(name, flags));
  const plain = [...results].filter(([name]) => !SUITES[name].variants);
  const plainLaps = plain.flatMap(([, laps]) => laps);
  if (plain.length > 1) printSummary('all', plainLaps, variantsOf(plain[0][0], flags));
  return [...results.values()].every(allRight);
}

const names = Object.keys(SUITES);
const usual = names.filter((name) => !SUITES[name].variants);
const command = benchCommand('bench', `${DEFAULT_ROWS} in most suites`)
  .description("Runs the project's query suites on Quern and DuckDB, and checks every answer.")
  .option('--only <suites>', `some of ${names}`, namesAmong(names), usual)
  .option('--via <interfaces>', `some of ${INTERFACES}`, namesAmong(INTERFACES), ['text'])
  .option('--match <pattern>', 'runs only the queries whose names match');
await runCommand(command, runSuites);
