// The parts of a table's definition that are expressions, or that refer to other tables.
import type { Collation } from './collation.ts';

/** SQL text in which each column is its `TableColumn.id`, so that it outlasts a change of name. */
export interface StoredExpression {
  readonly parts: readonly (string | number)[];
  /** That of its literals, where it is not the default. */
  readonly collation?: Collation;
}

export const columnIdsIn = ({ parts }: StoredExpression): number[] => parts.filter((part) => typeof part === 'number');

/** A row passes unless the condition is false. */
export interface Check {
  readonly name: string;
  readonly condition: StoredExpression;
  readonly isEnforced: boolean;
}

export type ReferentialAction = 'RESTRICT' | 'NO ACTION' | 'CASCADE' | 'SET NULL' | 'SET DEFAULT';

/** Only recorded: no write checks it, so no plan may rely on it. The parent need not exist. */
export interface ForeignKey {
  readonly name: string;
  /** By `TableColumn.id`. */
  readonly columns: readonly number[];
  readonly parent: { readonly database: string; readonly name: string };
  readonly parentColumns: readonly string[];
  readonly onDelete?: ReferentialAction;
  readonly onUpdate?: ReferentialAction;
}
