// The databases of the server's own, which hold only system tables. Their names and their tables' ignore case.
import { QuernError, suggestion } from '@quern/core';
import type { SystemTable } from '@quern/planner';
import type { StatementContext } from '../statements/context.ts';
import type { SystemTableDeclaration } from './declaration.ts';
import { nodes } from './nodes.ts';
import { processlist } from './processlist.ts';
import { queries } from './queries.ts';
import { segments } from './segments.ts';
import { users } from './users.ts';

const DATABASES: ReadonlyMap<string, ReadonlyMap<string, SystemTableDeclaration>> = new Map([
  ['information_schema', new Map(Object.entries({ processlist }))],
  ['system', new Map(Object.entries({ nodes, queries, segments, users }))],
]);

export const isSystemDatabase = (database: string): boolean => DATABASES.has(database.toLowerCase());

export const systemTableNames = (database: string): string[] => [
  ...(DATABASES.get(database.toLowerCase())?.keys() ?? []),
];

/** Gives nothing for an ordinary database. */
export function findSystemTable(database: string, name: string, context: StatementContext): SystemTable | undefined {
  const tables = DATABASES.get(database.toLowerCase());
  if (!tables) return undefined;
  const declaration = tables.get(name.toLowerCase());
  if (declaration) return declaration(context);
  const hint = suggestion(name, [...tables.keys()]);
  throw new QuernError('unknownTable', `Table '${database}.${name}' doesn't exist${hint}`);
}

export function refuseSystemDatabase(database: string): void {
  if (!isSystemDatabase(database)) return;
  const reason = 'it holds system tables, which can only be queried and described';
  throw new QuernError('databaseAccessDenied', `Access denied to database '${database}': ${reason}`);
}
