// The columns of one segment at a time, pinned in the cache while they are read.
import { type RowSet, rowsOf, type SegmentContents, type StoredColumn } from '@quern/core';
import type { ColumnCache, Pins, SegmentColumn } from '@quern/storage';
import { type Arena, codedVector, type Vector, vectorFrom } from '@quern/wasm';
import type { StepContext } from '../pipeline/step.ts';
import { type PickedRows, pickRows, zonesOfPicked } from './borrowed-column.ts';

/** A pin can't be spilled, so a query takes one until its end only while less than this share of the heap is needed. */
const LASTING_SHARE = 1 / 3;
/** Such pins would cut a smaller heap into runs too short for other columns. */
const MIN_HEAP_BYTES_TO_PIN = 1.5 * 2 ** 30;

/** Enough of a column to judge a condition by: how its values are stored, and their bounds. */
export type ColumnOutline = Pick<SegmentColumn, 'vector' | 'zones'>;

interface OpenColumn {
  readonly column: SegmentColumn;
  readonly outline: ColumnOutline;
  readonly lasting: boolean;
  readonly picked: PickedRows | undefined;
}

const NO_SEGMENT: SegmentContents = { id: '', rowCount: 0 };

export class SegmentReader {
  private readonly context: StepContext;
  private readonly cache: ColumnCache;
  private readonly kept: ReadonlySet<number>;
  private readonly segmentPins: Pins;
  /** Operators keep the addresses of strings that are pinned here, and copy all others. */
  private readonly queryPins: Pins;
  private segment = NO_SEGMENT;
  private open: (OpenColumn | undefined)[] = [];
  private borrowed: { readonly arena: Arena; readonly picks: Map<RowSet, PickedRows> } | undefined;

  /** `kept` has the ids of the columns of which a later step keeps many values. */
  constructor(context: StepContext, { cache }: { readonly cache: ColumnCache }, kept: ReadonlySet<number> = new Set()) {
    this.context = context;
    this.cache = cache;
    this.kept = kept;
    this.segmentPins = cache.pins(context.memory.account);
    this.queryPins = cache.pins(context.memory.account);
    context.onRelease(() => {
      this.segmentPins.release();
      this.queryPins.release();
    });
  }

  moveTo(segment: SegmentContents): void {
    this.close();
    this.segment = segment;
  }

  /** Lets go of the columns that were read so far. */
  unpin(): void {
    this.segmentPins.release();
    this.open = [];
  }

  close(): void {
    this.unpin();
    this.borrowed?.arena.reset();
    this.borrowed?.picks.clear();
  }

  column(stored: StoredColumn): ColumnOutline {
    return this.opened(stored).outline;
  }

  /** Loads some rows, and gives the vector that starts at the first of them. It may lie in `scratch`. */
  vector(stored: StoredColumn, firstRow: number, rowCount: number, scratch: Arena): Vector {
    const { column, lasting, picked } = this.opened(stored);
    if (!picked) column.load(firstRow, rowCount);
    const vector = picked
      ? pickRows(this.context.runtime, column, picked, [firstRow, rowCount], scratch)
      : vectorFrom(column.vector, firstRow);
    return vector.dictionary && !lasting ? codedVector(vector.data, vector.width, vector.dictionary) : vector;
  }

  private opened({ column: { id, type }, storedId, filler }: StoredColumn): OpenColumn {
    let opened = this.open[storedId];
    if (!opened) {
      const { cache } = this;
      const lender = this.segment.borrowed?.find(({ columns }) => columns.includes(storedId));
      const file = lender ?? this.segment;
      const column = cache.column(file, storedId, type, this.segmentPins, filler);
      const lasting = type.kind === 'string' && this.kept.has(id) && this.hasRoomToPin();
      if (lasting) cache.column(file, storedId, type, this.queryPins, filler);
      const picked = lender?.rows && this.pick(lender.rows);
      const outline = picked ? { vector: column.vector, zones: zonesOfPicked(column.zones, picked.rows) } : column;
      opened = { column, outline, lasting, picked };
      this.open[storedId] = opened;
    }
    return opened;
  }

  private pick(set: RowSet): PickedRows {
    this.borrowed ??= { arena: this.context.newArena(), picks: new Map() };
    const { arena, picks } = this.borrowed;
    let picked = picks.get(set);
    if (!picked) {
      const rows = rowsOf(set);
      picked = { rows, address: arena.store(rows) };
      picks.set(set, picked);
    }
    return picked;
  }

  private hasRoomToPin(): boolean {
    const { heap, memory } = this.context;
    if (heap.sizeBytes < MIN_HEAP_BYTES_TO_PIN) return false;
    return heap.neededBytes <= heap.sizeBytes * LASTING_SHARE && memory.hasRoomFor(0);
  }
}
