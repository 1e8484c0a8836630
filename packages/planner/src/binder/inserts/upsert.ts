// What the names in ON DUPLICATE KEY UPDATE mean.
import { type Expression, QuernError, type Table, type TableColumn } from '@quern/core';
import { type ColumnNode, INSERTED_ROW, type OnDuplicate, partsOf, type Select, type ValueNode } from '@quern/sql';
import type { BindContext } from '../context.ts';
import { storableType } from '../definitions/table-schema.ts';
import { nameKey, positionsOf, unknownColumn, writtenName } from '../names.ts';
import { rememberedValueOf, toStored } from '../stored-values.ts';

/** The assignments read a pair: the table's row, then the row that was to be inserted, then the carried columns. */
export interface Upsert {
  readonly table: Table;
  readonly assignments: readonly { readonly column: TableColumn; readonly value: ValueNode }[];
  /** Columns of the statement's SELECT that are not inserted but read, with ids after the table's. */
  readonly carried: readonly { readonly column: TableColumn; readonly value: Expression }[];
  /** The column that is assigned `LAST_INSERT_ID(x)`. Its assignment has `x` alone. */
  readonly remembered?: TableColumn;
  positionInPair(node: ColumnNode): number | undefined;
}

function positionIn({ database, name, columns }: Table, node: ColumnNode): number | undefined {
  const isNamed = (node.table ?? name) === name && (node.database ?? database) === database;
  return isNamed ? positionsOf(columns).get(nameKey(node.name)) : undefined;
}

const carriedName = (node: ColumnNode): string => writtenName({ ...node, name: nameKey(node.name) });

/** Adds to the select list those columns of its tables that the assignments read, unless that would change its rows. */
export function withCarriedItems(
  select: Select,
  onDuplicate: OnDuplicate | undefined,
  table: Table,
): { select: Select; names: string[] } {
  const { body } = select;
  if (!onDuplicate || body.kind !== 'block' || body.distinct || body.groupBy) return { select, names: [] };
  const nodes = onDuplicate.assignments
    .flatMap(({ value }) => (value.kind === 'default' ? [] : partsOf(value)))
    .filter((part) => part.kind === 'column')
    .filter((node) => node.table !== INSERTED_ROW && positionIn(table, node) === undefined);
  const named = new Map(nodes.map((node) => [carriedName(node), node]));
  const items = [...named.values()].map((expression) => ({ kind: 'expression', expression, name: '' }) as const);
  return { select: { ...select, body: { ...body, items: [...body.items, ...items] } }, names: [...named.keys()] };
}

/** The position in the table of each column of the alias, by `nameKey`. */
function aliasPositions(
  { name, columns }: NonNullable<OnDuplicate['alias']>,
  table: Table,
  targets: readonly TableColumn[],
): ReadonlyMap<string, number> {
  if (name === table.name) throw new QuernError('duplicateAlias', `Not unique table/alias: '${name}'`);
  if (!columns) return positionsOf(table.columns);
  if (columns.length !== targets.length)
    throw new QuernError('columnListMismatch', `The alias '${name}' needs a name for each column that is inserted`);
  const positions = positionsOf(columns.map((column) => ({ name: column })));
  return new Map(Array.from(positions, ([key, position]) => [key, table.columns.indexOf(targets[position])]));
}

export function upsertOf(
  { assignments: written, alias }: OnDuplicate,
  table: Table,
  targets: readonly TableColumn[],
  selected: ReadonlyMap<string, Expression>,
  { session }: BindContext,
): Upsert {
  const width = table.columns.length;
  const aliased = alias && aliasPositions(alias, table, targets);
  const carriedNames = [...selected.keys()];
  const firstId = Math.max(...table.columns.map(({ id }) => id)) + 1;
  const carried = [...selected].map(([name, value], index) => {
    const column = { id: firstId + index, name, type: storableType(value.type) };
    return { column, value: toStored(value, column.type, session) };
  });
  let remembered: TableColumn | undefined;
  const assignments = written.map(({ column: node, value }) => {
    const position = positionIn(table, node);
    if (position === undefined) throw unknownColumn(writtenName(node), 'field list');
    const column = table.columns[position];
    const operand = rememberedValueOf(value, column);
    if (operand) remembered = column;
    return { column, value: operand ?? value };
  });
  const insertedPosition = (node: ColumnNode): number | undefined => {
    if (node.table === INSERTED_ROW) return positionsOf(table.columns).get(nameKey(node.name));
    if (alias && (node.table ?? alias.name) === alias.name) return aliased?.get(nameKey(node.name));
    const index = carriedNames.indexOf(carriedName(node));
    return index < 0 ? undefined : width + index;
  };
  const positionInPair = (node: ColumnNode): number | undefined => {
    const [present, inserted] = [positionIn(table, node), insertedPosition(node)];
    return present ?? (inserted === undefined ? undefined : width + inserted);
  };
  return { table, assignments, carried, remembered, positionInPair };
}
