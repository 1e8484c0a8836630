// What each format's reader has settled about a file, and needs again in order to read a piece of it.
import type { TextFormat } from './text-dialect.ts';

export interface JsonFormat {
  readonly kind: 'jsonl';
  /** Whether an object may take several lines, as in an array or where it was printed prettily. */
  readonly crossesLines: boolean;
  /** By column. */
  readonly keys: readonly string[];
  /** Those that a load stores as bytes, which JSON spells in Base64. */
  readonly binaryColumns: readonly number[];
}

export type FileFormat = { readonly kind: 'parquet' } | { readonly kind: 'arrow' } | JsonFormat | TextFormat;
