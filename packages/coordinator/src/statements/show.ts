import {
  BIGINT,
  collationOf,
  DEFAULT_COLLATION,
  distinctCountOf,
  type Index,
  integerType,
  liveRowCountOf,
  QuernError,
  type SqlType,
  type Table,
  type TableColumn,
  type View,
  withNullable,
} from '@quern/core';
import type { Outcome } from '@quern/mysql';
import { bindConstant, bindQuery, storableType } from '@quern/planner';
import { allOf, type ExpressionNode, queryOf, type Show, type TableReference } from '@quern/sql';
import { columnPrivileges } from '../accounts/listings.ts';
import { listProcesses, listStatus } from '../activity/listings.ts';
import { knownDatabase } from '../session-state.ts';
import { isSystemDatabase, systemTableNames } from '../system/databases.ts';
import { CHARACTER_SET } from '../variables/parsers.ts';
import type { StatementContext } from './context.ts';
import { createViewText } from './definitions/views.ts';
import { type Listing, sendListing } from './listing.ts';
import { createTableText, defaultText, extraText, isText, keyColumnsOf, typeText } from './table-text.ts';

const BRIEF_HEADINGS = ['Field', 'Type', 'Null', 'Key', 'Default', 'Extra'] as const;
const FULL_HEADINGS = [
  'Field',
  'Type',
  'Collation',
  'Null',
  'Key',
  'Default',
  'Extra',
  'Privileges',
  'Comment',
] as const;

/** The heading of a list of names shows the pattern that chose them. */
const headingOf = (title: string, like: string | undefined): string =>
  like === undefined ? title : `${title} (${like})`;

function listTables(statement: Show & { kind: 'showTables' }, context: StatementContext): Listing {
  const database = context.databaseOr(statement.database);
  if (!isSystemDatabase(database)) knownDatabase(context.snapshot, database);
  const heading = headingOf(`Tables_in_${database}`, statement.like);
  const rows = [
    ...systemTableNames(database).map((name) => [name, 'SYSTEM VIEW']),
    ...context.snapshot.tables(database).map(({ name }) => [name, 'BASE TABLE']),
    ...context.snapshot.views(database).map(({ name }) => [name, 'VIEW']),
  ]
    .filter(([name]) => isSystemDatabase(database) || context.access.rights.seesTable(database, name))
    .sort(([a], [b]) => (a < b ? -1 : 1));
  return statement.full
    ? { columns: [heading, 'Table_type'], rows }
    : { columns: [heading], rows: rows.map(([name]) => [name]) };
}

function keyMarkOf({ id }: TableColumn, indexes: readonly Index[]): string {
  if (indexes.some(({ kind, columns }) => kind === 'primary' && columns.includes(id))) return 'PRI';
  const led = indexes.filter(({ columns }) => columns[0] === id);
  if (led.some(({ kind, columns }) => kind === 'unique' && columns.length === 1)) return 'UNI';
  return led.length > 0 ? 'MUL' : '';
}

function listColumns(
  { columns, indexes = [] }: Pick<Table, 'columns' | 'indexes'>,
  statement: Show & { kind: 'showColumns' | 'describeFile' },
  context: StatementContext,
): Listing {
  const { timeZone } = context.session;
  const isFull = statement.kind === 'showColumns' && statement.full;
  const headings = isFull ? FULL_HEADINGS : BRIEF_HEADINGS;
  const privileges = isFull ? columnPrivileges(statement.table, context) : '';
  const rows = columns.map((column) => {
    const { type } = column;
    const cells = {
      Field: column.name,
      Type: typeText(column),
      Collation: isText(column) ? collationOf(type) : null,
      Null: type.nullable ? 'YES' : 'NO',
      Key: keyMarkOf(column, indexes),
      Default: defaultText(column, columns, timeZone),
      Extra: extraText(column),
      Privileges: privileges,
      Comment: column.comment ?? '',
    };
    return headings.map((heading) => cells[heading]);
  });
  return { columns: headings, rows };
}

/** A view or a file has the types that a query of it has now. */
function readColumns(from: TableReference, context: StatementContext): Pick<Table, 'columns'> {
  const { columns } = bindQuery(queryOf(allOf(from)), context);
  // No column can be declared as a VARCHAR of any length.
  const shown = (type: SqlType): SqlType => (type.kind === 'string' ? storableType(type) : type);
  return { columns: columns.map(({ name, column: { type } }, id) => ({ id, name, type: shown(type) })) };
}

const numeric = (name: string) => ({ name, type: withNullable(BIGINT, true) });

