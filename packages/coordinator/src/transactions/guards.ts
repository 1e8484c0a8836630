import type { Table } from '@quern/core';

/** What a locking read asks of one table. */
export interface Guard {
  /** The version that it read. */
  readonly table: Table;
  /** `GuardedCommits.count` when that version was taken. */
  readonly since: number;
  /** With `rows`, the transaction's edits stand for the rows that were read. */
  readonly extent: 'rows' | 'table';
}

/** Two transactions that guard a table exclude each other even if both write only elsewhere, as under a mutex. */
export class GuardedCommits {
  /** Of those that have become durable. */
  count = 0;
  /** By table id, the number of the last that guarded all of it. Infinity until it is durable. */
  private readonly latest = new Map<number, number>();

  isBroken({ table, since }: Guard): boolean {
    return (this.latest.get(table.id) ?? 0) > since;
  }

  async record(guards: readonly Guard[], commit: Promise<void>): Promise<void> {
    const ids = guards.filter(({ extent }) => extent === 'table').map(({ table }) => table.id);
    for (const id of ids) this.latest.set(id, Infinity);
    try {
      await commit;
    } finally {
      for (const id of ids) this.latest.set(id, ++this.count);
    }
  }
}
