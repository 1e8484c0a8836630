import { windowFunnel } from '../aggregates/funnel.ts';
import { joinedTexts } from '../aggregates/lists.ts';
import { percentileFunctions } from '../aggregates/percentiles.ts';
import type { WindowFunction } from './declaration.ts';
import { navigationFunctions } from './navigation.ts';
import { rankingFunctions } from './ranking.ts';

export { DISTINCT_COUNT } from '../aggregates/approximate-count.ts';
export { WORD_LIST } from '../aggregates/selection.ts';
export type { RowSpan, WindowFunction, WindowRow } from './declaration.ts';
export { frameEdge } from './frame-edge.ts';

/** Those that only make sense over a window. */
export const windowFunctions: readonly WindowFunction[] = [...rankingFunctions, ...navigationFunctions];

const byName = (declarations: readonly WindowFunction[]): Map<string, WindowFunction> =>
  new Map(declarations.map((declaration) => [declaration.name, declaration]));

const windows = byName(windowFunctions);
const bodies = byName([...windowFunctions, joinedTexts, ...percentileFunctions, windowFunnel]);

export const findWindow = (name: string): WindowFunction | undefined => windows.get(name);

/** The code of a window call that is not a primitive aggregate. It may be an aggregate that needs its whole group. */
export const findWindowBody = (name: string): WindowFunction | undefined => bodies.get(name);
