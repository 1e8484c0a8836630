import type { TextDialect } from '@quern/core';
import type { Assignment, ColumnNode, TableName, VariableNode } from './ast.ts';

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
