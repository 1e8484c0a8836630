// Small loops over the live rows of a batch that read no column, only arrays indexed by position.
import { type Address, type I32, type I64, variable } from '@quern/wasm';
import { forEachRow } from '../compiler/vector-access.ts';
import type { StepContext } from '../pipeline/step.ts';
import type { LiveRows } from '../rows/row-copier.ts';

const SIGNATURE = ['address', 'address', 'address', 'address', 'address', 'address'] as const;

/**
 * Writes to `target` the positions for which `passes` gives 1, and gives how many there are. `name` covers what
 * `passes` emits, and `passes` gets up to three addresses or counts. The target may be the rows' own selection.
 */
export function selectLive(
  { runtime }: StepContext,
  name: string,
  { selection, count }: LiveRows,
  target: Address,
  [first = 0, second = 0, third = 0]: readonly number[],
  passes: (position: I64, first: I64, second: I64, third: I64) => I32,
): number {
  const select = runtime.kernel(`${name} ${selection === 0}`, SIGNATURE, (live, total, chosen, ...own) => {
    const end = variable(chosen);
    forEachRow(selection ? live : undefined, total, (position) => {
      const step = passes(position, ...own);
      end.get().store(4, position);
      end.update((address) => address.at(step, 4));
    });
    return end.get().sub(chosen).shrUnsigned(2);
  });
  return select(selection, count, target, first, second, third);
}
