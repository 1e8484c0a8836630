// EXPLAIN: each fragment in the order in which rows flow. With the workers' reports, EXPLAIN ANALYZE.
import type { ExchangeProfile, Fragment, StepProfile, WorkerReport } from '@quern/core';
import type { QueryPlan } from '../plan-statement.ts';
import { printSteps } from './print-steps.ts';
import { withReadableNames } from './readable-names.ts';
import { counted, printBytes } from './units.ts';

const PLACEMENTS: Record<Fragment['placement'], string> = {
  parallel: 'every thread of every worker',
  perWorker: 'one thread of every worker',
  single: 'one thread',
};

const SHUFFLED = 'shuffled by the hash of the keys';

function printStepProfile({ rows, timeMs, memoryBytes, counters }: StepProfile): string {
  const noted = Object.entries(counters).map(([name, count]) => `; ${name}: ${count}`);
  return `${counted(rows, 'row')}, ${timeMs.toFixed(2)} ms, ${printBytes(memoryBytes)}${noted.join('')}`;
}

const printExchangeProfile = ({ rows, rawBytes, sentBytes, chunks, uncompressedChunks }: ExchangeProfile): string =>
  `${counted(rows, 'row')}, ${rawBytes} raw bytes, ${sentBytes} sent bytes, ` +
  `${uncompressedChunks} of ${counted(chunks, 'chunk')} uncompressed`;

/** Gives nothing for a sink that keeps its rows where they are. */
function printExchange({ output, sink }: Fragment, fragments: readonly Fragment[]): string | undefined {
  switch (sink.kind) {
    case 'result':
      return 'Exchange to the coordinator';
    case 'build':
      return `Exchange to the joins, ${sink.distribution === 'broadcast' ? 'broadcast' : SHUFFLED}`;
    case 'aggregate':
    case 'shuffle':
    case 'gather': {
      const reader = fragments.findIndex(({ source }) => 'from' in source && source.from === output);
      return `Exchange to fragment ${reader}, ${fragments[reader].placement === 'parallel' ? SHUFFLED : 'gathered'}`;
    }
    default:
      return undefined;
  }
}

function printFragment(fragment: Fragment, fragments: readonly Fragment[], reports: readonly WorkerReport[]): string[] {
  const lines = [`Fragment ${fragment.id} on ${PLACEMENTS[fragment.placement]}`];
  for (const [index, step] of printSteps(fragment, fragments).entries()) {
    lines.push(`  ${step}`);
    for (const { worker, steps } of reports) {
      const profile = steps[fragment.id]?.[index];
      if (profile) lines.push(`      ${worker}: ${printStepProfile(profile)}`);
    }
  }
  const exchange = printExchange(fragment, fragments);
  if (!exchange) return lines;
  lines.push(`  ${exchange}`);
  for (const { worker, exchanges } of reports) {
    for (const profile of exchanges) {
      if (profile.fragment === fragment.id) lines.push(`      ${worker}: ${printExchangeProfile(profile)}`);
    }
  }
  return lines;
}

export function explain(plan: QueryPlan, reports: readonly WorkerReport[] = []): string[] {
  const fragments = withReadableNames(plan.fragments);
  return [
    ...fragments.flatMap((fragment) => printFragment(fragment, fragments, reports)),
    `Rules applied: ${plan.appliedRules.join(', ') || 'none'}`,
  ];
}
