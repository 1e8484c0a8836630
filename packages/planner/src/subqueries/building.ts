// Expressions and nodes that the rewrites of subqueries build. Operands are bound already, so nothing is converted.
import {
  BIGINT,
  BOOLEAN,
  type Column,
  call,
  type Expression,
  literal,
  mapArguments,
  type SortKey,
  withNullable,
} from '@quern/core';
import type { Definitions } from '../analysis/expressions.ts';
import type { ColumnFactory, Limit, Plan, Window } from '../logical-plan.ts';
import { asNullable, filter, isRowByRow } from '../nodes.ts';

export const TRUE = literal(1n, BOOLEAN);
export const UNKNOWN = literal(null, BOOLEAN);

/** A condition that may be NULL where one of its arguments is. */
export const condition = (name: string, ...args: readonly Expression[]): Expression =>
  call(
    name,
    args,
    withNullable(
      BOOLEAN,
      args.some(({ type }) => type.nullable),
    ),
  );

export const allOf = (conditions: readonly Expression[]): Expression =>
  conditions.length > 1 ? condition('and', ...conditions) : (conditions[0] ?? TRUE);

export const isTrue = (value: Expression): Expression =>
  value.type.nullable ? call('is_true', [value], BOOLEAN) : value;

export const isNull = (value: Expression): Expression => call('is_null', [value], BOOLEAN);

/** Compares strings by their bytes, whatever their collation. */
export const areIdentical = (left: Column, right: Column): Expression =>
  call(left.type.nullable || right.type.nullable ? 'null_safe_equal' : 'equal', [left, right], BOOLEAN);

export const copyOf = ({ name, type }: Column, columns: ColumnFactory): Column => columns.create(name, type);

export const substitute = (expression: Expression, definitions: Definitions): Expression =>
  expression.kind === 'column'
    ? (definitions.get(expression.id) ?? expression)
    : mapArguments(expression, (argument) => substitute(argument, definitions));

/** The result of an aggregate whose group an outer join may not have found. Those that are never NULL start at 0. */
export const orEmptyResult = (result: Column): Expression =>
  result.type.nullable ? result : call('coalesce', [asNullable(result), literal(0n, result.type)], result.type);

/** The keys by which the rows that reach a limit are sorted. */
export function orderOf(plan: Plan): readonly SortKey[] {
  if (plan.kind === 'sort') return plan.keys;
  return isRowByRow(plan) || plan.kind === 'limit' || plan.kind === 'share' ? orderOf(plan.input) : [];
}

type WindowOrder = Pick<Window, 'partitionBy' | 'orderBy'>;

/** Applies a limit to each partition of `input`, which stands for the limit's own. */
export function limitEach({ offset, count }: Limit, input: Plan, order: WindowOrder, columns: ColumnFactory): Plan {
  const position = columns.create('row_number', BIGINT);
  const bounds = [
    ...(offset > 0 ? [{ name: 'greater', rows: offset }] : []),
    { name: 'less_or_equal', rows: offset + count },
  ];
  return filter(
    numbered(input, position, order),
    bounds.map(({ name, rows }) =>
      condition(name, position, literal(BigInt(Math.min(rows, Number.MAX_SAFE_INTEGER)), BIGINT)),
    ),
  );
}

export function numbered(input: Plan, column: Column, order: WindowOrder): Plan {
  const frame = { start: { kind: 'unbounded' }, end: { kind: 'rows', offset: 0 } } as const;
  return { kind: 'window', input, ...order, calls: [{ column, name: 'row_number', args: [], frame }] };
}
