// What each format's reader has settled about a file, and needs again in order to read a piece of it.
import type { TextFormat } from './text-dialect.ts';

export type FileFormat =
  | { readonly kind: 'parquet' }
  | { readonly kind: 'arrow' }
  | { readonly kind: 'jsonl' }
  | TextFormat;
