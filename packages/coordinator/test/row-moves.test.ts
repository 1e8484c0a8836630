import { edited, rowSetOf, rowsOf, type Segment, type Table } from '@quern/core';
import { expect, test } from 'vitest';
import { RowMove } from '../src/compaction/row-move.ts';
import { RowMoves } from '../src/compaction/row-moves.ts';

/** A table whose rows are numbers, which it deletes and compacts at random. */
class Model {
  readonly moves = new RowMoves();
  readonly values = new Map<string, readonly number[]>();
  table: Table = { id: 1, database: 'd', name: 't', columns: [], sortKey: [], segments: [] };
  private seed = 1;

  pick(limit: number): number {
    this.seed = (this.seed * 48271) % 2147483647;
    return this.seed % limit;
  }

  insert(): void {
    const segment = this.segmentOf([0, 1, 2, 3].map((row) => 4 * this.values.size + row));
    this.table = { ...this.table, segments: [...this.table.segments, segment] };
  }

  deleteOne(): void {
    const { segments } = this.table;
    const segment = segments[this.pick(segments.length)];
    const live = liveRowsOf(segment);
    const deleted = { [segment.id]: rowSetOf(Uint32Array.of(live[this.pick(live.length)])) };
    this.table = { ...this.table, segments: edited(segments, { added: [], deleted }) };
  }

  compact(commit: Promise<void>): Promise<void> {
    const before = this.table;
    const { sources = [], kept = [] } = Object.groupBy(before.segments, () => (this.pick(2) ? 'sources' : 'kept'));
    const rows = sources.flatMap((segment, index) =>
      liveRowsOf(segment).map((row) => ({ value: this.valueAt(segment.id, row), id: BigInt(index * 2 ** 32 + row) })),
    );
    const parts = Object.values(Object.groupBy(rows.reverse(), () => `part ${this.pick(2)}`)).map((part = []) => part);
    const added = parts.map((part) => this.segmentOf(part.map(({ value }) => value)));
    const origins = parts.map((part) => BigInt64Array.from(part, ({ id }) => id));
    this.table = { ...before, segments: [...kept, ...added] };
    return this.moves.record(new RowMove(sources, added, origins), before, this.table, commit);
  }

  valueAt(id: string, row: number): number {
    return this.values.get(id)?.[row] ?? NaN;
  }

  /** The value that a transaction would delete by an old position, unless it would meet a conflict. */
  find(id: string, row: number): number | undefined {
    try {
      const deleted = this.moves.follow({ [id]: rowSetOf(Uint32Array.of(row)) }, this.table);
      edited(this.table.segments, { added: [], deleted });
      const [[target, rows]] = Object.entries(deleted);
      return this.valueAt(target, rowsOf(rows)[0]);
    } catch (error) {
      expect(error).toMatchObject({ kind: 'writeConflict' });
      return undefined;
    }
  }

  private segmentOf(values: readonly number[]): Segment {
    const id = `s${this.values.size}`;
    this.values.set(id, values);
    return { id, rowCount: values.length, sizeBytes: 0, statistics: {} };
  }
}

const liveRowsOf = ({ rowCount, deleted }: Segment): number[] =>
  Array.from({ length: rowCount }, (_, row) => row).filter((row) => !deleted || !rowsOf(deleted).includes(row));

test('rows are found after any number of compactions, and only for the segments that a transaction reads', async () => {
  const model = new Model();
  const churn = async (rounds: number): Promise<void> => {
    for (let round = 0; round < rounds; round++) {
      model.insert();
      model.deleteOne();
      await model.compact(Promise.resolve());
    }
  };
  const followers = [];
  for (let count = 0; count < 3; count++) {
    await churn(10);
    const seen = model.table;
    followers.push({ seen, versionsOf: () => [seen] });
    model.moves.addFollower(followers[count]);
  }
  await churn(10);
  const unread = model.table;
  await churn(30);
  void model.compact(new Promise(() => {}));

  const rowsIn = ({ segments }: Table) =>
    segments.flatMap((one) => liveRowsOf(one).map((row) => [one.id, row] as const));
  const foundIn = (table: Table) => rowsIn(table).map(([id, row]) => model.find(id, row));
  const valuesIn = (table: Table) => rowsIn(table).map(([id, row]) => model.valueAt(id, row));
  const live = new Set(valuesIn(model.table));
  expect(new Set(foundIn(unread))).toEqual(new Set([undefined]));
  for (const follower of followers) {
    expect(foundIn(follower.seen)).toEqual(
      valuesIn(follower.seen).map((value) => (live.has(value) ? value : undefined)),
    );
    model.moves.removeFollower(follower);
  }
  expect(new Set(followers.flatMap(({ seen }) => foundIn(seen)))).toEqual(new Set([undefined]));
});
