// Changes are stored as they are declared here, so a new name or meaning needs a new format version.
import type { Account, Collation, RowEdit, Segment, TableSchema, View } from '@quern/core';

export interface ObjectName {
  readonly database: string;
  readonly name: string;
}

/** The table that a change was made for. It may have been altered since, or another may have taken its name. */
export interface TableVersion extends ObjectName {
  readonly tableId: number;
  readonly schemaVersion: number | undefined;
}

export interface CreateTable extends ObjectName {
  readonly kind: 'createTable';
  readonly schema: TableSchema;
  readonly segments?: readonly Segment[];
  readonly nextAutoIncrement?: bigint;
}

export interface EditRows extends TableVersion, RowEdit {
  readonly kind: 'editRows';
  /** Segments that go whole, by id, each with the number of live rows that it must still have. */
  readonly removed?: Readonly<Record<string, number>>;
  /** Never lowers the table's. */
  readonly nextAutoIncrement?: bigint;
}

export interface AlterTable extends TableVersion {
  readonly kind: 'alterTable';
  readonly schema: TableSchema;
  /** Replaces all of the table's. */
  readonly segments?: readonly Segment[];
  readonly nextAutoIncrement?: bigint;
}

export type TableChange = EditRows | AlterTable;

export type Change =
  | { readonly kind: 'createDatabase'; readonly database: string; readonly collation?: Collation }
  | { readonly kind: 'alterDatabase'; readonly database: string; readonly collation: Collation }
  | { readonly kind: 'dropDatabase'; readonly database: string }
  | CreateTable
  | TableChange
  /** `purge` gives up the table's history, so that its files can go at once. */
  | (ObjectName & { readonly kind: 'dropTable'; readonly purge?: boolean })
  /** `as` is a new name for it, in the same database. */
  | (ObjectName & { readonly kind: 'undropTable'; readonly as?: string })
  /** Renames a view too. */
  | (ObjectName & { readonly kind: 'renameTable'; readonly to: ObjectName })
  | { readonly kind: 'createView'; readonly view: View; readonly replace: boolean }
  | (ObjectName & { readonly kind: 'dropView' })
  | { readonly kind: 'useLabel'; readonly database: string; readonly label: string }
  /** Replaces the account that has its id, if there is one. */
  | { readonly kind: 'putAccount'; readonly account: Account }
  | { readonly kind: 'dropAccount'; readonly id: string };

/** The entry that holds it starts an epoch, named by the entry's number. */
export interface TakeOver {
  readonly kind: 'takeOver';
}

/** Changes that apply together. */
export interface Commit {
  /** Since 1970. Later than that of the commit before. */
  readonly timeMicros: number;
  /** From this commit on, nothing before this time can be read or brought back. */
  readonly horizonMicros: number;
  readonly changes: readonly (Change | TakeOver)[];
}

/** The commits that were written together. */
export interface Entry {
  /** Counts from 1, without gaps. */
  readonly sequence: number;
  /** `WRITER-COUNTER`. It lets a writer that got no reply recognise its own entry. */
  readonly id: string;
  readonly commits: readonly Commit[];
}
