// Random SELECT statements.
import { ROW_COUNT, randomAggregates, randomKeys } from './aggregates.ts';
import type { Choices } from './choices.ts';
import { exactTerm } from './exact-numbers.ts';
import { Expressions } from './expressions.ts';
import type { Tables } from './tables.ts';
import { differing, joined, type Relation, type Sql, sql, type Term } from './terms.ts';

export interface Query {
  /** All but ORDER BY and LIMIT. */
  readonly body: Sql;
  /** By their aliases. */
  readonly columns: readonly Term[];
  readonly order: readonly { readonly column: number; readonly descending: boolean }[];
  readonly limit?: { readonly count: number; readonly offset: number };
}

export interface Context {
  readonly choices: Choices;
  readonly tables: Tables;
  /** How many queries enclose this one. */
  readonly depth: number;
}

const MAX_DEPTH = 2;

export function statementOf({ body, columns, order, limit }: Query): Sql {
  const keys = order.map(({ column, descending }) => sql`${columns[column]}${descending ? ' DESC' : ''}`);
  const window = limit ? ` LIMIT ${limit.count}${limit.offset > 0 ? ` OFFSET ${limit.offset}` : ''}` : '';
  return sql`${body}${keys.length > 0 ? sql` ORDER BY ${joined(keys)}` : ''}${window}`;
}

/** Orders by the remaining columns too, so that LIMIT keeps the same rows in every engine. */
export function withoutTies(query: Query): Query {
  const rest = [...query.columns.keys()].filter((index) => !query.order.some(({ column }) => column === index));
  return { ...query, order: [...query.order, ...rest.map((column) => ({ column, descending: false }))] };
}

/** More groups than a stored table of a quick test can have, a few of them frequent, and text with no dictionary. */
export function numbers(count: number): Relation {
  const skewed = `CASE WHEN number % 4 = 0 THEN number % 1009 % (1 + number % 997) ELSE number END`;
  const list = `number, ${skewed} AS skewed, NULLIF(number % 300, 7) AS cycle, CONCAT('item', ${skewed}) AS label`;
  const source = differing(`numbers(${count})`, `range(${count}) AS numbers(number)`);
  const bounds = { min: 0n, max: BigInt(count), scale: 0, arithmetic: 'unsigned' } as const;
  const columns: Term[] = [
    ...['skewed', 'number', 'cycle'].map((name) => exactTerm(sql`${name}`, bounds)),
    { ...sql`label`, family: 'text', samples: ['item0', 'item4097', 'item65535'] },
  ];
  return { ...sql`(SELECT ${list} FROM ${source}) AS counted`, columns };
}

function derivedTable(context: Context): Relation {
  const query = randomSelect({ ...context, depth: context.depth + 1 });
  return { ...sql`(${statementOf(query.limit ? withoutTies(query) : query)}) AS derived`, columns: query.columns };
}

function randomSource(context: Context): Relation {
  const { choices, tables, depth } = context;
  return choices.weighted<Relation>([
    [3, () => tables.tiny],
    [1, () => tables.vacant],
    [8, () => tables.fragmented],
    [14, () => tables.large],
    [1.5, () => numbers(choices.pick([0, 8193, 70_000]))],
    [depth < MAX_DEPTH ? 9 - 3 * depth : 0, () => derivedTable(context)],
  ]);
}

const aliased = (terms: readonly Term[], prefix: string): Term[] =>
  terms.map((term, index) => ({ ...term, ...sql`${prefix}${index}` }));

const selectList = (terms: readonly Term[], aliases: readonly Term[]): Sql =>
  joined(terms.map((term, index) => sql`${term} AS ${aliases[index]}`));

const outputsOf = (terms: readonly Term[], { depth }: Context): Term[] => aliased(terms, 'cde'[depth]);

type Body = Pick<Query, 'body' | 'columns'>;

export function projection(context: Context, from: Sql, terms: readonly Term[], modifier = ''): Body {
  const columns = outputsOf(terms, context);
  return { body: sql`SELECT ${modifier}${selectList(terms, columns)} ${from}`, columns };
}

