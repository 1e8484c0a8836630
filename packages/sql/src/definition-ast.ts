// Statements that define databases, tables and views.
import type { Collation, Index, SqlType } from '@quern/core';
import type { ColumnNode, ExpressionNode, Select, TableName } from './ast.ts';

export interface WrittenExpression {
  readonly node: ExpressionNode;
  /** Its text, cut at each column. */
  readonly parts: readonly (string | ColumnNode)[];
}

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

export type Definition =
  | CreateDatabase
  | CreateTable
  | CreateView
  | AlterIndexes
  | Drop
  | { readonly kind: 'dropDatabase'; readonly name: string; readonly ifExists: boolean };
