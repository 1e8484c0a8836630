import { versionOf } from '@quern/catalog';
import { edited, liveRowCountOf, type Segment, type Table } from '@quern/core';
import type { StatementContext } from '../statements/context.ts';
import { moveRows } from '../statements/row-edits.ts';
import { laterVersion, sameTableIn } from '../transactions/pending-table.ts';
import { noteRewritten } from './policy.ts';
import { deletionsAt, placesOf, RowMove } from './row-move.ts';

/**
 * Replaces segments of a table by new ones with the same rows. It takes no turn, so no writer ever waits for it: rows
 * that were deleted meanwhile are marked in the new segments. Gives up if the table has been altered or has gone.
 */
export async function rewrite(table: Table, sources: readonly Segment[], context: StatementContext): Promise<void> {
  const { catalog, moves } = context.services;
  const { added, origins } = await moveRows(table, sources, context);
  noteRewritten(added);
  const move = new RowMove(sources, added, origins);
  const latest = sameTableIn(catalog.tip, table);
  if (!latest) return;
  const present = new Map(latest.segments.map((segment) => [segment.id, segment]));
  const lost = sources.flatMap(({ id, deleted }) => {
    const [now, whereabouts] = [present.get(id), move.sources.get(id)];
    return whereabouts && (!now || now.deleted?.count !== deleted?.count) ? [placesOf(whereabouts, now?.deleted)] : [];
  });
  const kept = edited(added, { added: [], deleted: deletionsAt(move.targets, lost) });
  const remaining = sources.flatMap(({ id }) => present.get(id) ?? []);
  if (remaining.length === 0) return;
  const removed = Object.fromEntries(remaining.map((segment) => [segment.id, liveRowCountOf([segment])]));
  const commit = catalog.submit([{ kind: 'editRows', ...versionOf(table), added: kept, deleted: {}, removed }]);
  await moves.record(move, latest, laterVersion(catalog.tip, table), commit);
}
