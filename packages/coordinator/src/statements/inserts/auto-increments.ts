// AUTO_INCREMENT values are handed out from memory, so writers never conflict. Each commit records how far they came.
import { QuernError, rangeOfType, type Segment, type Table, type TableColumn } from '@quern/core';

export const autoColumnOf = ({ columns }: Table): TableColumn | undefined =>
  columns.find(({ autoIncrement }) => autoIncrement);

export class Counter {
  next = 1n;

  /** Reserves consecutive values for a column, and gives the first. */
  take(count: bigint, { name, type }: TableColumn): bigint {
    const first = this.next;
    const greatest = rangeOfType(type)?.max ?? 0n;
    if (first + count - 1n > greatest) {
      const problem = `Failed to read auto-increment value: column '${name}' has none left up to ${greatest}`;
      throw new QuernError('autoIncrementExhausted', `${problem}. Give it a wider type with ALTER TABLE ... MODIFY`);
    }
    this.next += count;
    return first;
  }

  pass(used: bigint): void {
    if (used >= this.next) this.next = used + 1n;
  }
}

export class AutoIncrements {
  private readonly latest = new Map<number, { readonly schemaVersion: number; readonly counter: Counter }>();

  /** TRUNCATE and ALTER TABLE may set it back, so each version of the schema starts from what was committed. */
  counterOf({ id, schemaVersion = 0, nextAutoIncrement = 1n }: Table): Counter {
    const known = this.latest.get(id);
    const counter = known?.schemaVersion === schemaVersion ? known.counter : new Counter();
    if (!known || known.schemaVersion < schemaVersion) this.latest.set(id, { schemaVersion, counter });
    counter.pass(nextAutoIncrement - 1n);
    return counter;
  }

  /** Moves the counter past the values of new segments, and gives what their commit must record. */
  after(table: Table, added: readonly Segment[]): bigint | undefined {
    const column = autoColumnOf(table);
    if (!column) return undefined;
    const counter = this.counterOf(table);
    for (const { statistics } of added) counter.pass(BigInt(statistics[column.id].bounds?.max ?? 0n));
    return counter.next;
  }
}
