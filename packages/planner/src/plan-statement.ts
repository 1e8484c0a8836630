// The driver: removes correlation, runs the rules and the search over joins, then cuts the plan into fragments.
import type { Fragment, Sink } from '@quern/core';
import { Demand } from './analysis/demand.ts';
import { buildFragments } from './fragments/build-fragments.ts';
import { type BoundStatement, ColumnFactory, type Plan } from './logical-plan.ts';
import { columnsMadeBy, columnsOf, nodesIn } from './nodes.ts';
import { Rewriter } from './rewriter.ts';
import { PASSES } from './rules/index.ts';
import { chooseJoins } from './search/choose-joins.ts';
import { decorrelate } from './subqueries/decorrelate.ts';

export interface QueryPlan {
  readonly fragments: Fragment[];
  /** The names of the rules that changed the plan. */
  readonly appliedRules: string[];
}

function firstFreeId(nodes: readonly Plan[]): number {
  let free = 0;
  for (const node of nodes) {
    for (const { id } of columnsMadeBy(node)) free = Math.max(free, id + 1);
    if (node.kind === 'share') free = Math.max(free, node.id + 1);
  }
  return free;
}

function sinkOf(bound: BoundStatement): Extract<Sink, { kind: 'result' | 'write' }> {
  if (bound.kind === 'query') return { kind: 'result', columns: columnsOf(bound.columns), encoding: bound.encoding };
  const { columns, sortKey } = bound.table;
  return { kind: 'write', schema: { columns, sortKey }, values: bound.values };
}

export function planStatement(bound: BoundStatement, disabled: readonly string[], workers = 1): QueryPlan {
  const sink = sinkOf(bound);
  const demand = Demand.ofStatement(sink.kind === 'result' ? sink.columns : sink.values);
  const nodes = nodesIn(bound.plan);
  const columns = new ColumnFactory(firstFreeId(nodes));
  const hasJoins = nodes.some(({ kind }) => kind === 'join');
  const options = { workers, disabled, columns };
  const rewriter = new Rewriter(demand, columns, disabled);
  const isCorrelated = nodes.some((node) => node.kind === 'join' && node.lateral);
  let plan = rewriter.run(bound.plan, isCorrelated ? PASSES.beforeDecorrelation : PASSES.first);
  if (hasJoins) plan = decorrelate(plan, columns);
  plan = rewriter.run(plan, PASSES.simplifying);
  if (hasJoins) plan = rewriter.run(plan, PASSES.joins);
  plan = rewriter.run(plan, PASSES.beforeSearch);
  if (hasJoins) plan = chooseJoins(rewriter.run(plan, PASSES.searchInput), demand, options);
  plan = rewriter.run(plan, PASSES.afterSearch);
  return { fragments: buildFragments(plan, demand, sink, options), appliedRules: [...rewriter.applied] };
}
