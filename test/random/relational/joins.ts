// Random FROM clauses. Each join's size is bounded from its keys' repeats, so that no query runs away.
import { aligned, isExact } from '../exact-numbers.ts';
import { Expressions } from '../expressions.ts';
import { statementOf, withoutTies } from '../queries.ts';
import { differing, joined, type Sql, sql } from '../terms.ts';
import { isSmallInteger } from './grouping.ts';
import {
  aliasedSource,
  type Block,
  type Column,
  columnsNamed,
  deeper,
  MAX_DEPTH,
  repeatsOf,
  type Scope,
  type Sized,
  type Source,
  selection,
} from './scope.ts';
import { subqueryCondition } from './subqueries.ts';

const JOIN_TYPES = ['JOIN', 'JOIN', 'JOIN', 'LEFT JOIN', 'LEFT JOIN', 'RIGHT JOIN', 'FULL JOIN'];
const NULL_SAFE_EQUAL = differing('<=>', 'IS NOT DISTINCT FROM');

export const enclosed = (block: Block): Sql => sql`(${statementOf(block.limit ? withoutTies(block) : block)})`;

export const derived = (scope: Scope, block: Block): Source =>
  aliasedSource(scope, { ...enclosed(block), columns: block.columns, rows: block.rows });

/** A table with the common columns, or one of the others. */
export function pooledTable(scope: Scope, others: readonly Source[] = []): Source {
  const { handful, dozens, hundreds, batches, bulk, vacancy } = scope.tables;
  const tables = [handful, dozens, dozens, dozens, hundreds, hundreds, hundreds, batches, batches, bulk];
  const fitting = [...tables, ...others].filter(({ rows }) => rows <= Math.max(scope.maxRows, handful.rows));
  return aliasedSource(scope, scope.choices.chance(0.04) ? vacancy : scope.choices.pick(fitting));
}

export function storedTable(scope: Scope): Source {
  return pooledTable(scope, [
    ...scope.favoured.flatMap((source) => Array<Source>(12).fill(source)),
    scope.tables.assorted,
  ]);
}

function operand(scope: Scope): Source {
  const canNest = Number(scope.depth < MAX_DEPTH);
  return scope.choices.weighted([
    [12, () => storedTable(scope)],
    [3 * canNest, () => derived(scope, scope.block(deeper(scope)))],
    [
      canNest,
      () => {
        const nested = joinOnto(deeper(scope), storedTable(scope));
        return { ...nested, ...sql`(${nested})` };
      },
    ],
  ]);
}

export function linkedPairs(left: Sized, right: Sized): (readonly [Column, Column])[] {
  return left.columns.flatMap((own) =>
    right.columns.filter(({ link }) => link !== undefined && link === own.link).map((other) => [own, other] as const),
  );
}

export interface Matching {
  readonly conditions: readonly Sql[];
  /** The most matches of a left row, and of a right one. */
  readonly matches: readonly [number, number];
}

const pairCount = (left: Sized, right: Sized, [ofLeft, ofRight]: Matching['matches']): number =>
  Math.min(left.rows * ofLeft, right.rows * ofRight);

/** Equalities under which the two sides give at most `maxPairs` pairs, if there are any. */
export function keysBetween({ choices }: Scope, left: Sized, right: Sized, maxPairs: number): Matching | undefined {
  const pairs = linkedPairs(left, right);
  const matchesOf = ([own, other]: readonly [Column, Column]) =>
    [repeatsOf(other, right), repeatsOf(own, left)] as const;
  const selective = pairs.filter((pair) => pairCount(left, right, matchesOf(pair)) <= maxPairs);
  if (selective.length === 0) return undefined;
  const first = choices.pick(selective);
  const loose = pairs.filter(([{ link }]) => link === 'few' || choices.chance(0.1));
  const others = loose.length > 0 && choices.chance(0.25) ? choices.list(1, 2, () => choices.pick(loose)) : [];
  // Each keeps values apart, but for NULL and one other.
  const computed = (column: Column): Sql =>
    isSmallInteger(column) && choices.chance(0.15)
      ? choices.pick([sql`(${column} + 1.0)`, sql`COALESCE(${column}, 1)`])
      : column;
  const conditions = [first, ...others]
    .map((pair) => pair.map(computed))
    .map((pair) =>
      joined(choices.chance(0.5) ? pair.toReversed() : pair, choices.chance(0.15) ? sql` ${NULL_SAFE_EQUAL} ` : ' = '),
    );
  return { conditions: conditions.map((condition) => sql`(${condition})`), matches: matchesOf(first) };
}

/** Mostly compares a column of each side. */
export function conditionBetween({ choices }: Scope, left: Sized, right: Sized): Sql {
  const pairs = linkedPairs(left, right);
  const over = (columns: readonly Column[]): Sql => new Expressions(choices, columns).condition(1);
  const comparison = (): Sql =>
    sql`(${joined(choices.pick(pairs), ` ${choices.pick(['<', '<>', '>=', '=', '>', '<='])} `)})`;
  return choices.weighted([
    [pairs.length > 0 ? 5 : 0, comparison],
    [pairs.length > 0 ? 1 : 0, () => sql`(${comparison()} OR ${comparison()})`],
    [2, () => over([...left.columns, ...right.columns])],
    [1, () => over(left.columns)],
    [1, () => over(right.columns)],
  ]);
}

