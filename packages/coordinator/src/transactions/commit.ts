// Validates a transaction against the catalog's tip and queues it. Its turns end before the log is written, so the
// commits that come meanwhile share the next write.
import { type Change, versionOf } from '@quern/catalog';
import type { Table } from '@quern/core';
import { followMoves } from '../compaction/row-moves.ts';
import type { Services, StatementContext } from '../statements/context.ts';
import { conflict } from './conflicts.ts';
import type { Guard } from './guards.ts';
import { checkConcurrentKeys, isEmpty, laterVersion, type PendingTable } from './pending-table.ts';
import { takeTurns } from './session-turns.ts';

/** All that a transaction has done. */
export interface Writes {
  /** By table id. */
  readonly tables: ReadonlyMap<number, PendingTable>;
  /** By the entry of the session's list. */
  readonly temporaryTables: ReadonlyMap<Table, PendingTable>;
  readonly changes: readonly Change[];
}

export function checkRowsUnchanged(seen: Table, { catalog, moves }: Services): void {
  if (moves.versionOf(seen) === moves.versionOf(laterVersion(catalog.tip, seen))) return;
  throw conflict(`Another transaction changed '${seen.database}.${seen.name}' after this one read it`);
}

function checkGuard(guard: Guard, services: Services): void {
  const { table, extent } = guard;
  if (extent === 'table') checkRowsUnchanged(table, services);
  if (services.guardedCommits.isBroken(guard)) {
    throw conflict(
      `Another transaction has also read '${table.database}.${table.name}' FOR UPDATE, and committed first`,
    );
  }
}

function changeOf({ base, mark, edit, view }: PendingTable, { catalog }: Services): Change {
  const deleted = followMoves(edit.deleted, mark, laterVersion(catalog.tip, base));
  const nextAutoIncrement = view.nextAutoIncrement === base.nextAutoIncrement ? undefined : view.nextAutoIncrement;
  return { kind: 'editRows', ...versionOf(base), added: edit.added, deleted, nextAutoIncrement };
}

async function submit(
  tables: readonly PendingTable[],
  changes: readonly Change[],
  guards: readonly Guard[],
  context: StatementContext,
): Promise<{ readonly durable: Promise<void> }> {
  const { services } = context;
  const checked = tables.map(({ base }) => laterVersion(services.catalog.tip, base));
  for (const [index, pending] of tables.entries()) await checkConcurrentKeys(pending, checked[index], context);
  context.reply.signal.throwIfAborted();
  // Nothing is awaited from here on: compaction and other coordinators take no turn.
  for (const table of checked) checkRowsUnchanged(table, services);
  for (const guard of guards) checkGuard(guard, services);
  const durable = services.catalog.submit([...tables.map((pending) => changeOf(pending, services)), ...changes]);
  return { durable: services.guardedCommits.record(guards, durable) };
}

export async function commit(writes: Writes, guards: readonly Guard[], context: StatementContext): Promise<void> {
  const { state, services } = context;
  const tables = [...writes.tables.values()].filter(({ edit }) => !isEmpty(edit));
  if (tables.length + writes.changes.length > 0) {
    const bases = tables.map(({ base }) => base);
    const { durable } = await takeTurns(bases, context, () => submit(tables, writes.changes, guards, context));
    await durable;
    for (const { base, edit } of tables) {
      // A load into an empty table leaves it as it should be.
      if (base.segments.length > 0 || edit.added.some(({ bytes }) => bytes)) services.compactor.noteChange(base);
    }
  }
  if (writes.temporaryTables.size > 0) {
    state.temporaryTables = state.temporaryTables.map((table) => writes.temporaryTables.get(table)?.view ?? table);
  }
}
