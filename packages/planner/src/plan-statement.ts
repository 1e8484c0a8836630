// The driver: runs each rule over the plan in turn, then cuts the plan into fragments.
import type { Fragment, Sink } from '@quern/core';
import { Demand } from './analysis/demand.ts';
import { buildFragments } from './fragments/build-fragments.ts';
import { type BoundStatement, ColumnFactory, type Plan } from './logical-plan.ts';
import { columnsMadeBy, columnsOf, mapInputs, nodesIn } from './nodes.ts';
import type { Rule, RuleContext } from './rule.ts';
import { RULES_AFTER_SEARCH, RULES_BEFORE_SEARCH } from './rules/index.ts';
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

function rewrite(original: Plan, rule: Rule, context: RuleContext): Plan {
  let plan = original;
  for (let next = rule.apply(plan, context); next; next = rule.apply(plan, context)) plan = next;
  const below = (parent: Plan, input: Plan, index: number): Plan =>
    rewrite(input, rule, { demand: context.demand.below(parent, index), columns: context.columns });
  if (plan.kind !== 'share') return mapInputs(plan, (input, index) => below(plan, input, index));
  // The readers go first, since they decide what is demanded of the definition.
  const read = mapInputs(plan, (input, index) => (index === 1 ? below(plan, input, index) : input));
  return mapInputs(read, (input, index) => (index === 0 ? below(read, input, index) : input));
}

function sinkOf(bound: BoundStatement): Extract<Sink, { kind: 'result' | 'write' }> {
  if (bound.kind === 'query') return { kind: 'result', columns: columnsOf(bound.columns) };
  const { columns, sortKey } = bound.table;
  return { kind: 'write', schema: { columns, sortKey }, values: bound.values };
}

export function planStatement(bound: BoundStatement, disabled: readonly string[], workers = 1): QueryPlan {
  const sink = sinkOf(bound);
  const demand = Demand.ofStatement(sink.kind === 'result' ? sink.columns : sink.values);
  const nodes = nodesIn(bound.plan);
  const columns = new ColumnFactory(firstFreeId(nodes));
  const hasJoins = nodes.some(({ kind }) => kind === 'join');
  const applied = new Set<string>();
  let { plan } = bound;
  const run = (rules: readonly Rule[]): void => {
    for (const rule of rules) {
      if (!rule.required && disabled.includes(rule.name)) continue;
      const rewritten = rewrite(plan, rule, { demand, columns });
      if (rewritten !== plan) applied.add(rule.name);
      plan = rewritten;
    }
  };
  const options = { workers, disabled, columns };
  if (hasJoins) plan = decorrelate(plan, columns);
  run(RULES_BEFORE_SEARCH);
  if (hasJoins) plan = chooseJoins(plan, demand, options);
  run(RULES_AFTER_SEARCH);
  return { fragments: buildFragments(plan, demand, sink, options), appliedRules: [...applied] };
}
