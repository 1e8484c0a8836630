import type { Warning } from './session-state.ts';

export const warningCountOf = (warnings: readonly Warning[]): number =>
  warnings.reduce((sum, { count = 1 }) => sum + count, 0);
