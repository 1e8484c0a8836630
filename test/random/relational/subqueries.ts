// Random subqueries in expressions.
import { smallInteger } from '../exact-numbers.ts';
import { Expressions } from '../expressions.ts';
import { fromClause } from '../queries.ts';
import { differing, joined, type Sql, sql, type Term } from '../terms.ts';
import { groupAggregates } from './grouping.ts';
import { conditionBetween, derived, enclosed, keysBetween, linkedPairs, randomFrom, storedTable } from './joins.ts';
import { type Column, deeper, MAX_DEPTH, type Scope, type Sized, selection } from './scope.ts';

/** How many pairs of an outer and an inner row a subquery may have to look at. */
const MAX_PAIRS = 200_000;

interface Inner extends Sized {
  readonly from: Sql;
}

function innerRows(scope: Scope, outer: Sized): Inner {
  const { choices } = scope;
  const apart = deeper(scope, { outer: [] });
  const visible = [...outer.columns, ...scope.outer];
  const small = deeper(scope, {
    outer: visible,
    maxRows: Math.min(scope.maxRows, MAX_PAIRS) / Math.max(1, outer.rows),
  });
  const isKeyed = choices.chance(0.5);
  const large = isKeyed ? randomFrom(apart) : undefined;
  const keys = large && keysBetween(scope, outer, large, scope.maxRows);
  const source = large && keys ? large : choices.chance(0.2) ? derived(scope, scope.block(small)) : randomFrom(small);
  const conditions = [...(keys?.conditions ?? [])];
  if (choices.chance(keys ? 0.3 : 0.7)) {
    conditions.push(conditionBetween(scope, { ...outer, columns: visible }, source));
  }
  if (choices.chance(0.3)) conditions.push(new Expressions(choices, source.columns).condition(1));
  if (!keys && small.depth < MAX_DEPTH && choices.chance(0.25)) conditions.push(subqueryCondition(small, source));
  return { from: fromClause(source, conditions), columns: source.columns, rows: source.rows };
}

function scalarSubquery(scope: Scope, outer: Sized): Term {
  const { choices } = scope;
  const inner = innerRows(scope, outer);
  const expressions = new Expressions(choices, inner.columns);
  const isAggregate = choices.chance(0.7);
  const term = isAggregate ? groupAggregates(scope, inner)[0] : expressions.value(1);
  const block = selection(scope, inner, [term], inner.from);
  const order = [{ column: 0, descending: choices.chance(0.5) }];
  const limit = { count: 1, offset: choices.pick([0, 0, 2]) };
  return { ...term, ...enclosed(isAggregate ? block : { ...block, order, limit }) };
}

/** DuckDB gets the definition of ANY, since it compares rows with NULLs by rules of its own. */
export function rowMembership(scope: Scope, inner: Inner, pairs: readonly (readonly [Column, Column])[]): Sql {
  const block = selection(
    scope,
    inner,
    pairs.map(([, column]) => column),
    inner.from,
  );
  const test = joined(
    pairs.map(([own], index) => sql`${own} = ${block.columns[index]}`),
    ' AND ',
  );
  const some = (outcome: string): Sql => sql`EXISTS (FROM (${block.body}) WHERE (${test}) IS ${outcome})`;
  return differing(
    sql`((${joined(pairs.map(([own]) => own))}) IN (${block.body}))`,
    sql`CASE WHEN ${some('TRUE')} THEN TRUE WHEN ${some('NULL')} THEN NULL ELSE FALSE END`,
  );
}

/** An uncorrelated IN needs no pairs of rows, so both its sides may be large. */
function membership(scope: Scope, outer: Sized): Sql {
  const { choices } = scope;
  const source = storedTable(scope);
  const pairs = linkedPairs(outer, source);
  const from = fromClause(
    source,
    choices.list(0, 1, () => new Expressions(choices, source.columns).condition(0)),
  );
  if (pairs.length === 0) return sql`EXISTS (SELECT 1 ${from})`;
  const [own, other] = choices.pick(pairs);
  return sql`(${own} ${choices.pick(['IN', 'NOT IN'])} (SELECT ${other} ${from}))`;
}

export function subqueryCondition(scope: Scope, outer: Sized): Sql {
  const { choices } = scope;
  if (choices.chance(0.2)) return membership(scope, outer);
  if (choices.chance(0.2)) {
    const scalar = scalarSubquery(scope, outer);
    const alike = outer.columns.filter(({ family }) => family === scalar.family);
    const expressions = new Expressions(choices, alike);
    return expressions.comparison(scalar, expressions.alike(scalar));
  }
  const inner = innerRows(scope, outer);
  const pairs = linkedPairs(outer, inner);
  const against = (operator: string) => (): Sql => {
    const [own, other] = choices.pick(pairs);
    return sql`(${own} ${operator} (SELECT ${other} ${inner.from}))`;
  };
  const quantified = `${choices.pick(['>', '<=', '=', '<>', '<', '>='])} ${choices.pick(['ANY', 'ALL'])}`;
  const canCompare = Number(pairs.length > 0);
  const canPair = canCompare * Number(outer.rows * inner.rows <= MAX_PAIRS);
  const condition = choices.weighted([
    [4, () => sql`EXISTS (SELECT 1 ${inner.from})`],
    [3 * canCompare, against('IN')],
    [canCompare, against('NOT IN')],
    [3 * canCompare, against(quantified)],
    [
      2 * canPair,
      () =>
        rowMembership(
          scope,
          inner,
          choices.list(2, 3, () => choices.pick(pairs)),
        ),
    ],
  ]);
  return choices.chance(0.35) ? sql`(NOT ${condition})` : condition;
}

export function subqueryValue(scope: Scope, outer: Sized): Term {
  if (scope.choices.chance(0.6)) return scalarSubquery(scope, outer);
  const condition = subqueryCondition(scope, outer);
  return smallInteger(differing(condition, sql`CAST(${condition} AS INTEGER)`), 0, 1);
}
