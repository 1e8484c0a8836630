// One table's uncommitted edits, and how they carry over to a version that others have committed since.
import type { Snapshot } from '@quern/catalog';
import { edited, QuernError, type RowEdit, type Segment, type Table } from '@quern/core';
import { followMoves, type MoveMark, mergedDeletions, withDescendants } from '../compaction/row-moves.ts';
import type { StatementContext } from '../statements/context.ts';
import { checkKeys, hasUniqueKey } from '../statements/unique-keys.ts';
import { conflict } from './conflicts.ts';

/** Immutable, so that a savepoint only has to keep it. */
export interface PendingTable {
  /** The committed version that the edits were made to. */
  readonly base: Table;
  /** Where the list of moves stood when `base` was read. */
  readonly mark: MoveMark;
  /** All of the edits as one. A row that was added and then deleted is marked in its own segment. */
  readonly edit: RowEdit;
  /** What the transaction reads: `base` with `edit` applied. */
  readonly view: Table;
}

export const unchanged = (base: Table, mark: MoveMark): PendingTable => ({
  base,
  mark,
  edit: { added: [], deleted: {} },
  view: base,
});

export const isEmpty = ({ added, deleted }: RowEdit): boolean => added.length + Object.keys(deleted).length === 0;

const idsOf = (segments: readonly Segment[]): Set<string> => new Set(segments.map(({ id }) => id));

const higherCounter = (left?: bigint, right?: bigint): bigint | undefined =>
  (left ?? 0n) > (right ?? 0n) ? left : right;

export function withEdit(pending: PendingTable, edit: RowEdit, counter?: bigint): PendingTable {
  const ownIds = idsOf(pending.edit.added);
  const { own = [], old = [] } = Object.groupBy(Object.entries(edit.deleted), ([id]) =>
    ownIds.has(id) ? 'own' : 'old',
  );
  const { view } = pending;
  return {
    ...pending,
    edit: {
      added: edited(pending.edit.added, { added: edit.added, deleted: Object.fromEntries(own) }),
      deleted: mergedDeletions(pending.edit.deleted, Object.fromEntries(old)),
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

/** Fails if a row that the edits delete has gone from `later`. */
export function rebased({ edit, mark, view }: PendingTable, later: Table, laterMark: MoveMark): PendingTable {
  const moved = { added: edit.added, deleted: followMoves(edit.deleted, mark, later) };
  const nextAutoIncrement = higherCounter(view.nextAutoIncrement, later.nextAutoIncrement);
  const segments = edited(later.segments, moved);
  return { base: later, mark: laterMark, edit: moved, view: { ...later, segments, nextAutoIncrement } };
}

/** Fails if a key that the edits add has been committed since their base. */
export async function checkConcurrentKeys(
  { base, edit, mark }: PendingTable,
  later: Table,
  context: StatementContext,
): Promise<void> {
  const { moves } = context.services;
  if (edit.added.length === 0 || !hasUniqueKey(base) || moves.versionOf(base) === moves.versionOf(later)) return;
  const known = withDescendants(base, mark);
  const kept = edited(later.segments, { added: [], deleted: followMoves(edit.deleted, mark, later) });
  const appeared = kept.filter(({ id }) => !known.has(id));
  try {
    await checkKeys(edit.added, appeared, base, context, { areDistinct: true });
  } catch (error) {
    if (!(error instanceof QuernError && error.kind === 'duplicateEntry')) throw error;
    throw conflict(`Another transaction has added the same key (${error.message})`);
  }
}
