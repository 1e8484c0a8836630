// LOAD DATA: which of a file's fields goes to which of the table's columns.
import {
  type ExpectedField,
  type FileField,
  looseNameKey,
  QuernError,
  type Table,
  type TableColumn,
} from '@quern/core';
import { type ColumnNode, type Load, partsOf, type VariableNode } from '@quern/sql';
import { nameKey, positionsOf } from '../names.ts';
import { columnNamed } from '../stored-values.ts';
import type { FileGroup } from './groups.ts';

type Target = ColumnNode | VariableNode;

/** The index of the field that each of the table's columns, and each variable, is read from. */
export interface Layout {
  readonly columns: ReadonlyMap<TableColumn, number>;
  readonly variables: ReadonlyMap<string, number>;
}

const MAX_LISTED_NAMES = 10;

export const notInFile = (name: string, { first }: FileGroup): QuernError =>
  new QuernError('unknownColumn', `Unknown column '${name}' in '${first.file.label}'`);

function listed(items: readonly { readonly name: string }[]): string {
  const names = items.slice(0, MAX_LISTED_NAMES).map(({ name }) => `'${name}'`);
  return names.join(', ') + (items.length > names.length ? ', ...' : '');
}

/** What the fields of a file without names are, in order. Folders fill the columns that have their names. */
export function targetsOf(load: Load, table: Table, folders: readonly FileField[]): readonly Target[] {
  const filled = positionsOf(folders);
  const columns = table.columns.filter(({ name }) => !filled.has(nameKey(name)));
  return load.targets ?? columns.map(({ name }) => ({ kind: 'column', name }));
}

export const expectedFields = (targets: readonly Target[], table: Table): ExpectedField[] =>
  targets.map(({ kind, name }) =>
    kind === 'column' ? { name, type: columnNamed(table, name).type } : { name: `@${name}` },
  );

function byPosition(targets: readonly Target[], table: Table, { fields, ownCount }: FileGroup): Layout {
  const columns = new Map<TableColumn, number>();
  const variables = new Map<string, number>();
  for (let index = ownCount; index < fields.length; index++) {
    const key = nameKey(fields[index].name);
    const position = positionsOf(table.columns).get(key);
    if (position !== undefined) columns.set(table.columns[position], index);
    variables.set(key, index);
  }
  for (const [index, { kind, name }] of targets.entries()) {
    if (kind === 'column') columns.set(columnNamed(table, name), index);
    else variables.set(name, index);
  }
  return { columns, variables };
}

/** A name that no field has means the only one that differs from it just in spaces and the like, as `Order ID` does. */
function fieldFinder({ fields }: FileGroup, table: Table): (name: string) => number | undefined {
  const unclaimed = [...fields.keys()].filter((index) => !positionsOf(table.columns).has(nameKey(fields[index].name)));
  const byLooseName = Map.groupBy(unclaimed, (index) => looseNameKey(fields[index].name));
  const namesakes = Map.groupBy(table.columns, ({ name }) => looseNameKey(name));
  return (name) => {
    const key = looseNameKey(name);
    const [near, rivals] = [byLooseName.get(key) ?? [], namesakes.get(key) ?? []];
    return positionsOf(fields).get(nameKey(name)) ?? (near.length === 1 && rivals.length <= 1 ? near[0] : undefined);
  };
}

/** Every field is also a variable. */
function byListedName(targets: readonly Target[], table: Table, group: FileGroup): Layout {
  const fieldNamed = fieldFinder(group, table);
  const variables = new Map(positionsOf(group.fields));
  const columns = new Map<TableColumn, number>();
  for (const { kind, name } of targets) {
    const index = fieldNamed(name);
    if (index === undefined) throw notInFile(name, group);
    if (kind === 'column') columns.set(columnNamed(table, name), index);
    else variables.set(name, index);
  }
  return { columns, variables };
}

/** A field that goes nowhere, beside a column that gets nothing, is most likely that column under another name. */
function checkNothingIsMisnamed(load: Load, table: Table, group: FileGroup, { columns }: Layout): void {
  const assigned = new Set(load.assignments.map(({ column }) => columnNamed(table, column)));
  const isGenerated = (column: TableColumn): boolean =>
    column.autoIncrement === true || (column.default !== undefined && column.default.kind !== 'value');
  const unfilled = table.columns.filter((column) => !columns.has(column) && !assigned.has(column));
  const missing = columns.size + assigned.size === 0 ? unfilled : unfilled.filter((column) => !isGenerated(column));
  const parts = load.assignments.flatMap(({ value }) => (value.kind === 'default' ? [] : partsOf(value)));
  const read = new Set(parts.flatMap((part) => (part.kind === 'variable' ? [part.name] : [])));
  const loaded = new Set(columns.values());
  const own = group.fields.slice(0, group.ownCount);
  const unused = own.filter(({ name }, index) => !loaded.has(index) && !read.has(nameKey(name)));
  if (missing.length === 0 || unused.length === 0) return;
  const problem = `'${group.first.file.label}' lacks ${listed(missing)} of table '${table.name}', and has ${listed(unused)} instead`;
  const fix = 'List the columns to load after the table, or fill one with SET column = @field';
  throw new QuernError('unknownColumn', `${problem}. ${fix}`);
}

function byName(load: Load, table: Table, group: FileGroup): Layout {
  const fieldNamed = fieldFinder(group, table);
  const present = table.columns.filter(({ name }) => fieldNamed(name) !== undefined);
  const targets = present.map(({ name }): Target => ({ kind: 'column', name }));
  const layout = byListedName(targets, table, group);
  checkNothingIsMisnamed(load, table, group, layout);
  return layout;
}

/** A list with one item for each field of a text file renames them, unless the header has one of its names elsewhere. */
function renamesHeader(targets: readonly Target[], table: Table, group: FileGroup): boolean {
  const { first, files, ownCount } = group;
  if (first.file.format.kind !== 'text' || targets.length !== ownCount) return false;
  const fieldNamed = fieldFinder(group, table);
  const indexes = targets.map(({ name }) => fieldNamed(name));
  const isInOrder = files.every(({ origins }) => origins.slice(0, ownCount).every((origin, index) => origin === index));
  return isInOrder && indexes.includes(undefined) && indexes.every((index, at) => (index ?? at) === at);
}

export function layoutOf(load: Load, targets: readonly Target[], table: Table, group: FileGroup): Layout {
  if (!group.first.file.hasNames) return byPosition(targets, table, group);
  if (!load.targets) return byName(load, table, group);
  return (renamesHeader(targets, table, group) ? byPosition : byListedName)(targets, table, group);
}
