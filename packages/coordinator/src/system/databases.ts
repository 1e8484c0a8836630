// The databases of the server's own, which hold only system tables. Their names and their tables' ignore case.
import { QuernError, suggestion } from '@quern/core';
import type { StatementContext } from '../statements/context.ts';
import { columnStatistics, events, files, parameters, routines, triggers } from './absent.ts';
import {
  characterSets,
  collationApplicability,
  collations,
  engines,
  helpTopics,
  keywords,
  plugins,
} from './capabilities.ts';
import { columns } from './columns.ts';
import type { OpenTable, SystemTableDeclaration } from './declaration.ts';
import { checkConstraints, keyColumnUsage, referentialConstraints, statistics, tableConstraints } from './keys.ts';
import { nodes } from './nodes.ts';
import { columnPrivileges, schemaPrivileges, tablePrivileges, user, userPrivileges } from './privileges.ts';
import { processlist } from './processlist.ts';
import { queries } from './queries.ts';
import { segments } from './segments.ts';
import { status, variables } from './settings.ts';
import { partitions, schemata, tables, views } from './tables.ts';
import { users } from './users.ts';

type Tables = Readonly<Record<string, SystemTableDeclaration>>;

const INFORMATION_SCHEMA: Tables = {
  CHARACTER_SETS: characterSets,
  CHECK_CONSTRAINTS: checkConstraints,
  COLLATIONS: collations,
  COLLATION_CHARACTER_SET_APPLICABILITY: collationApplicability,
  COLUMNS: columns,
  COLUMN_PRIVILEGES: columnPrivileges,
  COLUMN_STATISTICS: columnStatistics,
  ENGINES: engines,
  EVENTS: events,
  FILES: files,
  KEYWORDS: keywords,
  KEY_COLUMN_USAGE: keyColumnUsage,
  PARAMETERS: parameters,
  PARTITIONS: partitions,
  PLUGINS: plugins,
  PROCESSLIST: processlist,
  REFERENTIAL_CONSTRAINTS: referentialConstraints,
  ROUTINES: routines,
  SCHEMATA: schemata,
  SCHEMA_PRIVILEGES: schemaPrivileges,
  STATISTICS: statistics,
  TABLES: tables,
  TABLE_CONSTRAINTS: tableConstraints,
  TABLE_PRIVILEGES: tablePrivileges,
  TRIGGERS: triggers,
  USER_PRIVILEGES: userPrivileges,
  VIEWS: views,
};

const PERFORMANCE_SCHEMA: Tables = {
  global_status: status.global,
  global_variables: variables.global,
  session_status: status.session,
  session_variables: variables.session,
};

export const SYSTEM_DATABASES: ReadonlyMap<string, Tables> = new Map<string, Tables>([
  ['information_schema', INFORMATION_SCHEMA],
  ['mysql', { help_topic: helpTopics, user }],
  ['performance_schema', PERFORMANCE_SCHEMA],
  ['system', { nodes, queries, segments, users }],
]);

export const isSystemDatabase = (database: string): boolean => SYSTEM_DATABASES.has(database.toLowerCase());

/** Gives nothing for an ordinary database. */
export function findSystemTable(database: string, name: string, context: StatementContext): OpenTable | undefined {
  const declarations = SYSTEM_DATABASES.get(database.toLowerCase());
  if (!declarations) return undefined;
  const names = Object.keys(declarations);
  const spelling = names.find((known) => known.toLowerCase() === name.toLowerCase());
  if (spelling) return declarations[spelling](context);
  throw new QuernError('unknownTable', `Table '${database}.${name}' doesn't exist${suggestion(name, names)}`);
}

export function refuseSystemDatabase(database: string): void {
  if (!isSystemDatabase(database)) return;
  const reason = 'it holds system tables, which can only be queried and described';
  throw new QuernError('databaseAccessDenied', `Access denied to database '${database}': ${reason}`);
}
