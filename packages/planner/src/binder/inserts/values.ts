// The rows of INSERT ... VALUES.
import {
  type Expression,
  type Literal,
  literal,
  notSupported,
  type Table,
  type TableColumn,
  withNullable,
} from '@quern/core';
import { assignTo } from '@quern/functions';
import { hasSubquery, selectOf, type ValueNode } from '@quern/sql';
import type { BoundWrite, Plan } from '../../logical-plan.ts';
import type { BindContext } from '../context.ts';
import { bindWrite } from '../definitions/row-rules.ts';
import { type Environment, environmentOf, type Relation } from '../environment.ts';
import { bindConstant, evaluate, isNumber, NO_COLUMNS, type Scope } from '../expression.ts';
import { Outputs } from '../outputs.ts';
import { countMismatch } from '../row-list.ts';
import { bindSelect } from '../select.ts';
import { branchOf } from '../set-operations.ts';
import { columnNamed, defaultOf, toStored } from '../stored-values.ts';
import { withDefaultFlags } from './default-flags.ts';
import { LiteralColumn } from './literal-column.ts';

type Rows = readonly (readonly ValueNode[])[];

const DEFAULT = { kind: 'default' } as const;

/** A plan, and what it gives to each target. */
interface Input {
  readonly plan: Plan;
  readonly values: readonly Expression[];
}

/** Gives the AUTO_INCREMENT value of each row in turn, from the one that the statement has for it. */
export type Numberer = (given: bigint | null) => bigint;

/** How the cells of literal rows are bound. */
interface Cells {
  readonly scope: Scope;
  readonly number?: Numberer;
}

function numbered(cell: Literal, { type }: TableColumn, number: Numberer, { session }: BindContext): Literal {
  const stored = toStored(cell, withNullable(type, true), session);
  // A bad value is left for the write, which names its column and row.
  if (stored.kind !== 'literal') return cell;
  return literal(number(typeof stored.value === 'bigint' ? stored.value : null), type);
}

function bindCells(
  rows: Rows,
  position: number,
  target: TableColumn,
  context: BindContext,
  { scope, number }: Cells,
): LiteralColumn {
  const cells = new LiteralColumn(rows.length);
  const isNumeric = isNumber(target.type);
  let defaultValue: Expression | undefined;
  for (let row = 0; row < rows.length; row++) {
    const node = rows[row].at(position) ?? DEFAULT;
    let cell: Literal;
    if (node.kind === 'default') {
      defaultValue ??= defaultOf(target, context.session);
      cell = evaluate(defaultValue);
    } else {
      cell = bindConstant(node, context, isNumeric, scope);
    }
    cells.set(row, number && target.autoIncrement ? numbered(cell, target, number, context) : cell);
  }
  return cells;
}

/** A target past the end of the rows takes its default. */
function bindConstantRows(
  rows: Rows,
  targets: readonly TableColumn[],
  { context, statement: { factory } }: Environment,
  cells: Cells,
): Input {
  const bound = targets.map((target, position) =>
    bindCells(rows, position, target, context, cells).finish(target.name, target.type, factory),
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
function bindComputedRows(rows: Rows, targets: readonly TableColumn[], environment: Environment, scope: Scope): Input {
  const inputs: Input[] = [];
  let start = 0;
  const addConstantRows = (end: number): void => {
    if (start < end) inputs.push(bindConstantRows(rows.slice(start, end), targets, environment, { scope }));
    start = end + 1;
  };
  for (const [index, row] of rows.entries()) {
    if (!row.some(isComputed)) continue;
    addConstantRows(index);
    inputs.push(bindComputedRow(row, targets, environment));
  }
  addConstantRows(rows.length);
  const { statement } = environment;
  const columns = targets.map(({ name, type }) =>
    statement.factory.create(name, withNullable(type.kind === 'datetime' ? { ...type, timestamp: false } : type, true)),
  );
  const branches = inputs.map((input) => branchOf(relationOf(input, environment), columns, assignTo, environment));
  return { plan: statement.finish({ kind: 'union', columns, branches }), values: columns };
}

export function bindValues(
  written: Rows,
  table: Table,
  named: readonly TableColumn[],
  context: BindContext,
  number?: Numberer,
): BoundWrite {
  const mismatch = written.findIndex((row) => row.length !== named.length);
  if (mismatch >= 0) throw countMismatch(mismatch);
  const { rows, flags } = withDefaultFlags(written, named);
  const environment = environmentOf(context);
  const scope: Scope = {
    ...NO_COLUMNS,
    column({ name }) {
      throw notSupported(`a value that reads the column '${columnNamed(table, name).name}' of the row being inserted`);
    },
    origin: ({ name }) => columnNamed(table, name),
  };
  const isConstant = !rows.some((row) => row.some(isComputed));
  const unnamed = isConstant ? table.columns.filter((column) => column.autoIncrement && !named.includes(column)) : [];
  const targets = [...named, ...flags.values(), ...unnamed];
  const { plan, values } = isConstant
    ? bindConstantRows(rows, targets, environment, { scope, number })
    : bindComputedRows(rows, targets, environment, scope);
  const given = new Map(targets.map((target, position) => [target, values[position]]));
  const takesDefault = new Map([...flags.keys()].map((target, index) => [target, values[named.length + index]]));
  return bindWrite(plan, table, given, context.session, takesDefault);
}
