// A plan as data: each fragment in the order in which rows flow, with what the workers report of it.
import {
  type ExchangeCost,
  type Fragment,
  inputsOf,
  type ProfiledFragment,
  type QueryProfile,
  type StepCost,
  type WorkerReport,
} from '@quern/core';
import type { QueryPlan } from '../plan-statement.ts';
import { printSteps } from './print-steps.ts';
import { withReadableNames } from './readable-names.ts';

const PLACEMENTS: Record<Fragment['placement'], string> = {
  parallel: 'every thread of every worker',
  perWorker: 'one thread of every worker',
  single: 'one thread',
};

const SHUFFLED = 'shuffled by the hash of the keys';

/** Gives nothing for a sink that keeps its rows where they are. */
function printExchange({ output, sink }: Fragment, fragments: readonly Fragment[]): string | undefined {
  switch (sink.kind) {
    case 'result':
      return 'to the coordinator';
    case 'build':
      return `to the joins, ${sink.distribution === 'broadcast' ? 'broadcast' : SHUFFLED}`;
    case 'aggregate':
    case 'shuffle':
    case 'gather': {
      const reader = fragments.findIndex(({ source }) => 'from' in source && source.from === output);
      return `to fragment ${reader}, ${fragments[reader].placement === 'parallel' ? SHUFFLED : 'gathered'}`;
    }
    default:
      return undefined;
  }
}

function stepCosts({ id }: Fragment, index: number, reports: readonly WorkerReport[]): StepCost[] {
  return reports.flatMap(({ worker, steps }) => {
    const step = steps[id]?.[index];
    if (!step) return [];
    return { worker, rows: step.rows, time_ms: step.timeMs, memory_bytes: step.memoryBytes, counters: step.counters };
  });
}

const exchangeCosts = ({ id, sink }: Fragment, reports: readonly WorkerReport[]): ExchangeCost[] =>
  reports.flatMap(({ worker, exchanges, steps }) =>
    exchanges
      .filter(({ fragment }) => fragment === id)
      .map((sent) => ({
        worker,
        // An encoded result travels as pieces of a file, each of many rows.
        rows: sink.kind === 'result' && sink.encoding ? (steps[id].at(-1)?.rows ?? 0) : sent.rows,
        chunks: sent.chunks,
        uncompressed_chunks: sent.uncompressedChunks,
        raw_bytes: sent.rawBytes,
        sent_bytes: sent.sentBytes,
      })),
  );

function profileFragment(
  fragment: Fragment,
  fragments: readonly Fragment[],
  reports: readonly WorkerReport[],
): ProfiledFragment {
  const outputsRead = inputsOf(fragment);
  const exchange = printExchange(fragment, fragments);
  return {
    id: fragment.id,
    placement: PLACEMENTS[fragment.placement],
    inputs: fragments.filter(({ output }) => outputsRead.includes(output)).map(({ id }) => id),
    steps: printSteps(fragment, fragments).map((line, index) => {
      const [name] = line.split(' ', 1);
      return { name, detail: line.slice(name.length + 1), workers: stepCosts(fragment, index, reports) };
    }),
    exchange: exchange === undefined ? undefined : { detail: exchange, workers: exchangeCosts(fragment, reports) },
  };
}

/** Without reports, it is the plan alone. */
export function profileOf(plan: QueryPlan, reports: readonly WorkerReport[] = []): QueryProfile {
  const fragments = withReadableNames(plan.fragments);
  return {
    fragments: fragments.map((fragment) => profileFragment(fragment, fragments, reports)),
    workers: reports.map(({ worker, peakBytes, spilledBytes }) => ({
      worker,
      peak_memory_bytes: peakBytes,
      spilled_bytes: spilledBytes,
    })),
    rules: plan.appliedRules,
  };
}
