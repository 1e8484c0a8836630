import type { Select, TableName, ValueNode } from './ast.ts';

/** What becomes of a row whose unique key is taken, where that is no error. */
export type Duplicates = { readonly kind: 'ignore' } | { readonly kind: 'replace' };

/** `INSERT ... SET a = 1` is one row of VALUES with a column list. */
export interface Insert {
  readonly kind: 'insert';
  readonly table: TableName;
  readonly columns?: readonly string[];
  readonly source: Select | { readonly kind: 'values'; readonly rows: readonly (readonly ValueNode[])[] };
}
