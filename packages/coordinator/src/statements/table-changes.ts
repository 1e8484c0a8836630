// Changes that are valid only for the rows and indexes that a table has when they are committed.
import type { Change } from '@quern/catalog';
import { QuernError, type Table } from '@quern/core';
import type { SessionState } from '../session-state.ts';
import type { StatementContext } from './context.ts';

type TableChange = Extract<Change, { kind: 'addSegments' | 'setIndexes' }>;

/** Lets one statement at a time check and change a table, so that quick writers cannot starve a slow one. */
export class TableTurns {
  private readonly lastTurns = new Map<number, Promise<unknown>>();

  take(tableId: number, work: () => Promise<void>): Promise<void> {
    const result = (this.lastTurns.get(tableId) ?? Promise.resolve()).then(work);
    const turn: Promise<unknown> = Promise.allSettled([result]).then(
      () => this.lastTurns.get(tableId) === turn && this.lastTurns.delete(tableId),
    );
    this.lastTurns.set(tableId, turn);
    return result;
  }
}

function changeTemporary(table: Table, change: TableChange, state: SessionState): void {
  const changed =
    change.kind === 'setIndexes'
      ? { ...table, indexes: change.indexes, columns: change.columns }
      : { ...table, segments: [...table.segments, ...change.segments] };
  state.temporaryTables = state.temporaryTables.map((other) => (other === table ? changed : other));
}

/** `decide` sees the table's latest version, and is asked again if another coordinator changes it first. */
export async function changeTable(
  table: Table,
  { services: { catalog, turns }, state, reply }: StatementContext,
  decide: (current: Table) => Promise<TableChange>,
): Promise<void> {
  if (state.temporaryTables.includes(table)) return changeTemporary(table, await decide(table), state);
  const { database, name, id } = table;
  await turns.take(id, async () => {
    for (;;) {
      const current = catalog.snapshot.table(database, name);
      if (current?.id !== id) {
        throw new QuernError('unknownTable', `Table '${database}.${name}' was dropped while it was being changed`);
      }
      const change = await decide(current);
      reply.signal.throwIfAborted();
      if (await catalog.commitIf([change], (snapshot) => snapshot.table(database, name) === current)) return;
    }
  });
}
