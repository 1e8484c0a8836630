// Validates a transaction against the catalog's tip and queues it. Its turns end before the log is written, so the
// commits that come meanwhile share the next write.
import { type Change, versionOf } from '@quern/catalog';
import type { Table } from '@quern/core';
import type { Services, StatementContext } from '../statements/context.ts';
import { conflict } from './conflicts.ts';
import type { Guard } from './guards.ts';
import { checkConcurrentKeys, isEmpty, laterVersion, type PendingTable, rebased } from './pending-table.ts';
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

function changeOf({ base, edit: { added, deleted }, view }: PendingTable): Change {
  const nextAutoIncrement = view.nextAutoIncrement === base.nextAutoIncrement ? undefined : view.nextAutoIncrement;
  return { kind: 'editRows', ...versionOf(base), added, deleted, nextAutoIncrement };
}

async function submit(
  writes: Writes,
  guards: readonly Guard[],
  context: StatementContext,
): Promise<{ readonly durable: Promise<void> }> {
  const { services } = context;
  const { catalog, moves } = services;
  const tables = [...writes.tables.values()];
  const checked = tables.map((pending) => rebased(pending, catalog.tip, moves));
  for (const [index, { base }] of tables.entries()) await checkConcurrentKeys(checked[index], base, context);
  context.reply.signal.throwIfAborted();
  // Nothing is awaited from here on: compaction and other coordinators take no turn.
  for (const { base } of checked) checkRowsUnchanged(base, services);
  for (const guard of guards) checkGuard(guard, services);
  const edits = tables.map((pending) => rebased(pending, catalog.tip, moves)).filter(({ edit }) => !isEmpty(edit));
  const durable = catalog.submit([...edits.map(changeOf), ...writes.changes]);
  return { durable: services.guardedCommits.record(guards, durable) };
}

export async function commit(writes: Writes, guards: readonly Guard[], context: StatementContext): Promise<void> {
  const { state, services } = context;
  const tables = [...writes.tables.values()];
  const changed = tables.filter(({ edit }) => !isEmpty(edit));
  if (changed.length + writes.changes.length > 0) {
    const written = tables.map(({ base }) => base);
    const guarded = guards.map(({ table }) => table);
    const { durable } = await takeTurns(written, context, () => submit(writes, guards, context), guarded);
    await durable;
    for (const { base, edit } of changed) {
      // A load into an empty table leaves it as it should be.
      if (base.segments.length > 0 || edit.added.some(({ bytes }) => bytes)) services.compactor.noteChange(base);
    }
  }
  if (writes.temporaryTables.size > 0) {
    state.temporaryTables = state.temporaryTables.map((table) => writes.temporaryTables.get(table)?.view ?? table);
  }
}
