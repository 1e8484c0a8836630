import type { SortKey } from '@quern/core';
import { type Address, i64, type Kernel, type Runtime, variable, when, whileLoop } from '@quern/wasm';
import { ADDRESS_BYTES, type RecordLayout, type Run, recordAt } from './records.ts';
import { compareRows } from './sort-words.ts';

/** Compares records, and finds their places in sorted runs. */
export class RecordOrder {
  /** Negative where the left comes first. */
  readonly compare: Kernel<['address', 'address']>;
  private readonly runtime: Runtime;
  private readonly search: Kernel<['address', 'address', 'address', 'i32']>;

  constructor(runtime: Runtime, layout: RecordLayout, keys: readonly SortKey[]) {
    const [key, read] = [layout.orderKeyOf(keys), layout.keyReader(keys)];
    this.runtime = runtime;
    this.compare = runtime.kernel(`compare records ${key}`, ['address', 'address'], (left, right) =>
      compareRows(keys, read(left), read(right)),
    );
    this.search = runtime.kernel(
      `search records ${key}`,
      ['address', 'address', 'address', 'i32'],
      (addresses, count, bound, withTies) => {
        const [low, high] = [variable(i64(0)), variable(count)];
        whileLoop(
          () => low.get().lt(high.get()),
          () => {
            const middle = low.get().add(high.get()).shr(1);
            when(
              compareRows(keys, read(recordAt(addresses, middle)), read(bound)).lt(withTies),
              () => low.set(middle.add(1)),
              () => high.set(middle),
            );
          },
        );
        return low.get();
      },
    );
  }

  recordAt({ addresses }: Run, index: number): Address {
    return Number(this.runtime.heap.view(BigUint64Array, addresses + ADDRESS_BYTES * index, 1)[0]);
  }

  /** How many of a run's records come before this one. */
  countBefore({ addresses, count }: Run, record: Address, withTies = false): number {
    return this.search(addresses, count, record, Number(withTies));
  }
}
