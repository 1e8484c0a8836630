// Random queries over random tables must give DuckDB's answer on one process, with optimisations off, and on a cluster.
// RANDOM_SEED picks the first set of tables, RANDOM_ROUNDS how many sets follow on, and RANDOM_QUERIES the queries of each sort:
//   RANDOM_SEED=100 RANDOM_ROUNDS=20 npx vitest run test/random-queries.test.ts
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Choices } from './random/choices.ts';
import { Comparison } from './random/comparison.ts';
import { type Goals, ON_ONE_TABLE, ON_SEVERAL_TABLES } from './random/goals.ts';
import type { Query } from './random/queries.ts';
import { queryOfKind } from './random/query-kinds.ts';
import { relationalQuery } from './random/relational/kinds.ts';
import { linkedTables } from './random/relational/linked-tables.ts';
import { randomTables, type Table } from './random/tables.ts';

const firstSeed = Number(process.env.RANDOM_SEED ?? 1);
const rounds = Number(process.env.RANDOM_ROUNDS ?? 1);
const queryCount = Number(process.env.RANDOM_QUERIES ?? 70);
const seeds = Array.from({ length: rounds }, (_, round) => firstSeed + round);
const QUERY_SEEDS_PER_ROUND = 100_000;
const TIMEOUT_MS_PER_QUERY = 2000;

let comparison: Comparison;

beforeAll(async () => {
  comparison = await Comparison.start();
});
afterAll(() => comparison.close());

async function compare(
  seed: number,
  goals: Goals,
  tables: readonly Table[],
  generate: (turn: number, choices: Choices) => Query,
) {
  await comparison.load(tables);
  for (let query = 0; query < queryCount; query++) {
    const turn = seed * QUERY_SEEDS_PER_ROUND + query;
    const failure = await comparison.check((choices) => generate(turn, choices), turn, goals);
    if (failure) expect.fail(`Query ${query}: ${failure}`);
  }
}

const options = { timeout: 60_000 + queryCount * TIMEOUT_MS_PER_QUERY };

test.for(seeds)('seed %i gives the answers of DuckDB on one table', options, async (seed) => {
  const tables = randomTables(Choices.seeded(seed));
  await compare(seed, ON_ONE_TABLE, Object.values(tables), (turn, choices) =>
    queryOfKind(turn, { choices, tables, depth: 0 }),
  );
});

test.for(seeds)('seed %i gives the answers of DuckDB on several tables', options, async (seed) => {
  const tables = linkedTables(Choices.seeded(seed));
  await compare(seed, ON_SEVERAL_TABLES, Object.values(tables), (turn, choices) =>
    relationalQuery(turn, choices, tables),
  );
});

test('the queries reached every rule and specialisation', () => {
  expect([...comparison.unreached]).toEqual([]);
});
