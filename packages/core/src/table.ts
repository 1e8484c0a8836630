// What the catalog knows about a table.
import type { AccountName } from './account.ts';
import type { Collation } from './collation.ts';
import type { Check, ForeignKey, StoredExpression } from './constraint.ts';
import type { Segment } from './segment.ts';
import type { SqlType, Value } from './types.ts';

export interface TableColumn {
  /** Names the column inside segments. Never reused within a table. */
  readonly id: number;
  readonly name: string;
  readonly type: SqlType;
  /** Absent where the column has no DEFAULT clause. */
  readonly default?:
    | { readonly kind: 'value'; readonly value: Value }
    | { readonly kind: 'now' }
    | { readonly kind: 'expression'; readonly expression: StoredExpression };
  /** ON UPDATE CURRENT_TIMESTAMP. */
  readonly onUpdateNow?: true;
  /** A DECIMAL, FLOAT or DOUBLE that refuses negative values. An integer's type says so itself. */
  readonly isUnsigned?: true;
  /** A DOUBLE that was declared FLOAT(M,D) or DOUBLE(M,D), and takes only what DECIMAL(M,D) would, after rounding. */
  readonly digits?: { readonly precision: number; readonly scale: number };
  /** Text that refuses every character outside ASCII. */
  readonly isAscii?: true;
  /** Where the column was added to a table with rows: its value in every file that lacks it. */
  readonly filler?: Value;
  readonly autoIncrement?: true;
  readonly comment?: string;
}

/** Nothing is stored for an index. Every write checks a primary or unique one, so a plan may rely on it. */
export interface Index {
  readonly name: string;
  /** By `TableColumn.id`. Rows with a NULL in one of them may repeat. */
  readonly columns: readonly number[];
  readonly kind: 'primary' | 'unique' | 'plain';
  /** For each column, how many leading characters count, or 0 for all. Unique prefixes imply unique values. */
  readonly prefixLengths?: readonly number[];
  readonly comment?: string;
}

export interface TableSchema {
  readonly columns: readonly TableColumn[];
  /** Ids of the columns by which each segment is sorted. May be empty. */
  readonly sortKey: readonly number[];
  readonly indexes?: readonly Index[];
  readonly checks?: readonly Check[];
  readonly foreignKeys?: readonly ForeignKey[];
  /** Where a column was dropped: the least id that none has had. */
  readonly nextColumnId?: number;
  /** What its text columns took where they named none. */
  readonly collation?: Collation;
  readonly comment?: string;
}

/** One version of a table. Immutable, so anything derived from it can be cached by identity. */
export interface Table extends TableSchema {
  readonly id: number;
  readonly database: string;
  readonly name: string;
  readonly segments: readonly Segment[];
  /** Counts the changes to its schema. Rows that were written for another version don't fit. */
  readonly schemaVersion?: number;
  /** No AUTO_INCREMENT value from this one up has been committed. Absent means 1. */
  readonly nextAutoIncrement?: bigint;
  /** The times of its first commit, and of the last that wrote or removed rows. A temporary table has neither. */
  readonly createdMicros?: number;
  readonly updatedMicros?: number;
  /** Set only on a statement's private copy, whose queries can read the scan's row id as a column of this name. */
  readonly rowIdName?: string;
}

export interface View {
  readonly database: string;
  readonly name: string;
  /** Its query, as it was written. */
  readonly sql: string;
  /** The query's own names for its results when the view was made. By these, a `*` keeps its columns. */
  readonly headings: readonly string[];
  readonly columnNames: readonly string[];
  /** That of its literals, where it is not the default. */
  readonly collation?: Collation;
  /** The database of the tables that the query names without one. */
  readonly defaultDatabase?: string;
  /** The account whose privileges its query has. Without one, it has those of whoever reads the view. */
  readonly definer?: AccountName;
}
