import type { AggregateFunction, ScalarFunction } from '../declaration.ts';
import { frameEdgeFunctions } from '../windows/frame-edge.ts';
import { approximateCount, couponFunctions } from './approximate-count.ts';
import { bitAggregates } from './bits.ts';
import { choiceAggregates } from './choices.ts';
import { extremeByAggregates, packingFunctions } from './extremes-by.ts';
import { windowFunnel } from './funnel.ts';
import { listAggregates } from './lists.ts';
import { median, percentileFunctions } from './percentiles.ts';
import { checkedSum, sumAggregates } from './sums.ts';
import { varianceAggregates, varianceOfMoments } from './variance.ts';

export const aggregateFunctions: readonly AggregateFunction[] = [
  ...sumAggregates,
  ...choiceAggregates,
  ...bitAggregates,
  ...varianceAggregates,
  ...extremeByAggregates,
  approximateCount,
  ...listAggregates,
  median,
  ...percentileFunctions,
  windowFunnel,
];

/** The scalar functions that aggregates and windows bind to. */
export const finishingFunctions: readonly ScalarFunction[] = [
  checkedSum,
  varianceOfMoments,
  ...packingFunctions,
  ...couponFunctions,
  ...frameEdgeFunctions,
];
