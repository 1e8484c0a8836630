// The databases, tables and views that an account may know of.
import { QuernError, type SqlType, type Table, type TableColumn, type View } from '@quern/core';
import { bindQuery, type MayHold, type ResultColumn, storableType } from '@quern/planner';
import { allOf, queryOf, type TableReference } from '@quern/sql';
import type { StatementContext } from '../statements/context.ts';
import type { OpenTable, SystemTableDeclaration } from './declaration.ts';

/** It has one of `table`, `view` and `system`. */
export interface Relation {
  readonly database: string;
  readonly name: string;
  readonly table?: Table;
  readonly view?: View;
  readonly system?: SystemTableDeclaration;
}

export const visibleDatabases = ({ access, snapshot, systemDatabases }: StatementContext): string[] =>
  [...systemDatabases.keys(), ...access.rights.listed(snapshot.databases())].sort();

/** In order of name. */
export function relationsIn(
  database: string,
  { access, snapshot, systemDatabases }: StatementContext,
  isWanted: (name: string) => boolean = () => true,
): Relation[] {
  const isShown = ({ name }: Table | View): boolean => isWanted(name) && access.rights.seesTable(database, name);
  const own = Object.entries(systemDatabases.get(database) ?? {}).filter(([name]) => isWanted(name));
  return [
    ...own.map(([name, system]) => ({ database, name, system })),
    ...snapshot
      .tables(database)
      .filter(isShown)
      .map((table) => ({ database, name: table.name, table })),
    ...snapshot
      .views(database)
      .filter(isShown)
      .map((view) => ({ database, name: view.name, view })),
  ].sort((left, right) => (left.name < right.name ? -1 : 1));
}

export const visibleRelations = (context: StatementContext, mayHold: MayHold): Relation[] =>
  visibleDatabases(context)
    .filter((database) => mayHold('TABLE_SCHEMA', database))
    .flatMap((database) => relationsIn(database, context, (name) => mayHold('TABLE_NAME', name)));

export const visibleTables = (context: StatementContext, mayHold: MayHold): Table[] =>
  visibleRelations(context, mayHold).flatMap(({ table }) => table ?? []);

/** No column can be declared as a VARCHAR of any length. */
const shownType = (type: SqlType): SqlType => (type.kind === 'string' ? storableType(type) : type);

const withoutRows = (table: OpenTable | undefined): OpenTable | undefined =>
  table && { ...table, read: () => ({ rowCount: 0, valuesAt: () => [] }) };

/** A column that a view passes on unchanged keeps its comment and its constant default, which is 0 for a counter. */
function keptOf({ origin }: ResultColumn): Partial<TableColumn> {
  if (!origin) return {};
  const { comment, isUnsigned, digits, autoIncrement } = origin;
  const declared = origin.default?.kind === 'expression' ? undefined : origin.default;
  const zero = { kind: 'value', value: origin.type.kind === 'float' ? 0 : 0n } as const;
  return { comment, isUnsigned, digits, default: autoIncrement ? zero : declared };
}

/** A view or a file has the types that a query of it has now. */
export function queriedColumns(from: TableReference, context: StatementContext): TableColumn[] {
  // To list the rows of COLUMNS for a view that reads it would never end.
  const describing = context.withSystemTables((database, name) => withoutRows(context.systemTable(database, name)));
  const { columns } = bindQuery(queryOf(allOf(from)), describing);
  return columns.map((result, id) => ({
    ...keptOf(result),
    id,
    name: result.name,
    type: shownType(result.column.type),
  }));
}

/** As in MySQL, a view that can no longer be read has none. */
function viewColumns(view: View, context: StatementContext): TableColumn[] {
  try {
    // Within a view, no temporary table hides its name.
    const anyone = context.latest().unrestricted().withinView(view).unrestricted();
    return queriedColumns({ kind: 'table', table: view }, anyone);
  } catch (error) {
    if (error instanceof QuernError) return [];
    throw error;
  }
}

export function columnsOf({ table, view, system }: Relation, context: StatementContext): readonly TableColumn[] {
  if (view) return viewColumns(view, context);
  return (
    table?.columns ?? system?.(context).columns.map(({ name, type }, id) => ({ id, name, type: shownType(type) })) ?? []
  );
}
