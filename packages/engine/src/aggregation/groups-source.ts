// The source that reads an aggregation's groups.
import type { AggregateSink } from '@quern/core';
import type { Source, StepContext } from '../pipeline/step.ts';
import type { Job } from '../threads/job.ts';
import type { Partitions } from '../threads/messages.ts';
import { FinalAggregation } from './final-aggregation.ts';
import { GroupLayout } from './group-layout.ts';
import { hasSpilled, type Unit, unitsOf } from './partitions.ts';
import { canMergeInPlace, UnitLoader } from './unit-loader.ts';

export function groupsSource(context: StepContext, job: Job, sink: AggregateSink, partitions: Partitions): Source {
  const { sets, share, candidates } = partitions;
  const layout = new GroupLayout(context, sink);
  const units = unitsOf(sets, share);
  const claim = () => units.at(job.claim());
  function* loadUnits(): Generator<Unit, undefined> {
    const loader = new UnitLoader(context, layout);
    for (let unit = claim(); unit; unit = claim()) yield* loader.load(sets, unit);
  }
  const isInPlace = !hasSpilled(sets) && units.every((unit) => canMergeInPlace(context, unit));
  const loaded = isInPlace ? undefined : loadUnits();
  const options = { candidates, isOptional: job.order.work.kind === 'send', recordsLast: isInPlace };
  return new FinalAggregation(context, layout, loaded ? () => loaded.next().value : claim, options);
}
