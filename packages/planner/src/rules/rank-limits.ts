import { type Column, literal, RANKINGS, type WindowCall } from '@quern/core';
import { factsOf } from '../analysis/facts.ts';
import { constraintOf } from '../analysis/ranges.ts';
import type { Plan, Window } from '../logical-plan.ts';
import { project } from '../nodes.ts';
import type { Rule, RuleContext } from '../rule.ts';
import { renamed, renameOutputs } from '../subqueries/sharing.ts';
import { PickedCalls } from './picked-calls.ts';

/** A row that leads is compared with up to this many others. */
const MAX_LEADERS = 100n;

const rankingOf = (call: WindowCall | undefined) => RANKINGS.find((name) => name === call?.name);

/**
 * A row's rank depends only on the rows before it. So while the first n of a partition stay, they keep their ranks,
 * and any other row that stays still ranks after them. That fails for a call such as NTILE or LEAD, which sees later rows.
 */
export const rankLimits: Rule = {
  name: 'rank_limits',
  description: 'Drops rows before a window where only the first few of each partition are wanted',
  apply(plan) {
    if (plan.kind !== 'filter' || plan.input.kind !== 'window' || plan.input.limit) return undefined;
    const { calls } = plan.input;
    if (!calls.every(rankingOf)) return undefined;
    for (const { column, range } of plan.conditions.flatMap((condition) => constraintOf(condition) ?? [])) {
      const ranking = rankingOf(calls.find((call) => call.column.id === column.id));
      if (!ranking || range.max < 1n || range.max > MAX_LEADERS) continue;
      return { ...plan, input: { ...plan.input, limit: { ranking, count: Number(range.max) } } };
    }
    return undefined;
  },
};

function firstOfEach(window: Window, { demand, columns }: RuleContext): Plan {
  const read = [...demand.below(window).columns.values()];
  const renames = new Map(read.map(({ id, name, type }) => [id, columns.create(name, type)]));
  const below = (column: Column): Column => renamed(column, renames);
  const input = renameOutputs(window.input, renames);
  const partitionBy = new Map(window.partitionBy.map((column) => [column.id, column]));
  const keys = Array.from(partitionBy.values(), (column) => ({
    column,
    expression: below(column),
    range: factsOf(column, window.input).range,
  }));
  const calls = new PickedCalls([], input, columns);
  const orderBy = window.orderBy.map(({ column, descending }) => ({ expression: below(column), descending }));
  const values = read.filter(({ id }) => demand.columns.has(id) && !partitionBy.has(id));
  const outputs = [
    ...values.map((column) => ({ column, expression: calls.pick(below(column), orderBy) })),
    ...window.calls.map(({ column }) => ({ column, expression: literal(1n, column.type) })),
  ];
  return project({ kind: 'aggregate', input, keys, aggregates: calls.all }, outputs);
}

/**
 * Every ranking of a partition's first row is 1, and the condition that set the limit drops all others. A float key is
 * left alone, since a group's key is 0 where the row has -0.
 */
export const firstRows: Rule = {
  name: 'first_rows',
  description: 'Finds the rows whose ROW_NUMBER is 1 by an aggregation, without sorting',
  apply(plan, context) {
    if (plan.kind !== 'window' || plan.limit?.ranking !== 'row_number' || plan.limit.count > 1) return undefined;
    const { partitionBy } = plan;
    if (partitionBy.length === 0 || partitionBy.some(({ type }) => type.kind === 'float')) return undefined;
    return firstOfEach(plan, context);
  },
};
