// Cuts the sorted runs of a worker's threads into units, each a range of partition keys, which threads then share out.
import type { Address, Runtime } from '@quern/wasm';
import type { SortedRows } from '../sorting/index.ts';
import { RecordOrder } from '../sorting/record-order.ts';
import { partOf, type Run } from '../sorting/records.ts';
import type { WindowLayout } from './call-evaluator.ts';
import { partitionKeysOf } from './marks.ts';

/** Every so many rows of each run, one begins a unit. The records of a typical unit then fit the cache. */
const UNIT_ROWS = 1 << 14;

const cutsIn = ({ count }: Run): number => Math.ceil(count / UNIT_ROWS) - 1;

/** Those that would begin inside a partition are empty. */
export const windowUnits = (held: readonly SortedRows[]): number =>
  held.flatMap(({ runs }) => runs).reduce((units, run) => units + cutsIn(run), 1);

/** Gives a function from a unit's number to its part of each run. All threads find the same units. */
export function unitCutter(
  runtime: Runtime,
  { sink, records }: WindowLayout,
  runs: readonly Run[],
): (unit: number) => Run[] {
  if (!runs.some(cutsIn)) return () => [...runs];
  const order = new RecordOrder(runtime, records, partitionKeysOf(sink));
  const cuts: Address[] = runs
    .flatMap((run) => Array.from({ length: cutsIn(run) }, (_, cut) => order.recordAt(run, (cut + 1) * UNIT_ROWS)))
    .sort(order.compare);
  return (unit) =>
    runs.map((run) => {
      const start = unit === 0 ? 0 : order.countBefore(run, cuts[unit - 1]);
      return partOf(run, start, unit === cuts.length ? run.count : order.countBefore(run, cuts[unit]));
    });
}
