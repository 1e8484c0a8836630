import { type Literal, QuernError, type SqlType, type Table, type Value, type View } from '@quern/core';
import type { SessionContext } from '@quern/functions';
import type { TableName, VariableScope } from '@quern/sql';
import type { FileAccess } from './files/access.ts';

/** False where no row with that text in that column can be in the result. Only for a column that compares by bytes. */
export type MayHold = (column: string, text: string) => boolean;

/** A table whose rows the server computes for each statement that reads it. */
export interface SystemTable {
  readonly columns: readonly { readonly name: string; readonly type: SqlType }[];
  read(mayHold: MayHold): { readonly rowCount: number; valuesAt(position: number): Value[] };
}

/** What a statement can refer to. */
export interface BindContext {
  readonly session: SessionContext;
  /** Set by the binder within INSERT and LOAD DATA. */
  readonly isWriting?: boolean;
  /** Throws where there is no such table. */
  table(database: string, name: string): Table;
  view(database: string, name: string): View | undefined;
  systemTable?(database: string, name: string): SystemTable | undefined;
  /** What the view's query can refer to. */
  withinView(view: View): BindContext;
  variable(name: string, scope: VariableScope): Literal;
  /** The table as it was at that time, whatever the open transaction sees. */
  tableAsOf(database: string, name: string, utcMicros: bigint): Table;
  readonly files: FileAccess;
}

export const forWriting = (context: BindContext): BindContext => ({
  session: context.session,
  isWriting: true,
  table: (database, name) => context.table(database, name),
  view: (database, name) => context.view(database, name),
  systemTable: (database, name) => context.systemTable?.(database, name),
  withinView: (view) => forWriting(context.withinView(view)),
  variable: (name, scope) => context.variable(name, scope),
  tableAsOf: (database, name, utcMicros) => context.tableAsOf(database, name, utcMicros),
  get files() {
    return context.files;
  },
});

/** Without ONLY_FULL_GROUP_BY, a column that has many values in a group stands for any one of them. */
export function allowsUngrouped(context: BindContext): boolean {
  const { value } = context.variable('sql_mode', 'session');
  return value instanceof Uint8Array && !Buffer.from(value).includes('ONLY_FULL_GROUP_BY');
}

export function databaseOf(table: TableName, context: BindContext): string {
  const database = table.database ?? context.session.database;
  if (database === undefined) throw new QuernError('noDatabaseSelected', 'No database selected');
  return database;
}

/** The table that a statement writes to. */
export function findTable(table: TableName, context: BindContext): Table {
  const database = databaseOf(table, context);
  if (context.view(database, table.name))
    throw new QuernError('notInsertable', `The target table ${table.name} is a view, and is not insertable-into`);
  return context.table(database, table.name);
}
