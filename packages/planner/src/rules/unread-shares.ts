import { readersOf } from '../nodes.ts';
import type { Rule } from '../rule.ts';

/** Other rules may have removed every reader, and each fragment must have one. */
export const unreadShares: Rule = {
  name: 'unread_shares',
  description: 'Drops a shared table that nothing reads',
  required: true,
  fromLeaves: true,
  apply: (plan) => (plan.kind === 'share' && readersOf(plan.id, plan.input).length === 0 ? plan.input : undefined),
};
