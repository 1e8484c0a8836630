// Queries and expressions as they were written. Names are unresolved and keep their case, except where noted.
import type { SqlType } from '@quern/core';

export type VariableScope = 'session' | 'global' | 'user';

export type LiteralNode =
  | { readonly kind: 'null' }
  /** Digits with an optional minus sign, point and exponent. TRUE and FALSE are 1 and 0. */
  | { readonly kind: 'number'; readonly text: string }
  /** Escapes are resolved. It is binary if it was introduced so, or is not UTF-8. */
  | { readonly kind: 'string'; readonly bytes: Uint8Array; readonly binary: boolean }
  /** A hexadecimal or bit literal: a number among numbers, and otherwise a binary string. */
  | { readonly kind: 'bits'; readonly bytes: Uint8Array };

export interface ColumnNode {
  readonly kind: 'column';
  readonly database?: string;
  readonly table?: string;
  readonly name: string;
}

export interface VariableNode {
  readonly kind: 'variable';
  readonly scope: VariableScope;
  /** In lower case. */
  readonly name: string;
}

/** A function called by its name, which is in lower case. COUNT(*) has no arguments. */
export interface FunctionNode {
  readonly kind: 'function';
  readonly name: string;
  readonly args: readonly ExpressionNode[];
  readonly distinct: boolean;
}

/** An operator or other special syntax, under the name of the function that defines it. */
export interface OperatorNode {
  readonly kind: 'operator';
  readonly name: string;
  readonly args: readonly ExpressionNode[];
}

/** With a subject, each `when` is a value to compare it with. Without, it is a condition. */
export interface CaseNode {
  readonly kind: 'case';
  readonly subject?: ExpressionNode;
  readonly branches: readonly { readonly when: ExpressionNode; readonly result: ExpressionNode }[];
  readonly otherwise: ExpressionNode;
}

export interface CastNode {
  readonly kind: 'cast';
  readonly value: ExpressionNode;
  readonly type: SqlType;
}

/** `DATE '2024-01-31'` or `TIMESTAMP '2024-01-31 12:00:00'`. Unlike a cast, it fails on a bad value. */
export interface TemporalNode {
  readonly kind: 'temporal';
  readonly type: 'date' | 'datetime';
  readonly text: string;
}

export type ExpressionNode =
  LiteralNode | TemporalNode | ColumnNode | VariableNode | FunctionNode | OperatorNode | CaseNode | CastNode;

/** An expression, or the keyword DEFAULT. */
export type ValueNode = ExpressionNode | { readonly kind: 'default' };

export interface TableName {
  readonly database?: string;
  readonly name: string;
}

export type SelectItem =
  | { readonly kind: 'star'; readonly database?: string; readonly table?: string }
  | {
      readonly kind: 'expression';
      readonly expression: ExpressionNode;
      /** The alias, or else the heading that MySQL makes from the text. */
      readonly name: string;
    };

export type TableReference =
  | { readonly kind: 'table'; readonly table: TableName; readonly alias?: string }
  | {
      readonly kind: 'derived';
      readonly select: Select;
      readonly alias?: string;
      readonly columnNames?: readonly string[];
    }
  /** A table function such as `numbers(10)`. Its name is in lower case. */
  | {
      readonly kind: 'function';
      readonly name: string;
      readonly args: readonly ExpressionNode[];
      readonly alias?: string;
    };

/** In GROUP BY and ORDER BY, a bare integer counts the selected columns from 1. */
export type KeyNode = ExpressionNode | { readonly kind: 'position'; readonly position: number };

export interface OrderItem {
  readonly key: KeyNode;
  readonly descending: boolean;
}

/** A query that a WITH clause names. */
export interface CommonTable {
  readonly name: string;
  readonly columnNames?: readonly string[];
  readonly select: Select;
}

export interface Select {
  readonly kind: 'select';
  /** Each can name those before it, and hides any of them that has its name. */
  readonly commonTables?: readonly CommonTable[];
  readonly distinct: boolean;
  readonly items: readonly SelectItem[];
  readonly from?: TableReference;
  readonly where?: ExpressionNode;
  readonly groupBy: readonly KeyNode[] | 'all';
  readonly having?: ExpressionNode;
  readonly orderBy: readonly OrderItem[];
  readonly limit?: { readonly offset: number; readonly count: number };
}

export type * from './statement-ast.ts';
