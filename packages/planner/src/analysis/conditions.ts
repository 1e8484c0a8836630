// The logical structure of conditions.
import { BOOLEAN, type Call, type Column, call, type Expression, withNullable } from '@quern/core';
import { findScalar } from '@quern/functions';
import type { Join } from '../logical-plan.ts';
import { canCompute, otherSide, type Side } from '../nodes.ts';

type Connective = 'and' | 'or';

/** NULL exactly where an argument is. */
export const COMPARISON_NAMES: ReadonlySet<string> = new Set([
  'equal',
  'not_equal',
  'less',
  'less_or_equal',
  'greater',
  'greater_or_equal',
]);

export const isCallOf = (name: string, expression: Expression): expression is Call =>
  expression.kind === 'call' && expression.name === name;

export const operandsOf = (name: Connective, condition: Expression): readonly Expression[] =>
  isCallOf(name, condition) ? condition.args.flatMap((part) => operandsOf(name, part)) : [condition];

/** Takes at least one condition. */
export function connect(name: Connective, conditions: readonly Expression[]): Expression {
  const nullable = conditions.some(({ type }) => type.nullable);
  return conditions.length === 1 ? conditions[0] : call(name, conditions, withNullable(BOOLEAN, nullable));
}

export const isNeverTrue = (condition: Expression): boolean => condition.kind === 'literal' && !condition.value;

export const readsColumns = (expression: Expression): boolean =>
  expression.kind === 'column' || (expression.kind === 'call' && expression.args.some(readsColumns));

export interface Equality {
  readonly condition: Call;
  readonly own: Expression;
  readonly other: Expression;
}

/** The join's `=` and `<=>` between something that reads this side alone and something that doesn't read it. */
export function equalitiesOf(join: Join, side: Side): Equality[] {
  return join.conditions.flatMap((condition) => {
    if (condition.kind !== 'call' || (condition.name !== 'equal' && condition.name !== 'null_safe_equal')) return [];
    return [condition.args, condition.args.toReversed()]
      .filter(
        ([own, other]) => readsColumns(own) && canCompute(join[side], own) && canCompute(join[otherSide(side)], other),
      )
      .map(([own, other]) => ({ condition, own, other }));
  });
}

/** The two sides of `a = b`, where they hold the very same value once it is true. Floats need not: 0 equals -0. */
export function equatedColumns(condition: Expression): [Column, Column] | undefined {
  if (!isCallOf('equal', condition)) return undefined;
  const [first, second] = condition.args;
  if (first.kind !== 'column' || second.kind !== 'column') return undefined;
  return first.type.kind === second.type.kind && first.type.kind !== 'float' ? [first, second] : undefined;
}

/** Columns that are taken to be NULL together, as those of one side of an outer join are. */
type NullColumns = ReadonlyMap<number, Column>;

export function isNullWith(nulls: NullColumns, expression: Expression): boolean {
  if (expression.kind === 'column') return nulls.has(expression.id);
  if (expression.kind === 'literal') return expression.value === null;
  const { name, args } = expression;
  const isNull = (argument: Expression): boolean => isNullWith(nulls, argument);
  switch (name) {
    case 'not':
    case 'in':
      return isNull(args[0]);
    case 'and':
    case 'or':
    case 'coalesce':
      return args.every(isNull);
    case 'case':
      return args.every((argument, index) => (index % 2 === 0 && index < args.length - 1) || isNull(argument));
    default:
      return (COMPARISON_NAMES.has(name) || !findScalar(name)?.emitLazily) && args.some(isNull);
  }
}

function neverGives(truth: boolean, nulls: NullColumns, condition: Expression): boolean {
  if (condition.kind !== 'call') return isNullWith(nulls, condition);
  const { name, args } = condition;
  switch (name) {
    case 'not':
      return neverGives(!truth, nulls, args[0]);
    case 'and':
    case 'or': {
      const never = (part: Expression): boolean => neverGives(truth, nulls, part);
      return (name === 'and') === truth ? args.some(never) : args.every(never);
    }
    case 'is_null':
      return !truth && isNullWith(nulls, args[0]);
    case 'is_true':
    case 'is_false':
      return truth && neverGives(name === 'is_true', nulls, args[0]);
    default:
      return isNullWith(nulls, condition);
  }
}

/** True only where the condition provably drops every row in which all of these columns are NULL. */
export const rejectsNulls = (condition: Expression, nulls: NullColumns): boolean => neverGives(true, nulls, condition);
