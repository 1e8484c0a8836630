// The driver: removes correlation, runs the rules and the search over joins, then cuts the plan into fragments.
import type { Expression, Fragment, Sink } from '@quern/core';
import { Demand } from './analysis/demand.ts';
import { buildFragments } from './fragments/build-fragments.ts';
import type { BoundStatement, Plan } from './logical-plan.ts';
import { columnsOf, factoryAfter, nodesIn } from './nodes.ts';
import { Rewriter } from './rewriter.ts';
import { PASSES } from './rules/index.ts';
import { chooseJoins } from './search/choose-joins.ts';
import { decorrelate } from './subqueries/decorrelate.ts';

export interface QueryPlan {
  readonly fragments: Fragment[];
  /** The names of the rules that changed the plan. */
  readonly appliedRules: string[];
}

/** With the expressions that it reads. */
function sinkOf(bound: BoundStatement): [Sink, readonly Expression[]] {
  if (bound.kind === 'mark') return [{ kind: 'mark', rowId: bound.rowId }, [bound.rowId]];
  if (bound.kind === 'query') {
    const columns = columnsOf(bound.columns);
    return [{ kind: 'result', columns, encoding: bound.encoding }, columns];
  }
  const { table, values, origin, rejecting } = bound;
  const traced = !origin
    ? []
    : origin.kind === 'replaced' && origin.changed
      ? [origin.rowId, origin.changed]
      : [origin.rowId];
  return [
    {
      kind: 'write',
      schema: { columns: table.columns, sortKey: table.sortKey },
      values,
      origin,
      rejectsRows: rejecting !== undefined,
    },
    [...values, ...traced],
  ];
}

const isJoin = ({ kind }: Plan): boolean => kind === 'join';

export function planStatement(
  bound: BoundStatement,
  disabled: readonly string[],
  workers = 1,
  memoryBytes = (): number => Number.POSITIVE_INFINITY,
): QueryPlan {
  const [sink, outputs] = sinkOf(bound);
  const demand = Demand.ofStatement(outputs);
  const nodes = nodesIn(bound.plan);
  const columns = factoryAfter(nodes);
  const options = { workers, disabled, columns };
  const rewriter = new Rewriter(demand, { columns, memoryBytes }, disabled);
  const isCorrelated = nodes.some((node) => node.kind === 'join' && node.lateral);
  let plan = rewriter.run(bound.plan, isCorrelated ? PASSES.beforeDecorrelation : PASSES.first);
  if (nodes.some(isJoin)) plan = decorrelate(plan, columns);
  plan = rewriter.run(plan, PASSES.simplifying);
  const hasJoins = nodes.some(isJoin) || nodesIn(plan).some(isJoin);
  if (hasJoins) plan = rewriter.run(plan, PASSES.joins);
  plan = rewriter.run(plan, PASSES.beforeSearch);
  if (hasJoins) plan = chooseJoins(rewriter.run(plan, PASSES.searchInput), demand, options);
  plan = rewriter.run(plan, PASSES.afterSearch);
  return { fragments: buildFragments(plan, demand, sink, options), appliedRules: [...rewriter.applied] };
}
