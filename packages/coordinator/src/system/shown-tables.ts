// What each SHOW statement lists: mostly a system table's columns under other headings.
import type { TableColumn } from '@quern/core';
import type { Show, TableName } from '@quern/sql';
import { usableDatabase } from '../accounts/authorize.ts';
import { processesOf } from '../activity/processes.ts';
import type { StatementContext } from '../statements/context.ts';
import { warningCountOf } from '../warnings.ts';
import { emptyTable } from './absent.ts';
import { helpTopics } from './capabilities.ts';
import { columns, listColumns } from './columns.ts';
import { count, label, longText, type OpenTable, ordinal, tableOf, text } from './declaration.ts';
import { shownDatabase, shownDefinition } from './definitions.ts';
import { ENCODING_HEADINGS, under, whole } from './headings.ts';
import { listIndexParts, statistics } from './keys.ts';
import { processlist } from './processlist.ts';
import { columnsOf, queriedColumns, type Relation, relationsIn } from './relations.ts';
import { status, variables } from './settings.ts';
import { shownOfServer } from './shown-of-server.ts';
import { schemata, tables } from './tables.ts';

type Of<Kind extends Show['kind']> = Show & { kind: Kind };

/** A dump of all databases passes over the other system ones by name, and would try to copy these. */
const UNLISTED_DATABASES = ['mysql', 'system'];
const BRIEF_TEXT = /^.{0,100}/su;

/** The heading of a list of names shows the pattern that chose them. */
const headingOf = (title: string, like: string | undefined): string =>
  like === undefined ? title : `${title} (${like})`;

const databaseOf = (named: string | undefined, context: StatementContext): string =>
  usableDatabase(context.access.rights, context.snapshot, context.databaseOr(named));

const TABLE_STATUS = under(tables, {
  Name: 'TABLE_NAME',
  Engine: 'ENGINE',
  Version: 'VERSION',
  Row_format: 'ROW_FORMAT',
  Rows: 'TABLE_ROWS',
  Avg_row_length: 'AVG_ROW_LENGTH',
  Data_length: 'DATA_LENGTH',
  Max_data_length: 'MAX_DATA_LENGTH',
  Index_length: 'INDEX_LENGTH',
  Data_free: 'DATA_FREE',
  Auto_increment: 'AUTO_INCREMENT',
  Create_time: 'CREATE_TIME',
  Update_time: 'UPDATE_TIME',
  Check_time: 'CHECK_TIME',
  Collation: 'TABLE_COLLATION',
  Checksum: 'CHECKSUM',
  Create_options: 'CREATE_OPTIONS',
  Comment: 'TABLE_COMMENT',
});

const ABSENT_HEADINGS = {
  triggers: ['Trigger', 'Event', 'Table', 'Statement', 'Timing', 'Created', 'sql_mode', 'Definer'],
  events: [
    'Db',
    'Name',
    'Definer',
    'Time zone',
    'Type',
    'Execute at',
    'Interval value',
    'Interval field',
    'Starts',
    'Ends',
    'Status',
    'Originator',
  ],
};

function shownOfDatabase({ subject, database: named }: Of<'showOfDatabase'>, context: StatementContext): OpenTable {
  const database = databaseOf(named, context);
  if (subject === 'tableStatus') return tableOf(() => relationsIn(database, context), TABLE_STATUS);
  return emptyTable(...ABSENT_HEADINGS[subject].map((heading) => ({ [heading]: label() })), ENCODING_HEADINGS)(context);
}

function shownTables({ database: named, like, full }: Of<'showTables'>, context: StatementContext): OpenTable {
  const database = databaseOf(named, context);
  // These names ignore case wherever else they are written.
  const name = context.systemDatabases.has(database)
    ? label<Relation>((relation) => relation.name)
    : tables.columns.TABLE_NAME;
  return tableOf(() => relationsIn(database, context), {
    [headingOf(`Tables_in_${database}`, like)]: name,
    ...(full && { Table_type: tables.columns.TABLE_TYPE }),
  });
}

/** Unlike those of information_schema, it may be a temporary table. */
function relationNamed(named: TableName, context: StatementContext): Relation {
  const own = { database: context.databaseOr(named.database), name: named.name };
  const system = context.systemTable(own.database, own.name);
  if (system) return { ...own, system: () => system };
  const view = context.viewNamed(named);
  return view ? { ...own, view } : { ...own, table: context.tableNamed(named) };
}

