import { BIGINT, type Expression, notSupported } from '@quern/core';
import { isVolatile } from '@quern/functions';
import { canFail } from '../analysis/facts.ts';
import type { ColumnFactory, Join, Plan } from '../logical-plan.ts';
import { canCompute, columnsOf, filter } from '../nodes.ts';
import { copyOf, numbered } from './building.ts';
import { type Correlation, readsRound } from './correlation.ts';
import { DomainPushdown, sameOuterValues } from './domain-pushdown.ts';
import { anotherReader, newShareId, renamed, renamedIn, splitIntoShare } from './sharing.ts';

/** The leading conditions on the outer row alone, such as those of a CASE around the subquery. */
function guardsOf({ left, conditions }: Join): readonly Expression[] {
  const isGuard = (condition: Expression) => canCompute(left, condition) && !isVolatile(condition);
  return conditions.filter(
    (condition, index) =>
      isGuard(condition) && (!canFail(condition, left) || conditions.slice(0, index).every(isGuard)),
  );
}

/**
 * Runs the subquery once for each distinct combination of the outer values that it reads, and joins the outer rows to
 * the results. The outer rows are shared, since computing them twice could give different ones.
 */
export function domainJoin(join: Join, correlation: Correlation, columns: ColumnFactory): Plan {
  if (readsRound(join.left))
    throw notSupported("a subquery in a recursive step that depends on the step's rows other than by equalities");
  // A row's number makes its values distinct, so that each row draws its own random numbers.
  const rowNumber = correlation.isVolatile ? [columns.create('row_number', BIGINT)] : [];
  const rows = rowNumber.reduce<Plan>(
    (plan, column) => numbered(plan, column, { partitionBy: [], orderBy: [] }),
    join.left,
  );
  const outer = [...correlation.outerColumns.values(), ...rowNumber];

  const { definition, reader } = splitIntoShare(rows, columns);
  const [again, copies] = anotherReader(reader, columns);
  const asked = filter(
    again,
    guardsOf(join).map((guard) => renamedIn(guard, copies)),
  );
  const keys = outer.map((column) => ({ column: copyOf(column, columns), expression: renamed(column, copies) }));
  const domain: Plan = { kind: 'aggregate', input: asked, keys, aggregates: [] };

  const id = newShareId(columns);
  const right = new DomainPushdown(correlation, id, columnsOf(keys), columns).into(join.right);
  const conditions = [...sameOuterValues(outer, right.outer), ...join.conditions];
  const joined: Plan = { ...join, left: reader, right: right.plan, conditions };
  return { kind: 'share', id: reader.id, definition, input: { kind: 'share', id, definition: domain, input: joined } };
}
