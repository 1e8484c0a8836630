// Makes the steps between a pipeline's source and its sink.
import { type Operator, rejectsRows } from '@quern/core';
import { probeStep } from '../join/probe.ts';
import type { JoinTable } from '../join/table.ts';
import { fetchStep } from '../operators/fetch.ts';
import { Sort } from '../operators/sort.ts';
import { expandStep, filterStep, limitStep, projectStep } from '../operators/streaming.ts';
import { SegmentReader } from '../scan/segment-reader.ts';
import type { Job } from '../threads/job.ts';
import type { Pipeline, Place } from './pipeline.ts';
import type { Step, StepContext } from './step.ts';

export function tableFor({ order: { work } }: Job, output: number): JoinTable {
  const table = work.kind === 'fragment' ? work.tables?.get(output) : undefined;
  if (!table) throw new Error(`The job lacks the table of output ${output}`);
  return table;
}

const isSieved = ({ order: { work } }: Job): boolean => work.kind === 'fragment' && rejectsRows(work.fragment.sink);

function operatorStep(context: StepContext, job: Job, operator: Operator, place: Place): Step {
  const { batch, next, enough } = place;
  switch (operator.kind) {
    case 'filter':
      return filterStep(context, batch, operator, next);
    case 'project':
      return projectStep(context, batch, operator, next, isSieved(job));
    case 'expand':
      return expandStep(context, operator, place);
    case 'limit':
      return limitStep(context, batch, operator, next, enough);
    case 'sort':
      return new Sort(context, batch, operator);
    case 'fetch':
      return fetchStep(context, batch, operator, next, new SegmentReader(context, job.thread));
    case 'join':
      return probeStep(context, operator, tableFor(job, operator.from), place);
  }
}

export function addOperator(pipeline: Pipeline, context: StepContext, job: Job, operator: Operator): void {
  const step = pipeline.add(context, (place) => operatorStep(context, job, operator, place));
  if (step instanceof Sort) pipeline.beginStage(context, step);
}
