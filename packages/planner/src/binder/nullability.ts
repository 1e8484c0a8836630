import { type Call, type Expression, withNullable } from '@quern/core';
import { asNullable } from '../nodes.ts';

const known = new WeakMap<Call, Call>();

/** The expression as it is typed where any of its columns may have been replaced by NULL. */
export function nullableThroughout(expression: Expression): Expression {
  if (expression.kind !== 'call') return expression.kind === 'column' ? asNullable(expression) : expression;
  const call = known.get(expression) ?? {
    ...expression,
    args: expression.args.map(nullableThroughout),
    type: withNullable(expression.type, true),
  };
  known.set(expression, call);
  return call;
}
