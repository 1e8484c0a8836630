// Random queries over several tables.
import { aligned, isExact, smallInteger } from '../exact-numbers.ts';
import { Expressions } from '../expressions.ts';
import { fromClause, randomLimit } from '../queries.ts';
import { differing, joined, type Sql, sql } from '../terms.ts';
import { grouped } from './grouping.ts';
import { conditionBetween, enclosed, joinOnto, joinUsing, pooledTable, randomFrom, storedTable } from './joins.ts';
import {
  aliasedSource,
  type Block,
  type Column,
  deeper,
  MAX_DEPTH,
  type Scope,
  type Source,
  selection,
} from './scope.ts';
import { subqueryCondition, subqueryValue } from './subqueries.ts';
import { windowed } from './windows.ts';

const SET_OPERATORS = ['UNION ALL', 'UNION ALL', 'UNION', 'INTERSECT', 'EXCEPT', 'INTERSECT ALL', 'EXCEPT ALL'];

export function filtered(scope: Scope, source: Source): Sql {
  const { choices, outer } = scope;
  const plain = (): Sql => new Expressions(choices, source.columns).condition(1);
  const canNest = Number(scope.depth < MAX_DEPTH);
  const condition = (): Sql =>
    choices.weighted([
      [5, plain],
      [1, () => conditionBetween(scope, source, source)],
      [4 * canNest, () => subqueryCondition(scope, source)],
      [canNest, () => sql`(${plain()} OR ${subqueryCondition(scope, source)})`],
    ]);
  const conditions = Array.from({ length: choices.pick([0, 0, 0, 1, 1, 1, 2]) }, condition);
  const isCorrelated = outer.length > 0 && choices.chance(0.7);
  if (isCorrelated) conditions.push(conditionBetween(scope, { columns: outer, rows: 1 }, source));
  return fromClause(source, conditions);
}

export function projected(scope: Scope, source: Source, from: Sql): Block {
  const { choices } = scope;
  const expressions = new Expressions(choices, source.columns);
  const terms = choices.list(2, 5, () => expressions.value(1));
  if (scope.depth < MAX_DEPTH && choices.chance(0.3)) terms.push(subqueryValue(scope, source));
  if (scope.outer.length > 0 && choices.chance(0.2)) terms.push(choices.pick(scope.outer));
  return selection(scope, source, terms, from, choices.chance(0.15) ? 'DISTINCT ' : '');
}

export function setOperation(scope: Scope, operators = SET_OPERATORS): Block {
  const { choices } = scope;
  const inner = deeper(scope, { maxRows: scope.maxRows / 2 });
  const sources = choices.list(2, 3, () => (choices.chance(0.3) ? randomFrom(inner) : storedTable(inner)));
  const positions = choices.list(1, 3, () => {
    const linked = sources[0].columns.filter(({ link }) => link !== undefined);
    const model = choices.pick(linked.length > 0 ? linked : scope.tables.hundreds.columns);
    const terms = sources.map(({ columns }) => {
      const alike = columns.filter(({ link, family }) => link === model.link && family === model.family);
      return alike.length > 0 ? choices.pick(alike) : new Expressions(choices, []).literalNear(model);
    });
    const common = terms.every(isExact) ? aligned(terms) : undefined;
    const column: Column = { ...model, bounds: common?.bounds, repeats: undefined };
    return { column, parts: common?.parts ?? terms };
  });
  const branches = sources.map((source, index) => {
    const terms = positions.map(({ column, parts }) => ({
      ...column,
      quern: parts[index].quern,
      duckdb: parts[index].duckdb,
    }));
    const branch = selection(scope, { ...source, columns: terms }, terms, filtered(inner, source));
    return choices.chance(0.15) ? { ...branch, limit: randomLimit(choices) } : branch;
  });
  const body = joined(
    branches.map((branch, index) => sql`${index > 0 ? `${choices.pick(operators)} ` : ''}${enclosed(branch)}`),
    ' ',
  );
  return { ...branches[0], body, limit: undefined, rows: branches.reduce((sum, { rows }) => sum + rows, 0) };
}