const INDEX_HEADINGS = [
  'Table',
  numeric('Non_unique'),
  'Key_name',
  numeric('Seq_in_index'),
  'Column_name',
  'Collation',
  numeric('Cardinality'),
  numeric('Sub_part'),
  'Packed',
  'Null',
  'Index_type',
  'Comment',
  'Index_comment',
  'Visible',
  'Expression',
];

function listIndexes(table: Table): Listing {
  const rowCount = liveRowCountOf(table.segments);
  const rows = (table.indexes ?? []).flatMap(({ name, kind, columns, prefixLengths, comment = '' }) => {
    let combinations = 1;
    return keyColumnsOf(table, columns).map((column, position) => {
      combinations *= Math.max(distinctCountOf(table.segments.map(({ statistics }) => statistics[column.id])), 1);
      const cardinality = BigInt(Math.min(combinations, rowCount));
      const prefixLength = prefixLengths?.[position] ? BigInt(prefixLengths[position]) : null;
      const place = [table.name, BigInt(kind === 'plain'), name, BigInt(position + 1), column.name];
      return [
        ...place,
        'A',
        cardinality,
        prefixLength,
        null,
        column.type.nullable ? 'YES' : '',
        'BTREE',
        '',
        comment,
        'YES',
        null,
      ];
    });
  });
  return { columns: INDEX_HEADINGS, rows };
}

const listView = (view: View): Listing => ({
  columns: ['View', 'Create View', 'character_set_client', 'collation_connection'],
  rows: [[view.name, createViewText(view), CHARACTER_SET, DEFAULT_COLLATION]],
});

function listingOf(statement: Show, context: StatementContext): Listing {
  const { snapshot, state, session } = context;
  switch (statement.kind) {
    case 'showDatabases':
      return {
        columns: [headingOf('Database', statement.like)],
        rows: context.access.rights.listed(snapshot.databases()).map((name) => [name]),
      };
    case 'showTables':
      return listTables(statement, context);
    case 'showColumns': {
      const system = context.systemTable(context.databaseOr(statement.table.database), statement.table.name);
      if (system) {
        const columns = system.columns.map(({ name, type }, id) => ({ id, name, type: storableType(type) }));
        return listColumns({ columns }, statement, context);
      }
      const view = context.viewNamed(statement.table);
      const shown = view
        ? readColumns({ kind: 'table', table: statement.table }, context)
        : context.tableNamed(statement.table);
      return listColumns(shown, statement, context);
    }
    case 'describeFile':
      return listColumns(readColumns(statement.file, context), statement, context);
    case 'showIndexes':
      return context.viewNamed(statement.table)
        ? { columns: INDEX_HEADINGS, rows: [] }
        : listIndexes(context.tableNamed(statement.table));
    case 'showCreateTable':
    case 'showCreateView': {
      const view = context.viewNamed(statement.table);
      if (view) return listView(view);
      const table = context.tableNamed(statement.table);
      if (statement.kind === 'showCreateView')
        throw new QuernError('wrongObject', `'${table.database}.${table.name}' is not VIEW`);
      const text = createTableText(
        table,
        state.temporaryTables.some(({ id }) => id === table.id),
        session.timeZone,
      );
      return { columns: ['Table', 'Create Table'], rows: [[table.name, text]] };
    }
    case 'showVariables':
      return { columns: ['Variable_name', 'Value'], rows: context.variables.list(statement.scope) };
    case 'showStatus':
      return listStatus(statement.scope, context);
    case 'showProcesslist':
      return listProcesses(statement.full, context);
    case 'showWarnings':
      return {
        columns: ['Level', { name: 'Code', type: integerType(32, true) }, 'Message'],
        rows: state.warnings.map(({ level, error }) => [level, BigInt(error.code), error.message]),
      };
  }
}

function isLike(name: string, pattern: string, context: StatementContext): boolean {
  const args = [name, pattern, '\\'].map(
    (text): ExpressionNode => ({ kind: 'string', bytes: Buffer.from(text), binary: false }),
  );
  return bindConstant({ kind: 'operator', name: 'like', args }, context).value === 1n;
}

export async function show(statement: Show, context: StatementContext): Promise<Outcome> {
  const { columns, rows } = await context.bind(() => listingOf(statement, context));
  const like = 'like' in statement ? statement.like : undefined;
  const ignoresCase = ['showColumns', 'showStatus', 'showVariables'].includes(statement.kind);
  const fold = (text: string): string => (ignoresCase ? text.toLowerCase() : text);
  const chosen = like === undefined ? rows : rows.filter(([name]) => isLike(fold(String(name)), fold(like), context));
  return sendListing({ columns, rows: chosen }, context.reply);
}
