// Where compaction has put rows, so that a transaction can still delete them by the positions that it saw.
import {
  type Deletions,
  type RowSet,
  rankIn,
  rowConflict,
  rowSetOf,
  rowsOf,
  type Segment,
  type Table,
  unionOf,
} from '@quern/core';

const NOT_MOVED = 0xffff_ffff;

/** What one compaction did. A place counts rows through all of its output. */
export class RowMove {
  /** By the id of a segment that went: the place of each of its rows. */
  private readonly places: ReadonlyMap<string, Uint32Array>;
  private readonly targets: readonly { readonly id: string; readonly rowCount: number }[];

  /** `origins[i][row]` is the row id within `sources` of that row of `targets[i]`. */
  constructor(sources: readonly Segment[], targets: readonly Segment[], origins: readonly BigInt64Array[]) {
    const places = sources.map(({ rowCount }) => new Uint32Array(rowCount).fill(NOT_MOVED));
    let place = 0;
    for (const { buffer, byteOffset, length } of origins) {
      const halves = new Uint32Array(buffer, byteOffset, 2 * length);
      for (let index = 0; index < halves.length; index += 2) places[halves[index + 1]][halves[index]] = place++;
    }
    this.places = new Map(sources.map(({ id }, index) => [id, places[index]]));
    this.targets = targets.map(({ id, rowCount }) => ({ id, rowCount }));
  }

  hasSource(id: string): boolean {
    return this.places.has(id);
  }

  /** The ids of its output, if all of its rows came from segments that have these ids. */
  targetsFrom(ids: ReadonlySet<string>): string[] {
    return this.places.keys().every((id) => ids.has(id)) ? this.targets.map(({ id }) => id) : [];
  }

  /** The places of those of the rows that were moved. The others had been deleted. */
  placesOf(sourceId: string, rows?: RowSet): Uint32Array {
    const all = this.places.get(sourceId) ?? new Uint32Array();
    return (rows ? rowsOf(rows).map((row) => all[row]) : all).filter((place) => place !== NOT_MOVED);
  }

  deletionsAt(placeLists: readonly Uint32Array[]): Deletions {
    const places = new Uint32Array(placeLists.reduce((count, { length }) => count + length, 0));
    let filled = 0;
    for (const list of placeLists) {
      places.set(list, filled);
      filled += list.length;
    }
    places.sort();
    const deletions: Record<string, RowSet> = {};
    let first = 0;
    for (const { id, rowCount } of this.targets) {
      const own = places.subarray(rankIn(places, first), rankIn(places, first + rowCount));
      if (own.length > 0) deletions[id] = rowSetOf(own.map((place) => place - first));
      first += rowCount;
    }
    return deletions;
  }
}

/** A point in the list of moves, which links forward only: a move is freed when no transaction is older than it. */
export interface MoveMark {
  /** Absent for a compaction whose commit failed. */
  move?: RowMove;
  next?: MoveMark;
}

export class RowMoves {
  /** Every move up to this one is in the catalog's snapshot. */
  mark: MoveMark = {};
  private last = this.mark;
  private readonly versions = new WeakMap<readonly Segment[], symbol>();

  /** Call it as soon as the compaction is submitted, with the table at the tip before and after. */
  async record(move: RowMove, before: Table, after: Table | undefined, commit: Promise<void>): Promise<void> {
    const mark: MoveMark = { move };
    this.last.next = mark;
    this.last = mark;
    if (after) this.versions.set(after.segments, this.versionOf(before));
    try {
      await commit;
      this.mark = mark;
    } catch (error) {
      mark.move = undefined;
      throw error;
    }
  }

  /** The same for two versions of a table between which no row changed, although some may have moved. */
  versionOf({ segments }: Table): symbol {
    const version = this.versions.get(segments) ?? Symbol();
    this.versions.set(segments, version);
    return version;
  }
}

export function mergedDeletions(left: Deletions, right: Deletions): Deletions {
  const merged = { ...left };
  for (const [id, rows] of Object.entries(right)) merged[id] = unionOf(merged[id], rows);
  return merged;
}

/** The ids of a table's segments, and of those that compaction has made of nothing else since. */
export function withDescendants({ segments }: Table, since: MoveMark): Set<string> {
  const ids = new Set(segments.map(({ id }) => id));
  for (let mark = since.next; mark; mark = mark.next) {
    for (const id of mark.move?.targetsFrom(ids) ?? []) ids.add(id);
  }
  return ids;
}

/** The same rows by their positions in a later version of the table. Fails where one was deleted before it moved. */
export function followMoves(deletions: Deletions, since: MoveMark, later: Table): Deletions {
  if (!since.next || Object.keys(deletions).length === 0) return deletions;
  const present = new Set(later.segments.map(({ id }) => id));
  let followed = deletions;
  for (let mark: MoveMark | undefined = since.next; mark; mark = mark.next) {
    const { move } = mark;
    const { moved, stayed = [] } = Object.groupBy(Object.entries(followed), ([id]) =>
      move?.hasSource(id) && !present.has(id) ? 'moved' : 'stayed',
    );
    if (!move || !moved) continue;
    const places = moved.map(([id, rows]) => move.placesOf(id, rows));
    if (moved.some(([, rows], index) => places[index].length < rows.count)) throw rowConflict();
    followed = { ...Object.fromEntries(stayed), ...move.deletionsAt(places) };
  }
  return followed;
}
