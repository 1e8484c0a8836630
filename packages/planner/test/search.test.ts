import { inputsOf, type SegmentStatistics, type Table } from '@quern/core';
import {
  type BindContext,
  bindQuery,
  bindTableSchema,
  explain,
  planStatement,
  profileOf,
  type QueryPlan,
} from '@quern/planner';
import { parse } from '@quern/sql';
import { describe, expect, test } from 'vitest';
import { FULL_SKETCH } from './planning.ts';

const tables = new Map<string, Table>();

const context: BindContext = {
  session: { database: 'd', user: 'root', connectionId: 1, serverVersion: '8', nowMicros: 0n, timeZone: 'UTC' },
  table(_database, name) {
    const table = tables.get(name);
    if (!table) throw new Error(`No table ${name}`);
    return table;
  },
  view: () => undefined,
  variable: () => ({
    kind: 'literal',
    value: 1000n,
    type: { kind: 'integer', bits: 64, unsigned: true, nullable: false },
  }),
  get files(): never {
    throw new Error('These tests read no files');
  },
};

/** Each column holds the integers from 1 to its count. */
function define(name: string, rowCount: number, counts: Record<string, number>): void {
  const definition = parse(`CREATE TABLE ${name} (${Object.keys(counts).map((column) => `${column} INT NOT NULL`)})`);
  if (definition.kind !== 'createTable') throw new Error('Expected CREATE TABLE');
  const schema = bindTableSchema(definition, context);
  const statistics: Record<number, SegmentStatistics> = {};
  for (const column of schema.columns) {
    statistics[column.id] = {
      sketch: FULL_SKETCH,
      nullCount: 0,
      bounds: { min: 1n, max: BigInt(counts[column.name]) },
    };
  }
  tables.set(name, {
    ...schema,
    id: tables.size,
    database: 'd',
    name,
    segments: [{ id: name, rowCount, sizeBytes: 0, statistics }],
  });
}

define('sales', 1e8, { visit: 1e7, item: 1e5, shop: 1000, amount: 500 });
define('visits', 1e7, { visit: 1e7, day: 1000 });
define('stock', 1e6, { item: 1e5, shop: 1000 });
define('items', 1e5, { item: 1e5, kind: 100 });
define('shops', 1000, { shop: 1000, town: 50 });

function plan(sql: string, workers = 1, disabled: readonly string[] = []): QueryPlan {
  const statement = parse(sql);
  if (statement.kind !== 'select') throw new Error('Expected SELECT');
  return planStatement(bindQuery(statement, context), disabled, workers);
}

const explained = (...args: Parameters<typeof plan>): string => explain(profileOf(plan(...args))).join('\n');

/** The scanned tables whose rows end in a join's table, each with that table's distribution. */
const builtIn = ({ fragments }: QueryPlan): string[] =>
  fragments
    .flatMap(({ source, sink }) =>
      source.kind === 'scan' && sink.kind === 'build' ? `${source.table} ${sink.distribution}` : [],
    )
    .sort();

const shufflesIn = ({ fragments }: QueryPlan): number => fragments.filter(({ sink }) => sink.kind === 'shuffle').length;

describe('order and build side', () => {
  test.each(['items, shops, sales', 'sales, shops, items', 'shops, sales, items'])(
    'the large table streams in FROM %s',
    (from) => {
      const sql = `SELECT SUM(amount) FROM ${from} WHERE sales.item = items.item AND sales.shop = shops.shop AND town = 1`;
      expect(builtIn(plan(sql))).toEqual(['items broadcast', 'shops broadcast']);
    },
  );

  test('conditions make the larger table the smaller side', () => {
    const sql = 'SELECT SUM(day) FROM sales JOIN visits USING (visit) WHERE item = 7';
    expect(builtIn(plan(sql))).toEqual(['sales broadcast']);
    expect(builtIn(plan(sql, 1, ['join_ordering']))).toEqual(['visits broadcast']);
  });

  test.each([
    ['SELECT kind, amount FROM items LEFT JOIN sales USING (item)', 'Unmatched rows'],
    ['SELECT kind FROM items WHERE item IN (SELECT item FROM sales)', 'Matched rows'],
    ['SELECT kind FROM items WHERE item NOT IN (SELECT item FROM sales)', 'Unmatched rows'],
  ])('the kept side is built where it is small: %s', (sql, source) => {
    expect(builtIn(plan(sql))).toEqual(['items broadcast']);
    expect(explained(sql)).toContain(source);
  });

  test('a selective inner join overtakes a left join', () => {
    const sql =
      'SELECT day, amount FROM sales LEFT JOIN visits USING (visit) JOIN items USING (item) WHERE items.item < 5';
    expect(builtIn(plan(sql))).toEqual(['items broadcast', 'sales broadcast']);
  });

  test('the rows of a recursion stream past a larger table', () => {
    const sql = `WITH RECURSIVE r (n) AS (SELECT 1 UNION SELECT day FROM visits JOIN r ON visit = n) SELECT n FROM r`;
    expect(explained(sql, 3)).toMatchInlineSnapshot(`
      "Fragment 0 on one thread
        Values (1 row)
        Project 1
        Project 1 AS n
        Send n
        Exchange to fragment 2, gathered
      Fragment 1 on every thread of every worker
        Scan visits (1 segment, 10000000 rows) columns: visit, day
        Build (about 10000000 rows) keys: visit; keeps: day
        Exchange to the joins, broadcast
      Fragment 2 on one thread
        Recursion from fragment 0 columns: n; distinct by: n; step: [Project n AS n_2 -> HashJoin (inner) with fragment 1 on: n_2 = visit -> Project STRICT_CAST(day) AS day_2 -> Repeat day_2]
        Result n
        Exchange to the coordinator
      Rules applied: none"
    `);
  });
});

