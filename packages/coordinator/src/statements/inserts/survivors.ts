// INSERT IGNORE and REPLACE change no value, so the keys alone decide which rows stay.
import { deletedCountOf, liveRowCountOf, type Table } from '@quern/core';
import type { StatementContext } from '../context.ts';
import { deletionsAt, findMatches, findRepeats, type Repeats } from './collisions.ts';
import type { Numbering } from './numbering.ts';
import { NO_COLLISIONS, type Resolution } from './resolution.ts';
import { type Staged, segmentsFor } from './staging.ts';

/** Drops each row that shares a key with one before it. A row that was dropped may still hold its keys. */
function dropRepeats({ rows, groups }: Repeats, dropped: Uint8Array, droppedHoldKeys: boolean): void {
  const held = groups.map(({ length }) => new Uint8Array(length + 1));
  for (const row of rows) {
    if (groups.some((group, key) => group[row] !== 0 && held[key][group[row]])) dropped[row] = 1;
    if (dropped[row] && !droppedHoldKeys) continue;
    for (const [key, group] of groups.entries()) held[key][group[row]] = 1;
  }
}

export async function ignoring(
  staged: Staged,
  table: Table,
  numbering: Numbering | undefined,
  context: StatementContext,
): Promise<Resolution> {
  const dropped = new Uint8Array(staged.rowCount);
  await findMatches(staged, table, context, (index) => {
    dropped[index] = 1;
  });
  dropRepeats(await findRepeats(staged, context), dropped, false);
  const kept = staged.only((index) => !dropped[index]);
  return {
    ...NO_COLLISIONS,
    edit: { added: await segmentsFor(table, kept, context), deleted: {} },
    duplicates: staged.rowCount - liveRowCountOf(kept.segments),
    firstMade: await numbering?.firstAmong(kept, staged),
  };
}

/** Every row is inserted, and deletes those that have its keys, even if a later one deletes it in turn. */
export async function replacing(
  staged: Staged,
  table: Table,
  numbering: Numbering | undefined,
  context: StatementContext,
): Promise<Resolution> {
  const rowIds: number[] = [];
  await findMatches(staged, table, context, (_, rowId) => rowIds.push(rowId));
  const deleted = deletionsAt(rowIds, table);
  const dropped = new Uint8Array(staged.rowCount);
  const { rows, groups } = await findRepeats(staged, context);
  dropRepeats({ rows: rows.reverse(), groups }, dropped, true);
  const kept = staged.only((index) => !dropped[index]);
  const ownCount = staged.rowCount - liveRowCountOf(kept.segments);
  return {
    ...NO_COLLISIONS,
    edit: { added: await segmentsFor(table, kept, context), deleted },
    deleted: deletedCountOf(deleted) + ownCount,
    firstMade: numbering?.first,
  };
}
