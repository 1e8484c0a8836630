import { BIGINT, call, type Expression, expressionKey, literal, mapArguments } from '@quern/core';
import { isVolatile } from '@quern/functions';
import { equalitiesOf, isNullWith } from '../analysis/conditions.ts';
import { canFail, maxRowsOf, primitiveNamed } from '../analysis/facts.ts';
import { offersOneMatch } from '../analysis/unique-keys.ts';
import type { Aggregate, ColumnFactory, Join, LogicalAggregateCall, Plan } from '../logical-plan.ts';
import { asNullable, canCompute, outputsById } from '../nodes.ts';
import type { Rule } from '../rule.ts';

/** With fewer right rows for each left one, grouping twice costs more than the smaller join saves. */
const MIN_ROWS_PER_GROUP = 2;

function canAggregateFirst({ keys, aggregates }: Aggregate, join: Join): boolean {
  const { left, right } = join;
  const equalities = equalitiesOf(join, 'right');
  if (equalities.length === 0 || equalities.length < join.conditions.length) return false;
  // The right rows that match nothing are computed too.
  const isHarmless = (expression: Expression): boolean =>
    canCompute(right, expression) && !isVolatile(expression) && !canFail(expression, right);
  const grouped = new Set(keys.map(({ expression }) => expressionKey(expression)));
  const skipsPaddedRows = (argument: Expression): boolean => isNullWith(outputsById(right), argument);
  return (
    keys.every(({ expression }) => canCompute(left, expression) && !isVolatile(expression)) &&
    equalities.every(({ own, other }) => isHarmless(own) && grouped.has(expressionKey(other))) &&
    aggregates.every(
      ({ args, distinct, orderBy }) => !distinct && !orderBy && args.every(isHarmless) && args.every(skipsPaddedRows),
    )
  );
}

function aggregateFirst(plan: Aggregate, join: Join, columns: ColumnFactory): Plan {
  const equalities = equalitiesOf(join, 'right');
  const keys = equalities.map(({ own }) => ({
    column: columns.create(own.kind === 'column' ? own.name : 'key', own.type),
    expression: own,
  }));
  const conditions = equalities.map(({ condition, own }, index) =>
    mapArguments(condition, (argument) => (argument === own ? keys[index].column : argument)),
  );
  const partials: LogicalAggregateCall[] = [];
  const aggregates = plan.aggregates.map((whole) => {
    const column = columns.create(whole.column.name, whole.column.type);
    partials.push({ ...whole, column });
    const partial = asNullable(column);
    // COUNT(*) also counts the one row that a left row without a match gives.
    const merged = whole.args.length > 0 ? partial : call('coalesce', [partial, literal(1n, BIGINT)], BIGINT);
    return { ...whole, name: primitiveNamed(whole.name).mergedBy, args: [merged] };
  });
  const right: Aggregate = { kind: 'aggregate', input: join.right, keys, aggregates: partials };
  return { ...plan, aggregates, input: { ...join, right, conditions } };
}

/**
 * All right rows with one key match the same left rows, so they can be aggregated first, and the results merged. The
 * arguments must be NULL in a row without a match, which the lower aggregate never sees: `SUM(COALESCE(b.x, 1))` is not.
 */
export const earlyAggregation: Rule = {
  name: 'early_aggregation',
  description: 'Aggregates the larger right side of a left join before the join, where its key is grouped by',
  apply(plan, { columns }) {
    if (plan.kind !== 'aggregate' || plan.input.kind !== 'join' || plan.input.type !== 'left') return undefined;
    const join = plan.input;
    if (offersOneMatch(join, 'right') || maxRowsOf(join.right) < MIN_ROWS_PER_GROUP * maxRowsOf(join.left))
      return undefined;
    return canAggregateFirst(plan, join) ? aggregateFirst(plan, join, columns) : undefined;
  },
};
