import type { Column, Expression, Table, TableColumn } from '@quern/core';
import { storedInstantOf } from '@quern/functions';
import type { Insert, Select } from '@quern/sql';
import type { BoundWrite, Plan } from '../../logical-plan.ts';
import { canCompute, columnsOf, nodesIn } from '../../nodes.ts';
import { type BindContext, findTable, forWriting } from '../context.ts';
import { bindWrite } from '../definitions/row-rules.ts';
import { nullableThroughout } from '../nullability.ts';
import { countMismatch } from '../row-list.ts';
import { bindQuery } from '../select.ts';
import { columnsNamed } from '../stored-values.ts';
import { type Upsert, upsertOf, withCarriedItems } from './upsert.ts';

import { bindValues, type Numberer } from './values.ts';

export type BoundInsert = BoundWrite & { readonly upsert?: Upsert };

/** Gives a TIMESTAMP as the shift of its instant, where the plan still has that, so that storing it can undo the shift. */
export function withInstants(plan: Plan, columns: readonly Column[]): Expression[] {
  const outputs = nodesIn(plan).flatMap((node) => (node.kind === 'project' ? node.outputs : []));
  const computed = new Map(outputs.map(({ column, expression }) => [column.id, expression]));
  return columns.map((column) => {
    const shift = computed.get(column.id);
    if (!shift || !storedInstantOf(shift) || !canCompute(plan, shift)) return column;
    return column.type.nullable ? nullableThroughout(shift) : shift;
  });
}

function bindSelected(
  select: Select,
  table: Table,
  targets: readonly TableColumn[],
  { onDuplicate }: Insert,
  context: BindContext,
): BoundInsert {
  const { select: widened, names } = withCarriedItems(select, onDuplicate, table);
  const { plan, columns } = bindQuery(widened, context, true);
  if (columns.length !== targets.length + names.length) throw countMismatch(0);
  const values = withInstants(plan, columnsOf(columns));
  const given = new Map(targets.map((target, position) => [target, values[position]]));
  const carried = new Map(names.map((name, position) => [name, values[targets.length + position]]));
  return {
    ...bindWrite(plan, table, given, context.session),
    upsert: onDuplicate && upsertOf(onDuplicate, table, targets, carried, context),
  };
}

/** With `numbererOf`, literal rows get their AUTO_INCREMENT values at once, and need no second pass. */
export function bindInsert(
  insert: Insert,
  outer: BindContext,
  numbererOf?: (table: Table) => Numberer | undefined,
): BoundInsert {
  const { columns, source, onDuplicate } = insert;
  const context = forWriting(outer);
  const table = findTable(insert.table, context);
  // `VALUES ()` gives every column its default.
  const implied = source.kind === 'values' && source.rows[0].length === 0 ? [] : table.columns;
  const targets = columns ? columnsNamed(table, columns) : implied;
  if (source.kind !== 'values') return bindSelected(source, table, targets, insert, context);
  const upsert = onDuplicate && upsertOf(onDuplicate, table, targets, new Map(), context);
  return { ...bindValues(source.rows, table, targets, context, numbererOf?.(table)), upsert };
}
