import { BIGINT, type Expression, literal, withNullable } from '@quern/core';
import { isVolatile } from '@quern/functions';
import type { ColumnFactory, Join, LogicalAggregateCall, Plan } from '../logical-plan.ts';
import { asNullable, outputsById, project } from '../nodes.ts';
import { allOf, condition, isTrue, UNKNOWN } from './building.ts';
import { readsAny, readsRound } from './correlation.ts';

/** For `value < element` and its like: the elements for which it holds, if it holds for any. */
const WITNESSES: Readonly<Record<string, readonly ('min' | 'max')[] | undefined>> = {
  less: ['max'],
  less_or_equal: ['max'],
  greater: ['min'],
  greater_or_equal: ['min'],
  not_equal: ['min', 'max'],
};

const OPPOSITES: Readonly<Record<string, string | undefined>> = {
  equal: 'not_equal',
  less: 'greater_or_equal',
  less_or_equal: 'greater',
  greater: 'less_or_equal',
  greater_or_equal: 'less',
};

function withoutNot(test: Expression): Expression {
  const [negated] = test.kind === 'call' && test.name === 'not' ? test.args : [];
  const name = negated?.kind === 'call' && OPPOSITES[negated.name];
  return name ? { ...negated, name } : test;
}

/**
 * `x < ANY (subquery)` is `x < MAX(...)`, where a join would compare every pair. The maximum skips NULLs, so counts
 * tell the other cases apart: no rows give false even for a NULL `x`, and a NULL among them turns false into NULL.
 */
export function compareWithExtremes(join: Join, columns: ColumnFactory): Plan | undefined {
  const test = join.mark?.test && withoutNot(join.mark.test);
  const witnesses = test?.kind === 'call' && WITNESSES[test.name];
  if (!join.mark || !witnesses || isVolatile(test)) return undefined;
  const [leftColumns, rightColumns] = [outputsById(join.left), outputsById(join.right)];
  const [element, ...others] = test.args.filter((side) => readsAny(side, rightColumns));
  if (!element || others.length > 0 || readsAny(element, leftColumns)) return undefined;
  // A mark join takes any correlated condition, where an aggregate may need a domain that a recursive step cannot have.
  if (join.lateral && readsRound(join.left)) return undefined;
  if (join.conditions.some((guard) => readsAny(guard, rightColumns))) return undefined;

  const aggregates: LogicalAggregateCall[] = [];
  const add = (name: string, args: readonly Expression[]) => {
    const column = columns.create(name, name === 'count' ? BIGINT : withNullable(element.type, true));
    aggregates.push({ column, name, args, distinct: false });
    return asNullable(column);
  };
  const rows = add('count', []);
  const outcomes = witnesses.map((witness) => {
    const isMirrored = test.args[0] === element;
    const extreme = add(isMirrored === (witness === 'min') ? 'max' : 'min', [element]);
    return condition(test.name, ...test.args.map((side) => (side === element ? extreme : side)));
  });
  if (element.type.nullable) outcomes.push(allOf([condition('less', add('count', [element]), rows), UNKNOWN]));
  const hasRows = isTrue(condition('greater', rows, literal(0n, BIGINT)));
  const result = allOf([hasRows, outcomes.length > 1 ? condition('or', ...outcomes) : outcomes[0]]);

  const right: Plan = { kind: 'aggregate', input: join.right, keys: [], aggregates };
  const { column } = join.mark;
  return project({ ...join, type: 'left', right, mark: undefined }, [
    { column, expression: column.type.nullable ? result : isTrue(result) },
  ]);
}