describe('estimates', () => {
  test.each([
    ['kind = 5', 1000],
    ['kind IN (1, 2, 3)', 3000],
    ['item > 20000 AND item <= 30000 AND kind <> 1', 9900],
    ['kind = 1 OR item < 50000', 50_499],
  ])('%s keeps about %i rows', (condition, rows) => {
    const { sink } = plan(`SELECT 1 FROM sales, (SELECT * FROM items WHERE ${condition}) AS d WHERE amount > kind`)
      .fragments[0];
    expect(sink.kind === 'build' && sink.expectedRows / rows).toBeCloseTo(1, 2);
  });

  test('the columns of a composite key are not independent', () => {
    const sql = 'SELECT RANK() OVER (ORDER BY amount) FROM sales JOIN stock USING (item, shop)';
    const rows = plan(sql).fragments.flatMap(({ sink }) => (sink.kind === 'partition' ? sink.expectedRows : []));
    expect(rows).toEqual([1e8]);
  });
});

describe('distribution', () => {
  const small = 'SELECT SUM(amount * town) FROM sales JOIN shops USING (shop)';
  const large =
    'SELECT SUM(a.day * b.day * c.day) FROM visits a JOIN visits b USING (visit) JOIN visits c USING (visit)';

  test('a small table is broadcast', () => {
    expect(builtIn(plan(small, 3))).toEqual(['shops broadcast']);
    expect(builtIn(plan(small, 3, ['broadcast_joins']))).toEqual(['shops partitioned']);
  });

  test('large tables are partitioned, and joins on one key share a shuffle', () => {
    expect(builtIn(plan(large, 8))).toEqual(['visits partitioned', 'visits partitioned']);
    expect(shufflesIn(plan(large, 8))).toBe(1);
    expect(shufflesIn(plan(large, 1))).toBe(0);
  });

  test('each worker merges its own runs of a large sort', () => {
    expect(explained('SELECT day FROM visits ORDER BY day', 2)).toMatchInlineSnapshot(`
      "Fragment 0 on every thread of every worker
        Scan visits (1 segment, 10000000 rows) columns: day
        SortRuns by: day; keeps: day
      Fragment 1 on one thread of every worker
        MergeRuns from fragment 0
        Send day
        Exchange to fragment 2, gathered
      Fragment 2 on one thread
        Merge from fragment 1 by: day
        Result day
        Exchange to the coordinator
      Rules applied: none"
    `);
  });
});

test('a filter reaches the groups of a subquery', () => {
  const sql = `SELECT item, (SELECT MAX(amount) FROM sales WHERE sales.item = stock.item GROUP BY shop)
    FROM stock JOIN items USING (item) WHERE kind = 1`;
  expect(explained(sql)).toMatch(/Scan sales .* runtime filters: item\w* in /);
});

test.each([
  ['chain', (at: number) => `t${at - 1}.shop = t${at}.item`],
  ['star', (at: number) => `t0.item + ${at} = t${at}.item`],
  ['clique', (at: number) => `t0.item = t${at}.item`],
])('a %s of 60 large tables is planned without a cross product or a cycle', (_shape, link) => {
  const numbers = [...Array(60).keys()];
  const sql = `SELECT COUNT(*) FROM ${numbers.map((at) => `stock t${at}`)} WHERE ${numbers.slice(1).map(link).join(' AND ')}`;
  const { fragments } = plan(sql, 3);
  const keyCounts = fragments.flatMap(({ sink }) => (sink.kind === 'build' ? sink.keys.length : []));
  expect(keyCounts).toEqual(Array(59).fill(1));
  for (const fragment of fragments) for (const input of inputsOf(fragment)) expect(input).toBeLessThan(fragment.id);
});
