import type { AggregateFunction, ScalarFunction } from '../declaration.ts';
import { frameEdgeFunctions } from '../windows/frame-edge.ts';
import { bitAggregates } from './bits.ts';
import { choiceAggregates } from './choices.ts';
import { checkedSum, sumAggregates } from './sums.ts';
import { varianceAggregates, varianceOfMoments } from './variance.ts';

export const aggregateFunctions: readonly AggregateFunction[] = [
  ...sumAggregates,
  ...choiceAggregates,
  ...bitAggregates,
  ...varianceAggregates,
];

/** The scalar functions that aggregates and windows bind to. */
export const finishingFunctions: readonly ScalarFunction[] = [checkedSum, varianceOfMoments, ...frameEdgeFunctions];
