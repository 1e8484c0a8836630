import type { Rule } from '../rule.ts';
import { SEARCH_OPTIMIZATIONS } from '../search/options.ts';
import { aggregateInlining } from './aggregate-inlining.ts';
import { columnPruning } from './column-pruning.ts';
import { conditionOrdering } from './condition-ordering.ts';
import { countRows } from './count-rows.ts';
import { dependentKeys } from './dependent-keys.ts';
import { distinctAggregates } from './distinct-aggregates.ts';
import { emptyResults } from './empty-results.ts';
import { filterPushdown } from './filter-pushdown.ts';
import { lateFetch } from './late-fetch.ts';
import { lateProjection } from './late-projection.ts';
import { narrowSums } from './narrow-sums.ts';
import { offsetSums } from './offset-sums.ts';
import { scanConditions } from './scan-conditions.ts';
import { segmentPruning } from './segment-pruning.ts';
import { sharedAggregates } from './shared-aggregates.ts';
import { sortKeys } from './sort-keys.ts';
import { statisticsAggregates } from './statistics-aggregates.ts';
import { threadLimits } from './thread-limits.ts';
import { topN } from './top-n.ts';
import { unseenSorts } from './unseen-sorts.ts';
import { valueRanges } from './value-ranges.ts';
import { anyGroups, mostFrequent } from './wanted-groups.ts';

/** In the order in which they run. A rule is listed again where later ones make more work for it. */
export const RULES_BEFORE_SEARCH: readonly Rule[] = [
  columnPruning,
  unseenSorts,

  emptyResults,
  filterPushdown,
  conditionOrdering,
  scanConditions,
  segmentPruning,

  aggregateInlining,
  dependentKeys,
  offsetSums,
  countRows,
  sharedAggregates,
  columnPruning,
  statisticsAggregates,
  narrowSums,
  distinctAggregates,
  countRows,
  valueRanges,
];

export const RULES_AFTER_SEARCH: readonly Rule[] = [
  sortKeys,
  topN,
  threadLimits,
  lateProjection,
  columnPruning,
  lateFetch,
  mostFrequent,
  anyGroups,
];

/** The rules that `disabled_optimizations` can turn off, each with what it does. */
export const PLANNER_OPTIMIZATIONS: Readonly<Record<string, string>> = {
  ...Object.fromEntries(
    [...RULES_BEFORE_SEARCH, ...RULES_AFTER_SEARCH]
      .filter(({ required }) => !required)
      .map(({ name, description }) => [name, description]),
  ),
  ...SEARCH_OPTIMIZATIONS,
};
