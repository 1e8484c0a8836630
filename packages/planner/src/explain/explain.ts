// EXPLAIN: a profile as lines of text. With the workers' reports, EXPLAIN ANALYZE.
import type { ExchangeCost, ProfiledFragment, QueryProfile, StepCost } from '@quern/core';
import { counted, printBytes } from './units.ts';

function printStepCost({ worker, rows, time_ms, memory_bytes, counters }: StepCost): string {
  const noted = Object.entries(counters).map(([name, count]) => `; ${name}: ${count}`);
  return `      ${worker}: ${counted(rows, 'row')}, ${time_ms.toFixed(2)} ms, ${printBytes(memory_bytes)}${noted.join('')}`;
}

const printExchangeCost = (cost: ExchangeCost): string =>
  `      ${cost.worker}: ${counted(cost.rows, 'row')}, ${cost.raw_bytes} raw bytes, ${cost.sent_bytes} sent bytes, ` +
  `${cost.uncompressed_chunks} of ${counted(cost.chunks, 'chunk')} uncompressed`;

const printFragment = ({ id, placement, steps, exchange }: ProfiledFragment): string[] => [
  `Fragment ${id} on ${placement}`,
  ...steps.flatMap(({ name, detail, workers }) => [
    `  ${name}${detail && ` ${detail}`}`,
    ...workers.map(printStepCost),
  ]),
  ...(exchange ? [`  Exchange ${exchange.detail}`, ...exchange.workers.map(printExchangeCost)] : []),
];

export function explain({ fragments, rules }: QueryProfile): string[] {
  return [...fragments.flatMap(printFragment), `Rules applied: ${rules.join(', ') || 'none'}`];
}
