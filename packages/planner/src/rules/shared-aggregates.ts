import { type Column, type Computed, expressionKey } from '@quern/core';
import { castTo, isVolatile } from '@quern/functions';
import { project } from '../nodes.ts';
import type { Rule } from '../rule.ts';

/**
 * Two calls that are written alike have the same result, though other rules may have given them types of different
 * widths. Volatile ones do not: each SUM(RAND()) draws anew.
 */
export const sharedAggregates: Rule = {
  name: 'shared_aggregates',
  description: 'Keeps one state for aggregates that are the same',
  apply(plan) {
    if (plan.kind !== 'aggregate' || plan.aggregates.length < 2) return undefined;
    const first = new Map<string, Column>();
    const copies: Computed[] = [];
    const aggregates = plan.aggregates.filter(({ column, name, args, distinct, orderBy }) => {
      if (orderBy || args.some(isVolatile)) return true;
      const key = `${name} ${distinct} ${args.map(expressionKey).join()}`;
      const original = first.get(key);
      if (original) copies.push({ column, expression: castTo(original, column.type) });
      else first.set(key, column);
      return !original;
    });
    return copies.length > 0 ? project({ ...plan, aggregates }, copies) : undefined;
  },
};
