import type { Rule } from '../rule.ts';

/** These need only a row's place, its peers' places and the size of its partition. */
const BY_PLACE = new Set(['row_number', 'rank', 'percent_rank', 'cume_dist', 'ntile']);

/**
 * A range of the sort keys holds whole sets of peers, and the rows before it can be counted. The ranges come out in any
 * order, so a window whose order can be seen is left to one thread, which gives it as MySQL does.
 */
export const dividedWindows: Rule = {
  name: 'divided_windows',
  description: 'Ranks the rows of a window without partitions on all threads',
  apply(plan, { demand }) {
    if (plan.kind !== 'window' || plan.isDivisible || demand.ordered) return undefined;
    if (plan.partitionBy.length > 0 || plan.orderBy.length === 0) return undefined;
    return plan.calls.every(({ name }) => BY_PLACE.has(name)) ? { ...plan, isDivisible: true } : undefined;
  },
};
