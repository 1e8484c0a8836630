import type { Expression } from '@quern/core';
import { isVolatile } from '@quern/functions';
import { connect, isCallOf, operandsOf, readsColumns } from '../analysis/conditions.ts';
import { canFail } from '../analysis/facts.ts';
import type { Join, Plan } from '../logical-plan.ts';
import { canCompute, filter, keptSidesOf, mapInputs, matchedSidesOf, SIDES, type Side } from '../nodes.ts';
import type { Rule } from '../rule.ts';

/** The most that a condition says about the columns of this plan alone. */
function impliedFor(plan: Plan, condition: Expression): Expression | undefined {
  if (isCallOf('and', condition)) {
    const parts = operandsOf('and', condition).flatMap((part) => impliedFor(plan, part) ?? []);
    return parts.length > 0 ? connect('and', parts) : undefined;
  }
  if (isCallOf('or', condition)) {
    const parts: Expression[] = [];
    for (const branch of operandsOf('or', condition)) {
      const part = impliedFor(plan, branch);
      if (!part) return undefined;
      parts.push(part);
    }
    return connect('or', parts);
  }
  const isOwn = readsColumns(condition) && canCompute(plan, condition);
  return isOwn && !isVolatile(condition) && !canFail(condition, plan) ? condition : undefined;
}

function filterTables(join: Join, sides: readonly Side[], conditions: readonly Expression[]): Plan {
  return mapInputs(join, (input, index) => {
    if (!sides.includes(SIDES[index])) return input;
    if (input.kind === 'join') return filterTables(input, keptSidesOf(input), conditions);
    if (input.kind === 'filter' && input.input.kind === 'join') return filterBeneath(input, input.input, conditions);
    return filter(
      input,
      conditions.flatMap((condition) => impliedFor(input, condition) ?? []),
    );
  });
}

const filterBeneath = (plan: Plan, join: Join, conditions: readonly Expression[]): Plan =>
  mapInputs(plan, () => filterTables(join, keptSidesOf(join), conditions));

/** `(a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4)` must wait for the join, but `a.x = 1 OR a.x = 3` need not. */
export const impliedConditions: Rule = {
  name: 'implied_conditions',
  description: 'Tests on each table what an OR over several tables implies for it',
  fromLeaves: true,
  apply(plan) {
    if (plan.kind !== 'join' && plan.kind !== 'filter') return undefined;
    const choices = plan.conditions.filter((condition) => isCallOf('or', condition));
    if (choices.length === 0) return undefined;
    let filtered: Plan = plan;
    if (plan.kind === 'join') filtered = filterTables(plan, matchedSidesOf(plan), choices);
    else if (plan.input.kind === 'join') filtered = filterBeneath(plan, plan.input, choices);
    return filtered === plan ? undefined : filtered;
  },
};
