// What the catalog knows about a segment: some rows of a table, whose positions never change.
import type { RowSet } from './row-set.ts';

/**
 * Exact where `isExact` says so. Otherwise the bounds hold for the rows but may be too wide, and `nullCount` tells only
 * whether no row can be NULL (0), every row is (the row count), or neither is known.
 */
export interface ColumnStatistics {
  readonly nullCount: number;
  /** Absent where every row is NULL, where a float is NaN, and for strings. */
  readonly bounds?: { readonly min: bigint | number; readonly max: bigint | number };
}

/** Of one column in one segment. */
export interface SegmentStatistics extends ColumnStatistics {
  /** For strings: the first bytes of the least and the greatest, in the order of bytes. */
  readonly prefixes?: { readonly min: Uint8Array; readonly max: Uint8Array };
  /** Of the values other than NULL. See `distinctCountOf`. */
  readonly sketch: Uint8Array;
}

export interface SegmentFileReference {
  /** The file's name within the store, without folder or extension. */
  readonly id: string;
  /** The whole file, where it is so small that it is kept in the catalog and not in the store. */
  readonly bytes?: Uint8Array;
}

/** Columns that an update left alone, which stay in the file that the rows came from. */
export interface BorrowedColumns extends SegmentFileReference {
  /** By `TableColumn.id`. */
  readonly columns: readonly number[];
  /** The rows of that file that are the segment's, where not all are. */
  readonly rows?: RowSet;
}

/** What it takes to read a segment. */
export interface SegmentContents extends SegmentFileReference {
  /** With the deleted rows. */
  readonly rowCount: number;
  /** Never all of them. */
  readonly deleted?: RowSet;
  readonly borrowed?: readonly BorrowedColumns[];
}

export interface Segment extends SegmentContents {
  /** Of its own file. */
  readonly sizeBytes: number;
  /** By `TableColumn.id`, for every column of the table. They count the deleted rows too. */
  readonly statistics: Readonly<Record<number, SegmentStatistics>>;
}

export const isExact = ({ deleted, borrowed }: SegmentContents): boolean => !deleted && !borrowed;