function within(scope: Scope, definition: Sql, source: Source): Block {
  const inner = { ...scope, favoured: [...scope.favoured, source] };
  const first = aliasedSource(scope, source);
  const from = scope.choices.chance(0.7) ? joinOnto(inner, first, storedTable(inner)) : first;
  const block = scope.choices.pick([projected, grouped, windowed])(inner, from, filtered(inner, from));
  return { ...block, body: sql`WITH ${definition} ${block.body}` };
}

function commonTable(scope: Scope): Block {
  const block = scope.block(deeper(scope, { outer: [] }));
  const name = scope.name('shared');
  return within(scope, sql`${name} AS ${enclosed(block)}`, {
    ...sql`${name}`,
    columns: block.columns,
    rows: block.rows,
  });
}

const MAX_STEPS = 6;

/** Follows `dense` to the row with that id. Under UNION the count of steps may wrap around, so that cycles end it. */
function recursiveTable(scope: Scope): Block {
  const { choices } = scope;
  const name = scope.name('walk');
  const [start, edges] = [pooledTable({ ...scope, maxRows: scope.maxRows / MAX_STEPS }), pooledTable(scope)];
  const targets = ({ columns }: Source) => columns.filter(({ link, bounds }) => link === 'id' && bounds?.scale === 0);
  const integer = (value: Sql): Sql => sql`CAST(${value} AS ${differing('SIGNED', 'BIGINT')})`;
  const anchor = sql`SELECT ${integer(choices.pick(targets(start)))}, ${integer(sql`0`)} ${filtered(deeper(scope, { outer: [] }), start)}`;
  const isCyclic = edges.rows < 100 && choices.chance(0.5);
  const [id, target] = targets(edges);
  const conditions = choices.list(0, 1, () => new Expressions(choices, edges.columns).condition(0));
  if (!isCyclic) conditions.push(sql`steps < ${choices.integer(0, MAX_STEPS - 1)}`);
  const from = fromClause(sql`${name} ${choices.pick(['JOIN', 'LEFT JOIN'])} ${edges} ON ${id} = node`, conditions);
  const step = sql`SELECT ${integer(target)}, (steps + 1) % ${isCyclic ? 2 : MAX_STEPS} ${from}`;
  const operator = isCyclic ? 'UNION' : choices.pick(['UNION ALL', 'UNION']);
  const columns = [
    { ...smallInteger(sql`node`, -3, 50_000), link: 'id' },
    { ...smallInteger(sql`steps`, 0, MAX_STEPS), link: 'few' },
  ];
  const rows = start.rows * MAX_STEPS + (isCyclic ? 2 * edges.rows : 0);
  const definition = sql`RECURSIVE ${name} (node, steps) AS (${anchor} ${operator} ${step})`;
  return within(scope, definition, { ...sql`${name}`, columns, rows });
}

export function withOrderAndLimit({ choices, depth }: Scope, block: Block): Block {
  const key = () => ({ column: choices.integer(0, block.columns.length - 1), descending: choices.chance(0.5) });
  const order = choices.chance(depth === 0 ? 0.35 : 0.25) ? choices.list(1, 2, key) : [];
  const limit = choices.chance(order.length > 0 ? 0.7 : 0.05) ? randomLimit(choices) : undefined;
  return { ...block, order, limit, rows: Math.min(block.rows, limit?.count ?? block.rows) };
}

export function randomBlock(scope: Scope): Block {
  const over = (make: typeof projected) => (): Block => {
    const source = randomFrom(scope);
    return make(scope, source, filtered(scope, source));
  };
  const canNest = Number(scope.depth < MAX_DEPTH);
  const block = scope.choices.weighted([
    [8, over(projected)],
    [6, over(grouped)],
    [4, over(windowed)],
    [1, () => joinUsing(scope)],
    [3 * canNest, () => setOperation(scope)],
    [1.5 * canNest, () => commonTable(scope)],
    [canNest, () => recursiveTable(scope)],
  ]);
  return withOrderAndLimit(scope, block);
}
