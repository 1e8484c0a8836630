import { type Column, type Expression, type Literal, type TableColumn, withNullable } from '@quern/core';
import { assignTo, storedInstantOf } from '@quern/functions';
import { hasSubquery, type Insert, type Select, selectOf, type ValueNode } from '@quern/sql';
import type { BoundStatement, Plan } from '../../logical-plan.ts';
import { canCompute, columnsOf, nodesIn } from '../../nodes.ts';
import { type BindContext, findTable, forWriting } from '../context.ts';
import { type Environment, environmentOf, type Relation } from '../environment.ts';
import { bindConstant, evaluate, isNumber } from '../expression.ts';
import { nullableThroughout } from '../nullability.ts';
import { Outputs } from '../outputs.ts';
import { countMismatch } from '../row-list.ts';
import { bindQuery, bindSelect } from '../select.ts';
import { branchOf } from '../set-operations.ts';
import { columnsNamed, defaultOf, storedRow } from '../stored-values.ts';
import { LiteralColumn } from './literal-column.ts';

type Rows = readonly (readonly ValueNode[])[];

/** A plan, and what it gives to each target. */
interface Input {
  readonly plan: Plan;
  readonly values: readonly Expression[];
}

function bindCells(rows: Rows, position: number, target: TableColumn, context: BindContext): LiteralColumn {
  const cells = new LiteralColumn(rows.length);
  const isNumeric = isNumber(target.type);
  let defaultValue: Literal | undefined;
  for (let row = 0; row < rows.length; row++) {
    const node = rows[row][position];
    if (node.kind === 'default') {
      defaultValue ??= evaluate(defaultOf(target, context.session));
      cells.set(row, defaultValue);
    } else {
      cells.set(row, bindConstant(node, context, isNumeric));
    }
  }
  return cells;
}

function bindConstantRows(
  rows: Rows,
  targets: readonly TableColumn[],
  { context, statement: { factory } }: Environment,
): Input {
  const bound = targets.map((target, position) =>
    bindCells(rows, position, target, context).finish(target.name, target.type, factory),
  );
  const chunk = { rowCount: rows.length, columns: bound.flatMap(({ data }) => data) };
  return {
    plan: { kind: 'values', columns: bound.flatMap(({ columns }) => columns), chunk },
    values: bound.map(({ value }) => value),
  };
}

/** The values as columns of the plan. */
function relationOf({ plan, values }: Input, { statement }: Environment): Relation {
  const outputs = new Outputs(statement.factory);
  const columns = values.map((value) => ({ name: 'value', column: outputs.columnFor(value, 'value') }));
  return { plan: outputs.over(plan), columns };
}

function bindComputedRow(row: Rows[number], targets: readonly TableColumn[], environment: Environment): Input {
  const nodes = row.map((node) => (node.kind === 'default' ? ({ kind: 'null' } as const) : node));
  const { plan, columns } = bindSelect(selectOf(nodes), environment, true);
  const values = row.map(({ kind }, position) =>
    kind === 'default' ? defaultOf(targets[position], environment.context.session) : columns[position].column,
  );
  return { plan, values };
}

const isComputed = (node: ValueNode): boolean =>
  node.kind !== 'number' && node.kind !== 'string' && node.kind !== 'default' && hasSubquery(node);

/** Each row that has a subquery is a query of its own. Its values go straight to the targets' types, as literals do. */
function bindValues(rows: Rows, targets: readonly TableColumn[], context: BindContext): Input {
  const mismatch = rows.findIndex((row) => row.length !== targets.length);
  if (mismatch >= 0) throw countMismatch(mismatch);
  const environment = environmentOf(context);
  const { constant, computed } = Object.groupBy(rows, (row) => (row.some(isComputed) ? 'computed' : 'constant'));
  if (!computed) return bindConstantRows(rows, targets, environment);
  const inputs = computed.map((row) => bindComputedRow(row, targets, environment));
  if (constant) inputs.push(bindConstantRows(constant, targets, environment));
  const { statement } = environment;
  const columns = targets.map(({ name, type }) =>
    statement.factory.create(name, withNullable(type.kind === 'datetime' ? { ...type, timestamp: false } : type, true)),
  );
  const branches = inputs.map((input) => branchOf(relationOf(input, environment), columns, assignTo, environment));
  return { plan: statement.finish({ kind: 'union', columns, branches }), values: columns };
}

/** Gives a TIMESTAMP as the shift of its instant, where the plan still has that, so that storing it can undo the shift. */
function withInstants(plan: Plan, columns: readonly Column[]): Expression[] {
  const outputs = nodesIn(plan).flatMap((node) => (node.kind === 'project' ? node.outputs : []));
  const computed = new Map(outputs.map(({ column, expression }) => [column.id, expression]));
  return columns.map((column) => {
    const shift = computed.get(column.id);
    if (!shift || !storedInstantOf(shift) || !canCompute(plan, shift)) return column;
    return column.type.nullable ? nullableThroughout(shift) : shift;
  });
}

function bindSelected(select: Select, targets: readonly TableColumn[], context: BindContext): Input {
  const { plan, columns } = bindQuery(select, context, true);
  if (columns.length !== targets.length) throw countMismatch(0);
  return { plan, values: withInstants(plan, columnsOf(columns)) };
}

export function bindInsert({ table: name, columns, source }: Insert, outer: BindContext): BoundStatement {
  const context = forWriting(outer);
  const table = findTable(name, context);
  // `VALUES ()` gives every column its default.
  const implied = source.kind === 'values' && source.rows[0].length === 0 ? [] : table.columns;
  const targets = columns ? columnsNamed(table, columns) : implied;
  const { plan, values } =
    source.kind === 'values' ? bindValues(source.rows, targets, context) : bindSelected(source, targets, context);
  const given = new Map(targets.map((target, position) => [target, values[position]]));
  return { kind: 'write', plan, table, values: storedRow(table, given, context.session) };
}
