// Every change to a table's rows is some rows deleted and some segments added.
import { QuernError } from './errors.ts';
import { type RowSet, unionOf } from './row-set.ts';
import type { Segment } from './segment.ts';

/** By `Segment.id`. */
export type Deletions = Readonly<Record<string, RowSet>>;

export interface RowEdit {
  readonly added: readonly Segment[];
  /** Of the segments that the table had before the edit. */
  readonly deleted: Deletions;
  /** Rows that an update matched, where it left some as they were. They conflict as changed ones do. */
  readonly matched?: Deletions;
}

export const rowConflict = (): QuernError =>
  new QuernError('writeConflict', 'Another transaction changed the same rows; try restarting transaction');

export const liveRowCountOf = (segments: readonly Pick<Segment, 'rowCount' | 'deleted'>[]): number =>
  segments.reduce((rows, { rowCount, deleted }) => rows + rowCount - (deleted?.count ?? 0), 0);

export const idsOf = (segments: readonly Pick<Segment, 'id'>[]): Set<string> => new Set(segments.map(({ id }) => id));

export const deletedCountOf = (deleted: Deletions): number =>
  Object.values(deleted).reduce((rows, { count }) => rows + count, 0);

export function mergedDeletions(left: Deletions, right: Deletions): Deletions {
  const merged = { ...left };
  for (const [id, rows] of Object.entries(right)) merged[id] = unionOf(merged[id], rows);
  return merged;
}

/** The ids of the files in the store that a segment needs. Other segments may need the same. */
export const filesOf = (segment: Segment): string[] =>
  [segment, ...(segment.borrowed ?? [])].filter(({ bytes }) => !bytes).map(({ id }) => id);

/** Leaves out a segment whose last row goes. Fails if one of the rows has gone already. */
export function edited(segments: readonly Segment[], { added, deleted }: RowEdit): Segment[] {
  let unseen = Object.keys(deleted).length;
  if (unseen === 0) return segments.concat(added);
  const kept: Segment[] = [];
  for (const segment of segments) {
    if (!Object.hasOwn(deleted, segment.id)) {
      kept.push(segment);
      continue;
    }
    unseen--;
    const all = unionOf(segment.deleted, deleted[segment.id]);
    if (all.count < (segment.deleted?.count ?? 0) + deleted[segment.id].count) throw rowConflict();
    if (all.count < segment.rowCount) kept.push({ ...segment, deleted: all });
  }
  if (unseen > 0) throw rowConflict();
  return kept.concat(added);
}
