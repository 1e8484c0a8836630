import type { WindowFunction } from './declaration.ts';
import { navigationFunctions } from './navigation.ts';
import { rankingFunctions } from './ranking.ts';

export type { RowSpan, WindowFunction, WindowRow } from './declaration.ts';
export { frameEdge } from './frame-edge.ts';

/** Stands for COUNT(DISTINCT ...) in an aggregate whose call doesn't say DISTINCT. The planner replaces it. */
export const DISTINCT_COUNT = 'distinct_count';

export const windowFunctions: readonly WindowFunction[] = [...rankingFunctions, ...navigationFunctions];

const byName = new Map(windowFunctions.map((declaration) => [declaration.name, declaration]));

export const findWindow = (name: string): WindowFunction | undefined => byName.get(name);