/** DuckDB gets the groups as a derived table, since it matches expressions to keys by rules of its own. */
export function aggregation(context: Context, from: Sql, keys: readonly Term[], aggregates: readonly Term[]): Body {
  const { choices } = context;
  const grouped = [...keys, ...aggregates];
  const names = aliased(grouped, 'g');
  const results = grouped.map((term, index) => ({ ...term, ...differing(term, names[index]) }));
  const overGroups = new Expressions(choices, results);
  const terms = choices.chance(0.2) ? [...results, overGroups.functionOf(overGroups.column(), 1)] : results;
  const columns = outputsOf(terms, context);
  const references = keys.map((_, index) => differing(choices.pick([columns[index], index + 1]), index + 1));
  const groupBy = keys.length > 0 ? sql` GROUP BY ${joined(references)}` : '';
  const byAlias = results.map((term, index) => (index < keys.length ? { ...term, quern: columns[index].quern } : term));
  const condition = choices.chance(0.2) && new Expressions(choices, byAlias).condition(1);
  const having = condition ? sql` ${differing('HAVING', 'WHERE')} ${condition}` : '';
  const groups = differing(sql`${from}${groupBy}`, sql`FROM (SELECT ${selectList(grouped, names)} ${from}${groupBy})`);
  return { body: sql`SELECT ${selectList(terms, columns)} ${groups}${having}`, columns };
}

export function randomLimit(choices: Choices): Query['limit'] {
  const count = choices.pick([10, 1, 2, 3, 10, 10, 17, 25, 100, 1025, 0]);
  return { count, offset: choices.chance(0.3) ? choices.pick([1, 5, 100, 1000, 8190]) : 0 };
}

function withOrderAndLimit(choices: Choices, body: Body): Query {
  const key = () => ({ column: choices.integer(0, body.columns.length - 1), descending: choices.chance(0.5) });
  const order = choices.chance(0.6) ? choices.list(1, choices.pick([1, 3]), key) : [];
  return { ...body, order, limit: choices.chance(order.length > 0 ? 0.75 : 0.1) ? randomLimit(choices) : undefined };
}

export const fromClause = (source: Sql, conditions: readonly Sql[]): Sql =>
  sql`FROM ${source}${conditions.length > 0 ? sql` WHERE ${joined(conditions, ' AND ')}` : ''}`;

export function mostFrequent(context: Context, from: Sql, keys: readonly Term[], expressions: Expressions): Query {
  const { choices } = context;
  const others = choices.chance(0.4) ? randomAggregates(choices, expressions) : [];
  const body = aggregation(context, from, keys, [ROW_COUNT, ...others]);
  const query = { ...body, order: [{ column: keys.length, descending: true }], limit: randomLimit(choices) };
  return choices.chance(0.3) ? withoutTies(query) : query;
}

export function randomSelect(context: Context): Query {
  const { choices } = context;
  const source = randomSource(context);
  const expressions = new Expressions(choices, source.columns);
  const conditionCount = choices.pick([0, 0, 0, 1, 1, 1, 1, 2, 2, 3]);
  const from = fromClause(
    source,
    Array.from({ length: conditionCount }, () => expressions.condition()),
  );
  const values = (most: number): Term[] => choices.list(1, most, () => expressions.value());
  const keys = (): Term[] => randomKeys(choices, expressions);
  const aggregates = (): Term[] => randomAggregates(choices, expressions);
  const ordered = (body: Body): Query => withOrderAndLimit(choices, body);
  return choices.weighted([
    [6, () => ordered(projection(context, from, values(6)))],
    [2, () => ordered(projection(context, from, values(3), 'DISTINCT '))],
    [context.depth === 0 ? 4 : 1, () => ({ ...aggregation(context, from, [], aggregates()), order: [] })],
    [8, () => ordered(aggregation(context, from, keys(), aggregates()))],
    [2, () => mostFrequent(context, from, keys(), expressions)],
  ]);
}

function digestOf(column: Term): Term[] {
  const integer = (call: Sql): Term => ({ ...call, family: 'exact', samples: [] });
  const extremes = ['MIN', 'MAX'].map((name) => ({ ...column, ...sql`${name}(${column})` }));
  const checksums = {
    exact: sql`SUM(${column} % 1009)`,
    text: sql`SUM(ASCII(RIGHT(MD5(${column}), 1)))`,
    date: sql`SUM(DAY(${column}))`,
    datetime: sql`SUM(SECOND(${column}))`,
    bytes: sql`SUM(LENGTH(HEX(${column})))`,
    float: sql`COUNT(CASE WHEN ${column} > 0 THEN 1 END)`,
  };
  return [integer(sql`COUNT(${column})`), integer(checksums[column.family]), ...extremes];
}

/** For a query with too many rows to compare: its first rows if it is ordered, and else a digest of them all. */
export function abridged(query: Query): Query {
  if (query.order.length > 0) return { ...withoutTies(query), limit: { count: 2000, offset: 0 } };
  const terms = [ROW_COUNT, ...query.columns.flatMap(digestOf)];
  const columns = aliased(terms, 'digest');
  return { body: sql`SELECT ${selectList(terms, columns)} FROM (${query.body}) AS whole`, columns, order: [] };
}
