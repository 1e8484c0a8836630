// Statements as they were written. Names are unresolved and keep their case, except where noted.
import type { Collation, Index, SqlType, TextDialect } from '@quern/core';
import type { ColumnNode, ExpressionNode, Select, TableName, ValueNode, VariableNode, VariableScope } from './ast.ts';

export interface ColumnDefinition {
  readonly name: string;
  /** Nullable unless it was declared NOT NULL. */
  readonly type: SqlType;
  readonly isDeclaredNull: boolean;
  /** Otherwise text takes the table's. */
  readonly hasOwnCollation: boolean;
  readonly default?: ExpressionNode;
  readonly comment?: string;
}

export interface KeyPart {
  readonly column: string;
  readonly prefixLength?: number;
}

export interface IndexDefinition {
  readonly kind: Index['kind'];
  readonly name?: string;
  readonly parts: readonly KeyPart[];
  readonly comment?: string;
}

export interface CreateDatabase {
  readonly kind: 'createDatabase';
  readonly name: string;
  readonly ifNotExists: boolean;
  readonly collation?: Collation;
}

export interface CreateTable {
  readonly kind: 'createTable';
  readonly table: TableName;
  readonly temporary: boolean;
  readonly ifNotExists: boolean;
  readonly columns: readonly ColumnDefinition[];
  /** With the keys that are declared on a column. */
  readonly indexes: readonly IndexDefinition[];
  readonly sortKey: readonly string[];
  readonly collation?: Collation;
  readonly comment?: string;
  readonly select?: Select;
}

export interface CreateView {
  readonly kind: 'createView';
  readonly view: TableName;
  readonly replace: boolean;
  readonly ifNotExists: boolean;
  readonly columnNames?: readonly string[];
  /** The text of its query. */
  readonly sql: string;
}

/** CREATE INDEX and DROP INDEX are forms of ALTER TABLE. */
export interface AlterIndexes {
  readonly kind: 'alterIndexes';
  readonly table: TableName;
  readonly dropped: readonly string[];
  readonly added: readonly IndexDefinition[];
}

export type Drop = { readonly names: readonly TableName[]; readonly ifExists: boolean } & (
  | { readonly kind: 'dropTable'; readonly temporary: boolean }
  | { readonly kind: 'dropView' }
);

/** `INSERT ... SET a = 1` is one row of VALUES with a column list. */
export interface Insert {
  readonly kind: 'insert';
  readonly table: TableName;
  readonly columns?: readonly string[];
  readonly source: Select | { readonly kind: 'values'; readonly rows: readonly (readonly ValueNode[])[] };
}

export interface Assignment {
  readonly column: string;
  readonly value: ValueNode;
}

export interface Load {
  readonly kind: 'load';
  readonly local: boolean;
  readonly path: string;
  readonly table: TableName;
  /** From the FORMAT clause, or else from the other clauses and the file's extension. */
  readonly format: { readonly kind: 'parquet' } | { readonly kind: 'text'; readonly dialect: TextDialect };
  /** Where each field of the file goes: a column, or a user variable. */
  readonly targets?: readonly (ColumnNode | VariableNode)[];
  readonly assignments: readonly Assignment[];
}

/** For a system variable, a bare word such as ON is a string. SET NAMES assigns the character set variables. */
export interface VariableAssignment {
  readonly scope: VariableScope;
  /** In lower case. */
  readonly name: string;
  readonly value: ValueNode;
}

/** `like` is the pattern of a LIKE clause. DESCRIBE is SHOW COLUMNS. */
export type Show =
  | { readonly kind: 'showDatabases'; readonly like?: string }
  | { readonly kind: 'showTables'; readonly database?: string; readonly full: boolean; readonly like?: string }
  | { readonly kind: 'showColumns'; readonly table: TableName; readonly full: boolean; readonly like?: string }
  | { readonly kind: 'showCreateTable' | 'showCreateView' | 'showIndexes'; readonly table: TableName }
  | { readonly kind: 'showVariables'; readonly scope: 'session' | 'global'; readonly like?: string }
  | { readonly kind: 'showWarnings' };

export type Statement =
  | Select
  | Insert
  | Load
  | CreateTable
  | Show
  | CreateDatabase
  | CreateView
  | AlterIndexes
  | Drop
  | { readonly kind: 'dropDatabase'; readonly name: string; readonly ifExists: boolean }
  | { readonly kind: 'use'; readonly database: string }
  | { readonly kind: 'explain'; readonly analyze: boolean; readonly statement: Select | Insert }
  | { readonly kind: 'set'; readonly assignments: readonly VariableAssignment[] }
  | { readonly kind: 'prepare'; readonly name: string; readonly text: ExpressionNode }
  | { readonly kind: 'execute'; readonly name: string; readonly parameters: readonly ExpressionNode[] }
  | { readonly kind: 'executeImmediate'; readonly text: ExpressionNode; readonly parameters: readonly ExpressionNode[] }
  | { readonly kind: 'deallocate'; readonly name: string }
  | { readonly kind: 'begin' }
  | { readonly kind: 'commit' }
  | { readonly kind: 'rollback' };