export function combined(left: Sized, right: Sized, matches: Matching['matches'], type: string): Sized {
  const [keepsLeft, keepsRight] = [/LEFT|FULL/.test(type), /RIGHT|FULL/.test(type)];
  const repeated = (side: Sized, times: number, padded: number): Column[] =>
    side.columns.map((column) => ({ ...column, repeats: repeatsOf(column, side) * Math.max(1, times) + padded }));
  const [leftAlone, rightAlone] = [keepsLeft ? left.rows : 0, keepsRight ? right.rows : 0];
  return {
    columns: [...repeated(left, matches[0], rightAlone), ...repeated(right, matches[1], leftAlone)],
    rows: pairCount(left, right, matches) + leftAlone + rightAlone,
  };
}

function lateralJoin(scope: Scope, left: Source): Source {
  const inner = deeper(scope, { outer: left.columns, maxRows: scope.maxRows / Math.max(1, left.rows) });
  const right = derived(scope, scope.block(inner));
  const type = scope.choices.pick(['JOIN', 'LEFT JOIN']);
  return { ...sql`${left} ${type} LATERAL ${right} ON TRUE`, ...combined(left, right, [right.rows, left.rows], type) };
}

export function joinOnto(scope: Scope, left: Source, first = operand(scope)): Source {
  const { choices, maxRows } = scope;
  const keys = choices.chance(0.15) ? undefined : keysBetween(scope, left, first, maxRows);
  const fits = keys || left.rows * first.rows <= maxRows;
  const right = fits ? first : storedTable({ ...scope, maxRows: maxRows / left.rows });
  const matches = keys?.matches ?? [right.rows, left.rows];
  if (!keys && choices.chance(0.25)) {
    return { ...sql`${left} CROSS JOIN ${right}`, ...combined(left, right, matches, 'JOIN') };
  }
  const type = choices.pick(JOIN_TYPES);
  const conditions = [...(keys?.conditions ?? [])];
  if (!keys || choices.chance(0.3)) conditions.push(conditionBetween(scope, left, right));
  const result = combined(left, right, matches, type);
  // Without the rules, a subquery here makes a cross product.
  const allPairs = combined(left, right, [right.rows, left.rows], type);
  // DuckDB breaks down on some subqueries in the conditions of other joins.
  const takesSubquery = type === 'JOIN' || type === 'LEFT JOIN';
  if (takesSubquery && scope.depth < MAX_DEPTH && allPairs.rows <= maxRows && choices.chance(0.15)) {
    conditions.push(subqueryCondition({ ...scope, outer: [] }, allPairs));
  }
  return { ...sql`${left} ${type} ${right} ON ${joined(conditions, ' AND ')}`, ...result };
}

export function randomFrom(scope: Scope): Source {
  const { choices, depth, maxRows } = scope;
  let source = operand(scope);
  const joins = choices.pick(depth === 0 ? [0, 1, 1, 1, 2, 2, 3, 4, 5] : [0, 0, 0, 1, 1, 2]);
  for (let count = 0; count < joins && source.rows <= maxRows; count++) {
    const isLateral = depth < MAX_DEPTH && source.rows * 10 < maxRows && choices.chance(0.06);
    source = isLateral ? lateralJoin(scope, source) : joinOnto(scope, source);
  }
  return source;
}

/** The merged columns have no qualifier, so they go into no subquery. */
export function joinUsing(scope: Scope): Block {
  const { choices, maxRows } = scope;
  const stored = (limit: number): Source => pooledTable({ ...scope, maxRows: limit });
  const names = choices.pick([['few'], ['id'], ['label'], ['dense'], ['few', 'born'], ['wide'], ['sparse']]);
  let source = stored(maxRows);
  for (let count = choices.integer(1, 3); count > 0 && source.rows <= maxRows; count--) {
    const right = stored(maxRows / Math.max(1, source.rows));
    const type = choices.pick(JOIN_TYPES);
    const result = combined(source, right, [right.rows, source.rows], type);
    source = { ...sql`${source} ${type} ${right} USING (${joined(names)})`, ...result };
  }
  const merged = names.map((name): Column => {
    const sides = columnsNamed(source, name);
    const common = sides.every(isExact) ? aligned(sides)?.bounds : undefined;
    // Which side's type it has is not known.
    const bounds = common && { ...common, arithmetic: 'unsigned' as const };
    return { ...sides[0], ...sql`${name}`, bounds, repeats: undefined };
  });
  const terms = [...merged, ...choices.list(1, 3, () => choices.pick(source.columns))];
  return selection(scope, { columns: terms, rows: source.rows }, terms, sql`FROM ${source}`);
}
