// What a join sets aside of each probe row where its table is on disk. A pipeline computes a column only for the rows
// that come to need it, so one that can fail is set aside as its inputs: the join may drop the row that it fails on.
import { type Column, type Computed, columnsIn, type JoinOperator, type Operator } from '@quern/core';
import { isVolatile } from '@quern/functions';
import { canFail } from '../analysis/facts.ts';
import type { Plan } from '../logical-plan.ts';

/** The columns that are still to be computed after the operators, in the order of their definitions. */
function uncomputedAfter(operators: readonly Operator[]): Computed[] {
  let found: Computed[] = [];
  for (const operator of operators) {
    if (operator.kind === 'project') found = found.concat(operator.outputs);
    else if (operator.kind === 'join') found = [...operator.deferred];
    else if (operator.kind === 'sort') found = [];
  }
  return found;
}

/** `operators` come before the join in its pipeline, and give the rows of `probe`. */
export function withDeferredColumns(join: JoinOperator, operators: readonly Operator[], probe: Plan): JoinOperator {
  const uncomputed = uncomputedAfter(operators);
  if (uncomputed.length === 0) return join;
  const wanted = columnsIn(join.carried);
  const keyed = columnsIn(join.keys.map(({ expression }) => expression));
  const carried = new Map<number, Column>(wanted);
  const deferred: Computed[] = [];
  for (const computed of uncomputed.toReversed()) {
    const { column, expression } = computed;
    if (!carried.has(column.id) || keyed.has(column.id) || isVolatile(expression)) continue;
    // The plan knows only the columns that it gives, and nothing of what a union's branches compute.
    if (wanted.has(column.id) && expression.kind !== 'column' && !canFail(column, probe)) continue;
    carried.delete(column.id);
    columnsIn([expression], carried);
    deferred.push(computed);
  }
  return { ...join, carried: [...carried.values()], deferred: deferred.reverse() };
}
