// `npm run bench:join`: a join on strings from ten connections at once, after MariaDB ColumnStore's benchmark of its
// typeless join. `t2` is `t1` doubled again and again, and a second variant has keys too many for dictionaries to help.
import { benchCommand, type CommonFlags, runCommand } from './command.ts';
import { DuckDb } from './engines/duckdb.ts';
import { Quern } from './engines/quern.ts';
import { ownServer } from './engines/quern-servers.ts';
import { formatRatio, startTable } from './report.ts';
import { openWorkspace } from './workspace.ts';

const QUERY = 'SELECT MAX(t1.a) FROM t1, t2 WHERE t1.a = t2.a';
const LENGTHS = [16, 64, 128];
const CONNECTIONS = 10;
const DEFAULT_KEYS = 1_000_000;
/** Each way of running is measured this often, in turn with the others, and its best counts. */
const ROUNDS = 3;

interface Variant {
  readonly name: string;
  readonly doublings: number;
  readonly queriesEach: number;
  /** The rows of `t1`, given SQL for the keys' length and for a table of as many numbers. */
  rows(length: string, numbers: string): string;
}

const variantsFor = (keys: number): Variant[] => [
  {
    name: '8 keys',
    doublings: 16,
    queriesEach: 50,
    rows: (length) => `VALUES ${[...'abcdefgh'].map((letter) => `(REPEAT('${letter}', ${length}))`)}`,
  },
  {
    name: `${keys.toLocaleString('en')} keys`,
    doublings: 2,
    queriesEach: 1,
    rows: (length, numbers) => `SELECT LEFT(REPEAT(MD5(CONCAT(number)), 4), ${length}) FROM ${numbers}`,
  },
];

/** Runs a statement, and gives the first value of its result. */
type Run = (sql: string) => Promise<unknown>;

async function fill(run: Run, { doublings }: Variant, rows: string): Promise<void> {
  await run(`INSERT INTO t1 ${rows}`);
  await run('INSERT INTO t2 SELECT * FROM t1');
  for (let turn = 0; turn < doublings; turn++) await run('INSERT INTO t2 SELECT * FROM t2');
}

async function setUp(quern: Run, duckdb: Run, variant: Variant, length: number, keys: number): Promise<void> {
  await quern(`SET @length=${length}`);
  await quern('SET default_storage_engine=ColumnStore');
  for (const table of ['t1', 't2']) {
    for (const run of [quern, duckdb]) await run(`DROP TABLE IF EXISTS ${table}`);
    await quern(`EXECUTE IMMEDIATE REPLACE('CREATE TABLE ${table} (a VARCHAR(XLENGTH))', 'XLENGTH', @length)`);
    await duckdb(`CREATE TABLE ${table} (a VARCHAR)`);
  }
  await fill(quern, variant, variant.rows('@length', `numbers(${keys})`));
  await fill(duckdb, variant, variant.rows(String(length), `range(${keys}) AS numbers(number)`));
  await duckdb('CHECKPOINT');
}

/** Gives the milliseconds for each query, and adds the answers to the set. */
async function measure(connections: readonly Run[], queriesEach: number, answers: Set<unknown>): Promise<number> {
  const start = performance.now();
  await Promise.all(
    connections.map(async (run) => {
      for (let turn = 0; turn < queriesEach; turn++) answers.add(await run(QUERY));
    }),
  );
  return (performance.now() - start) / (connections.length * queriesEach);
}

async function benchmark({ cache, workers, rows: keys = DEFAULT_KEYS }: CommonFlags): Promise<boolean> {
  const workspace = openWorkspace(cache);
  await using duckdb = new DuckDb(workspace.scratchDir);
  await using quern = new Quern(ownServer(workspace.scratchDir, workspace.cacheDir, workers));
  const ways: Run[][] = [[], [], []];
  const [theirs, direct, packing] = ways;
  for (let made = 0; made < CONNECTIONS; made++) {
    theirs.push(await duckdb.newRunner());
    direct.push(await quern.newRunner());
    packing.push(await quern.newRunner());
    await packing[made]("SET disabled_optimizations = 'direct_probing'");
  }
  const variants = variantsFor(keys);
  const printRow = startTable(
    ['Milliseconds a query', 'length', 'DuckDB', 'Quern', 'speed-up', 'packing each row', 'saved'],
    variants.map(({ name }) => name),
  );
  let allRight = true;
  for (const variant of variants) {
    for (const length of LENGTHS) {
      await setUp(direct[0], theirs[0], variant, length, keys);
      const [answers, best] = [new Set(), ways.map(() => Number.POSITIVE_INFINITY)];
      for (let round = 0; round < ROUNDS; round++) {
        for (const [way, connections] of ways.entries()) {
          best[way] = Math.min(best[way], await measure(connections, variant.queriesEach, answers));
        }
      }
      const [theirMs, directMs, packingMs] = best.map((ms) => ms.toFixed(2));
      const saved = `${(100 * (1 - best[1] / best[2])).toFixed(0)}%`;
      printRow([variant.name, String(length), theirMs, directMs, formatRatio(best[0] / best[1]), packingMs, saved]);
      if (answers.size > 1) console.log(`  WRONG: the answers differ: ${[...answers].join(', ')}`);
      allRight &&= answers.size === 1;
    }
  }
  return allRight;
}

const command = benchCommand('bench:join', `${DEFAULT_KEYS} distinct keys in the second variant`).description(
  'Joins two tables on strings from ten connections, on Quern and DuckDB, and checks every answer.',
);
await runCommand(command, benchmark);