function shownColumns(
  relation: Relation,
  list: readonly TableColumn[],
  isFull: boolean,
  context: StatementContext,
): OpenTable {
  return tableOf(
    () => listColumns(relation, context, list),
    under(columns, {
      Field: 'COLUMN_NAME',
      Type: 'COLUMN_TYPE',
      ...(isFull && { Collation: 'COLLATION_NAME' }),
      Null: 'IS_NULLABLE',
      Key: 'COLUMN_KEY',
      Default: 'COLUMN_DEFAULT',
      Extra: 'EXTRA',
      ...(isFull && { Privileges: 'PRIVILEGES', Comment: 'COLUMN_COMMENT' }),
    }),
  );
}

const INDEXES = under(statistics, {
  Table: 'TABLE_NAME',
  Non_unique: 'NON_UNIQUE',
  Key_name: 'INDEX_NAME',
  Seq_in_index: 'SEQ_IN_INDEX',
  Column_name: 'COLUMN_NAME',
  Collation: 'COLLATION',
  Cardinality: 'CARDINALITY',
  Sub_part: 'SUB_PART',
  Packed: 'PACKED',
  Null: 'NULLABLE',
  Index_type: 'INDEX_TYPE',
  Comment: 'COMMENT',
  Index_comment: 'INDEX_COMMENT',
  Visible: 'IS_VISIBLE',
  Expression: 'EXPRESSION',
});

function shownWarnings({ onlyErrors, counts, limit }: Of<'showWarnings'>, { state }: StatementContext): OpenTable {
  const listed = state.warnings.filter(({ level }) => !onlyErrors || level === 'Error');
  if (counts)
    return tableOf(() => [listed], { [`@@session.${onlyErrors ? 'error' : 'warning'}_count`]: count(warningCountOf) });
  return tableOf(() => (limit ? listed.slice(limit.offset, limit.offset + limit.count) : listed), {
    Level: label(({ level }) => level),
    Code: ordinal(({ error }) => error.code),
    Message: longText(({ error }) => error.message),
  });
}

/** Only within `context.bind`. The rows are computed when they are asked for, before any LIKE or WHERE. */
export function shownTable(statement: Show, context: StatementContext): OpenTable {
  switch (statement.kind) {
    case 'showDatabases':
      return tableOf(
        () => schemata.list(context, () => true).filter(({ name }) => !UNLISTED_DATABASES.includes(name)),
        { [headingOf('Database', statement.like)]: schemata.columns.SCHEMA_NAME },
      );
    case 'showTables':
      return shownTables(statement, context);
    case 'showOfServer':
      return shownOfServer(statement, context);
    case 'showOfDatabase':
      return shownOfDatabase(statement, context);
    case 'showColumns': {
      const relation = relationNamed(statement.table, context);
      const list = relation.view
        ? queriedColumns({ kind: 'table', table: statement.table }, context)
        : columnsOf(relation, context);
      return shownColumns(relation, list, statement.full, context);
    }
    case 'describeFile':
      return shownColumns({ database: '', name: '' }, queriedColumns(statement.file, context), false, context);
    case 'showIndexes': {
      const { table } = relationNamed(statement.table, context);
      return tableOf(() => (table ? listIndexParts(table) : []), INDEXES);
    }
    case 'showCreateTable':
    case 'showCreateView':
      return shownDefinition(relationNamed(statement.table, context), statement.kind === 'showCreateView', context);
    case 'showCreateDatabase':
      return shownDatabase(databaseOf(statement.database, context), statement.ifNotExists, context);
    case 'showVariables':
    case 'showStatus': {
      const table = (statement.kind === 'showStatus' ? status : variables)[statement.scope];
      return whole(table, context, { Variable_name: 'VARIABLE_NAME', Value: 'VARIABLE_VALUE' });
    }
    case 'showProcesslist':
      return tableOf(() => processesOf(context), {
        ...under(processlist, {
          Id: 'ID',
          User: 'USER',
          Host: 'HOST',
          db: 'DB',
          Command: 'COMMAND',
          Time: 'TIME',
          State: 'STATE',
        }),
        Info: text((process) => (statement.full ? process.text : process.text?.match(BRIEF_TEXT)?.[0])),
      });
    case 'showWarnings':
      return shownWarnings(statement, context);
    case 'help':
      return whole(helpTopics, context, { name: 'name', description: 'description', example: 'example' });
  }
}
