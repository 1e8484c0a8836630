// One table's uncommitted edits, and how they carry over to a version that others have committed since.
import type { Snapshot } from '@quern/catalog';
import {
  type Deletions,
  edited,
  idsOf,
  mergedDeletions,
  QuernError,
  type RowEdit,
  type Segment,
  type Table,
} from '@quern/core';
import type { RowMoves } from '../compaction/row-moves.ts';
import type { StatementContext } from '../statements/context.ts';
import { checkKeys, hasUniqueKey } from '../statements/unique-keys.ts';
import { conflict } from './conflicts.ts';

/** Immutable, so that a savepoint only has to keep it. */
export interface PendingTable {
  /** The committed version that the edits were made to. */
  readonly base: Table;
  /** All of the edits as one. A row that was added and then deleted is marked in its own segment. */
  readonly edit: Required<RowEdit>;
  /** Unset while each row that it adds has the keys of one that it deletes. */
  readonly addsKeys?: boolean;
  /** What the transaction reads: `base` with `edit` applied. */
  readonly view: Table;
}

export interface TableEdit {
  readonly table: Table;
  readonly edit: RowEdit;
  /** Set where the edit is known to repeat no key of the table as the statement saw it. */
  readonly keysAreChecked?: boolean;
  /** Set where it only replaces rows by others with the same keys. */
  readonly keepsKeys?: boolean;
}

export const unchanged = (base: Table): PendingTable => ({
  base,
  edit: { added: [], deleted: {}, matched: {} },
  view: base,
});

export const isEmpty = ({ added, deleted }: RowEdit): boolean => added.length + Object.keys(deleted).length === 0;

/** Leaves out the rows that the transaction itself has added. */
function committedAmong(rows: Deletions, { edit }: PendingTable): Deletions {
  const ownIds = idsOf(edit.added);
  return Object.fromEntries(Object.entries(rows).filter(([id]) => !ownIds.has(id)));
}

const higherCounter = (left?: bigint, right?: bigint): bigint | undefined =>
  (left ?? 0n) > (right ?? 0n) ? left : right;

export function withEdit(pending: PendingTable, { edit, keepsKeys }: TableEdit, counter?: bigint): PendingTable {
  const old = committedAmong(edit.deleted, pending);
  const own = Object.fromEntries(Object.entries(edit.deleted).filter(([id]) => !old[id]));
  const { view } = pending;
  return {
    ...pending,
    addsKeys: pending.addsKeys || (!keepsKeys && edit.added.length > 0),
    edit: {
      added: edited(pending.edit.added, { added: edit.added, deleted: own }),
      deleted: mergedDeletions(pending.edit.deleted, old),
      matched: mergedDeletions(pending.edit.matched, committedAmong(edit.matched ?? {}, pending)),
    },
    view: {
      ...view,
      segments: edited(view.segments, edit),
      nextAutoIncrement: higherCounter(view.nextAutoIncrement, counter),
    },
  };
}

/** For segments that no other session can see, so that nobody needs to know where their rows went. */
export function withMerged(pending: PendingTable, sources: readonly Segment[], merged: readonly Segment[]) {
  const gone = idsOf(sources);
  const replaceIn = (segments: readonly Segment[]) => segments.filter(({ id }) => !gone.has(id)).concat(merged);
  const { edit, view } = pending;
  return {
    ...pending,
    edit: { ...edit, added: replaceIn(edit.added) },
    view: { ...view, segments: replaceIn(view.segments) },
  };
}

/** The same table in another snapshot, unless it has been dropped, renamed or altered. */
export function sameTableIn(snapshot: Snapshot, { database, name, id, schemaVersion }: Table): Table | undefined {
  const found = snapshot.table(database, name);
  return found?.id === id && found.schemaVersion === schemaVersion ? found : undefined;
}

export function laterVersion(snapshot: Snapshot, table: Table): Table {
  const later = sameTableIn(snapshot, table);
  if (later) return later;
  throw conflict(`Table '${table.database}.${table.name}' was dropped, renamed or altered by another session`);
}

/** The same rows in the latest version. Fails if one has been changed or deleted. */
function surviving(rows: Deletions, latest: Table, moves: RowMoves): Deletions {
  const deleted = moves.follow(rows, latest);
  edited(latest.segments, { added: [], deleted });
  return deleted;
}

/** Fails if another transaction has committed a change to a row that one statement is about to change. */
export function checkRowsFree(pending: PendingTable, edit: RowEdit, snapshot: Snapshot, moves: RowMoves): void {
  const rows = committedAmong(mergedDeletions(edit.deleted, edit.matched ?? {}), pending);
  if (Object.keys(rows).length === 0) return;
  const latest = laterVersion(snapshot, pending.base);
  if (latest !== pending.base) surviving(rows, latest, moves);
}

/** Onto the catalog's present snapshot or tip. Fails if a row that the edits delete or match has gone. */
export function rebased(pending: PendingTable, snapshot: Snapshot, moves: RowMoves): PendingTable {
  const base = laterVersion(snapshot, pending.base);
  if (base === pending.base) return pending;
  const { added, deleted, matched } = pending.edit;
  const edit = { added, deleted: moves.follow(deleted, base), matched: surviving(matched, base, moves) };
  const nextAutoIncrement = higherCounter(pending.view.nextAutoIncrement, base.nextAutoIncrement);
  return { ...pending, base, edit, view: { ...base, segments: edited(base.segments, edit), nextAutoIncrement } };
}

/** Fails if a key that the edits add has been committed between their earlier base and their present one. */
export async function checkConcurrentKeys(
  { base, edit, view, addsKeys }: PendingTable,
  earlier: Table,
  context: StatementContext,
): Promise<void> {
  const { moves } = context.services;
  if (!addsKeys || !hasUniqueKey(base) || moves.versionOf(base) === moves.versionOf(earlier)) return;
  const known = idsOf(earlier.segments.concat(edit.added));
  const appeared = view.segments.filter((segment) => !moves.comesFrom(segment, known));
  try {
    await checkKeys(edit.added, appeared, base, context, { areDistinct: true });
  } catch (error) {
    if (!(error instanceof QuernError && error.kind === 'duplicateEntry')) throw error;
    const detail = context.access.rights.has('SELECT', base.database, base.name) ? ` (${error.message})` : '';
    throw conflict(`Another transaction has added the same key${detail}`);
  }
}
