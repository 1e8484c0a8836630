import type { Computed } from '@quern/core';
import { findScalar } from '@quern/functions';
import { project } from '../nodes.ts';
import type { Rule } from '../rule.ts';

/**
 * Where a function is equal for two rows exactly when a plainer value is, grouping by either makes the same groups,
 * and the function can be computed once for each. `'%Y-%m'` tells all months apart, but `'%m'` does not.
 */
export const periodKeys: Rule = {
  name: 'period_keys',
  description: 'Groups by the period that DATE_FORMAT shows, and formats each group once',
  apply(plan, { columns }) {
    if (plan.kind !== 'aggregate') return undefined;
    const outputs: Computed[] = [];
    const keys = plan.keys.map((key) => {
      const call = key.expression;
      const plainer = call.kind === 'call' && findScalar(call.name)?.equalWhere?.(call);
      if (!plainer) return key;
      const column = columns.create('period', plainer.type);
      outputs.push({ column: key.column, expression: { ...call, args: call.args.with(0, column) } });
      return { column, expression: plainer };
    });
    return outputs.length > 0 ? project({ ...plan, keys }, outputs) : undefined;
  },
};
