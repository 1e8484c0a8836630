import type { ExchangeCost, ProfiledFragment, ProfiledStep } from '@quern/core';
import { brief, bytes, percent, sumOf } from '../units.ts';

export const timeOf = ({ workers }: ProfiledStep): number => sumOf(workers, ({ time_ms }) => time_ms);

export const fragmentTimeOf = ({ steps }: ProfiledFragment): number => sumOf(steps, timeOf);

export const trafficOf = (costs: readonly ExchangeCost[]) => ({
  rawBytes: sumOf(costs, ({ raw_bytes }) => raw_bytes),
  sentBytes: sumOf(costs, ({ sent_bytes }) => sent_bytes),
});

/** Summed over the workers. */
export function countersOf({ workers }: ProfiledStep): Map<string, number> {
  const totals = new Map<string, number>();
  for (const [name, count] of workers.flatMap(({ counters }) => Object.entries(counters))) {
    totals.set(name, (totals.get(name) ?? 0) + count);
  }
  return totals;
}

interface Finding {
  readonly tone: 'good' | 'warning' | 'plain';
  readonly text: string;
}

function preAggregationOf(counters: Map<string, number>): Finding {
  const bypassed = counters.get('rows through PlainHashAgg') ?? 0;
  if (bypassed === 0) return { tone: 'plain', text: 'Not bypassed' };
  const reduced = sumOf(
    ['rows through the Swiss table', 'rows aggregated in a direct array'],
    (name) => counters.get(name) ?? 0,
  );
  return { tone: 'warning', text: `Bypassed for ${percent(bypassed / (bypassed + reduced))} of rows` };
}

/** What a reader should see without opening the step. */
export function findingsOf(step: ProfiledStep): Finding[] {
  const counters = countersOf(step);
  const finding = (counter: string, tone: Finding['tone'], say: (count: number) => string): Finding[] => {
    const count = counters.get(counter);
    return count ? [{ tone, text: say(count) }] : [];
  };
  return [
    ...(step.name === 'PreHashAgg' ? [preAggregationOf(counters)] : []),
    ...finding('bytes spilled', 'warning', (count) => `Spilled ${bytes(count)}`),
    ...finding('blocks skipped by zone maps', 'good', (count) => `Blocks skipped: ${brief(count)}`),
    ...finding('rows dropped by runtime filters', 'good', (count) => `Runtime filters dropped ${brief(count)}`),
  ];
}
