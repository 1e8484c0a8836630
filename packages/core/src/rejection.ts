// The bad rows that a load with an error allowance leaves out.
import type { ErrorReport } from './errors.ts';

/** The coordinator holds the reason for each until the load ends. */
export const MAX_ERRORS = 1_000_000;

export type RowPlace =
  /** Bytes of the file that begin with the row. Only blank lines and separators may follow it there. */
  | { readonly kind: 'text'; readonly start: number; readonly end: number }
  /** In a format without lines. The number counts from 1, and `fields` is a JSON object of those that were read. */
  | { readonly kind: 'record'; readonly number: number; readonly fields: string };

export interface BadRow {
  readonly place: RowPlace;
  /** Its message doesn't say where the row is. */
  readonly error: ErrorReport;
  readonly column?: string;
}

export interface Rejection extends BadRow {
  /** The file's label. */
  readonly file: string;
}
