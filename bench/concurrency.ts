// `npm run bench:concurrency`: several connections run ClickBench's queries in shuffled orders, on each engine in turn.
import { Choices } from '../test/random/choices.ts';
import { answerChecker, type Row } from './answers.ts';
import { findSuite, SUITE_OPTION } from './clickbench/suite.ts';
import { benchCommand, type CommonFlags, runCommand, wholeNumberFrom } from './command.ts';
import { DuckDb } from './engines/duckdb.ts';
import { Quern } from './engines/quern.ts';
import { ownServer } from './engines/quern-servers.ts';
import { step } from './progress.ts';
import type { Query } from './queries.ts';
import { formatRatio } from './report.ts';
import { generateFile } from './tables/generate.ts';
import { hits } from './tables/hits.ts';
import { openWorkspace } from './workspace.ts';

interface Flags extends CommonFlags {
  readonly suite?: string;
  readonly connections: number;
  readonly idle: number;
  readonly seconds: number;
  readonly memory?: string;
}

type Runner = (query: Query) => Promise<unknown>;

const DEFAULT_ROWS = 10_000_000;
const MEMORY_SAMPLES = 10;
const PROBES = 500;
/** Rows that tie can make every run's answer different, and a check takes up to seconds. */
const MAX_CHECKED_ANSWERS = 5;

function shuffled<T>(items: readonly T[], choices: Choices): T[] {
  const keyed = items.map((item) => ({ item, key: choices.next() }));
  return keyed.sort((left, right) => left.key - right.key).map(({ item }) => item);
}

/** Gives the queries a second. Both engines get the same orders. */
async function throughputOf(name: string, runners: Runner[], queries: Query[], seconds: number): Promise<number> {
  const endMs = performance.now() + 1000 * seconds;
  let count = 0;
  async function drive(run: Runner, seed: number): Promise<void> {
    const choices = Choices.seeded(seed + 1);
    for (let rest: Query[] = []; performance.now() < endMs; count++) {
      if (rest.length === 0) rest = shuffled(queries, choices);
      await run(rest.splice(0, 1)[0]);
    }
  }
  const elapsed = await step(`Running ${name}`, async () => void (await Promise.all(runners.map(drive))));
  return count / elapsed;
}

async function medianMs(run: () => Promise<unknown>): Promise<string> {
  const times: number[] = [];
  while (times.length < PROBES) {
    const start = performance.now();
    await run();
    times.push(performance.now() - start);
  }
  return times.sort((left, right) => left - right)[PROBES / 2].toFixed(2);
}

async function faultsIn(answers: ReadonlyMap<Query, Map<string, Row[]>>, duckdb: DuckDb): Promise<string[]> {
  const faults: string[] = [];
  for (const [query, distinct] of answers) {
    await using checker = await answerChecker(await duckdb.connection(), query.duckdbSql);
    for (const rows of distinct.values()) {
      const fault = await checker.faultIn(rows);
      if (fault) faults.push(`WRONG: ${query.name}: ${fault}`);
    }
  }
  return faults;
}

async function benchmark(flags: Flags): Promise<boolean> {
  const { connections, idle, seconds } = flags;
  const queries = await findSuite(flags);
  const workspace = openWorkspace(flags.cache);
  const path = await generateFile(hits, flags.rows ?? DEFAULT_ROWS, workspace);
  const server = ownServer(workspace.scratchDir, workspace.cacheDir, flags.workers, flags.memory);
  await using duckdb = new DuckDb(workspace.scratchDir);
  await using quern = new Quern(server);
  await duckdb.load(hits, path);
  await quern.load(hits, path);
  await quern.stop();
  const many = <T>(make: () => Promise<T>) => Promise.all(Array.from({ length: connections }, make));
  const megabytes = async (): Promise<string> => ((await server.residentBytes()) / 1e6).toFixed(0);

  const probe = await quern.newRunner();
  const state = async () => `SELECT 1 takes ${await medianMs(() => probe('SELECT 1'))} ms, ${await megabytes()} MB`;
  await state();
  const lines = [`With no idle connection: ${await state()}`];
  for (let count = 0; count < idle; count++) await quern.newRunner();
  lines.push(`With ${idle}, which stay for the run: ${await state()}`);

  const answers = new Map(queries.map((query) => [query, new Map<string, Row[]>()]));
  const errors: string[] = [];
  const readers = await many(async (): Promise<Runner> => {
    const read = await quern.newReader();
    return async (query) => {
      const rows = await read(query.sql).catch((error: Error) => void errors.push(`${query.name}: ${error.message}`));
      const distinct = answers.get(query);
      if (rows && distinct && distinct.size < MAX_CHECKED_ANSWERS) distinct.set(JSON.stringify(rows), rows);
    };
  });
  const samples: Promise<string>[] = [];
  const sampler = setInterval(() => samples.push(megabytes()), (1000 * seconds) / MEMORY_SAMPLES);
  const ours = await throughputOf('Quern', readers, queries, seconds);
  clearInterval(sampler);
  lines.push(`Resident MB, at even intervals: ${(await Promise.all(samples)).join(', ')}`);
  await quern.stop();

  const runners = await many(async (): Promise<Runner> => {
    const run = await duckdb.newRunner();
    return (query) => run(query.duckdbSql);
  });
  const theirs = await throughputOf('DuckDB', runners, queries, seconds);
  const faults = [...new Set(errors), ...(await faultsIn(answers, duckdb))];
  const rates = `Quern ${ours.toFixed(1)}, DuckDB ${theirs.toFixed(1)}: ${formatRatio(ours / theirs)}`;
  lines.push(`Queries a second on ${connections} connections: ${rates}`, `Errors: ${errors.length}`, ...faults);
  console.log(`\n${lines.join('\n')}`);
  return faults.length === 0;
}

const command = benchCommand('bench:concurrency', String(DEFAULT_ROWS))
  .description("Runs ClickBench's queries on several connections at once, on Quern and DuckDB, and checks the answers.")
  .option('--connections <count>', 'that run queries', wholeNumberFrom(1), 10)
  .option('--idle <count>', 'connections that Quern holds open meanwhile', wholeNumberFrom(0), 1000)
  .option('--seconds <count>', 'for each engine', wholeNumberFrom(1), 300)
  .option('--memory <size>', "Quern's --memory")
  .addOption(SUITE_OPTION);
await runCommand(command, benchmark);
