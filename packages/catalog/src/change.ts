import type { Collation, Index, Segment, TableColumn, TableSchema, View } from '@quern/core';

/** Changes are stored as they are declared here, so a new name or meaning needs a new format version. */
export type Change =
  | { readonly kind: 'createDatabase'; readonly database: string; readonly collation?: Collation }
  | { readonly kind: 'dropDatabase'; readonly database: string }
  | {
      readonly kind: 'createTable';
      readonly database: string;
      readonly name: string;
      readonly schema: TableSchema;
      readonly segments?: readonly Segment[];
    }
  | { readonly kind: 'dropTable'; readonly database: string; readonly name: string }
  | {
      readonly kind: 'setIndexes';
      readonly database: string;
      readonly name: string;
      readonly indexes: readonly Index[];
      /** The table's own, but that those of a primary key are NOT NULL. */
      readonly columns: readonly TableColumn[];
    }
  | { readonly kind: 'createView'; readonly view: View; readonly replace: boolean }
  | { readonly kind: 'dropView'; readonly database: string; readonly name: string }
  | {
      readonly kind: 'addSegments';
      readonly database: string;
      readonly name: string;
      /** The table that the segments were written for. Another of the same name may have replaced it since. */
      readonly tableId: number;
      readonly segments: readonly Segment[];
    };

/** The entry that holds it starts an epoch, named by the entry's number. */
export interface TakeOver {
  readonly kind: 'takeOver';
}

export interface Entry {
  /** Counts from 1, without gaps. */
  readonly sequence: number;
  /** Random. It lets a writer that got no reply recognise its own entry. */
  readonly id: string;
  readonly time: string;
  readonly changes: readonly (Change | TakeOver)[];
}
