// A data file outside the database, as a plan refers to it.
import type { Column } from './expression.ts';
import type { TextDialect } from './text-dialect.ts';
import type { SqlType } from './types.ts';

export type FileFormat =
  | { readonly kind: 'parquet' }
  | { readonly kind: 'text'; readonly dialect: TextDialect; readonly fieldNames: readonly string[] };

/** A part of a file that one thread reads alone: a range of row groups, or of bytes. The end is exclusive. */
export interface FilePiece {
  readonly start: number;
  readonly end: number;
}

export interface DataFile {
  /** Where every worker can open it. */
  readonly path: string;
  /** What messages call it. */
  readonly label: string;
  readonly format: FileFormat;
  /** Unchecked bytes, such as the fields of a text file, have a binary string type. */
  readonly columns: readonly { readonly name: string; readonly type: SqlType }[];
  readonly pieces: readonly FilePiece[];
}

/** Both a node of a logical plan and a fragment's source. */
export interface FileSource {
  readonly kind: 'file';
  readonly file: DataFile;
  readonly columns: readonly { readonly column: Column; readonly index: number }[];
}
