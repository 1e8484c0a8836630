import type { JoinType } from '../logical-plan.ts';
import type { Side } from '../nodes.ts';

/** The same join with its sides swapped. The engine has none for `single` and `mark`. */
export const MIRRORED: Partial<Record<JoinType, JoinType>> = {
  inner: 'inner',
  left: 'right',
  right: 'left',
  full: 'full',
  semi: 'rightSemi',
  rightSemi: 'semi',
  anti: 'rightAnti',
  rightAnti: 'anti',
};

/** The joins whose result doesn't depend on a side's rows that have no match. */
export const IGNORES_UNMATCHED: Record<Side, readonly JoinType[]> = {
  left: ['inner', 'semi', 'right', 'rightSemi', 'rightAnti'],
  right: ['inner', 'semi', 'anti', 'left', 'single', 'mark', 'rightSemi'],
};

/** The joins that give no row without a match, so that the two sides of a key have the same values in the result. */
export const KEEPS_ONLY_MATCHES: readonly JoinType[] = ['inner', 'semi', 'rightSemi'];
