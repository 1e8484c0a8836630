// Databases, and DROP. The commit decides whether a name is taken, so two sessions can race safely.
import type { Change } from '@quern/catalog';
import { type ErrorKind, QuernError, type Table } from '@quern/core';
import type { Outcome } from '@quern/mysql';
import { checkName } from '@quern/planner';
import type { CreateDatabase, Drop } from '@quern/sql';
import { dropTemporaryTables } from '../session-state.ts';
import type { StatementContext } from './context.ts';

/** Commits a change, and tells whether it applied. An error of the tolerated kind becomes a note. */
export async function commitOrNote(
  change: Change,
  tolerated: ErrorKind | false,
  { services, state }: StatementContext,
): Promise<boolean> {
  try {
    await services.catalog.commit([change]);
    return true;
  } catch (error) {
    if (!(error instanceof QuernError && error.kind === tolerated)) throw error;
    state.warnings.push({ level: 'Note', error });
    return false;
  }
}

export async function createDatabase(
  { name: database, ifNotExists, collation }: CreateDatabase,
  context: StatementContext,
): Promise<Outcome> {
  checkName(database, 'database');
  const change: Change = { kind: 'createDatabase', database, collation };
  return { affectedRows: Number(await commitOrNote(change, ifNotExists && 'databaseExists', context)) };
}

export async function dropDatabase(database: string, ifExists: boolean, context: StatementContext): Promise<Outcome> {
  const { state, snapshot } = context;
  await commitOrNote({ kind: 'dropDatabase', database }, ifExists && 'cannotDropDatabase', context);
  if (state.database === database) state.database = undefined;
  return { affectedRows: snapshot.tables(database).length + snapshot.views(database).length };
}

/** Drops all of the tables or views, or none. */
export async function drop(statement: Drop, context: StatementContext): Promise<Outcome> {
  const { kind, names, ifExists } = statement;
  const { catalog } = context.services;
  const onlyTemporary = kind === 'dropTable' && statement.temporary;
  const changes = new Map<string, Change>();
  const temporaryTables: Table[] = [];
  const missing: QuernError[] = [];
  for (const { database: named, name } of names) {
    const database = context.databaseOr(named);
    const temporary = kind === 'dropTable' && context.temporaryTable(database, name);
    const found = kind === 'dropTable' ? catalog.snapshot.table(database, name) : catalog.snapshot.view(database, name);
    if (temporary) temporaryTables.push(temporary);
    else if (onlyTemporary || (ifExists && !found))
      missing.push(new QuernError('cannotDropTable', `Unknown table '${database}.${name}'`));
    else changes.set(JSON.stringify([database, name]), { kind, database, name });
  }
  if (!ifExists && missing.length > 0) throw missing[0];
  try {
    if (changes.size > 0) await catalog.commit([...changes.values()]);
  } catch (error) {
    // Another session has just dropped one of them, which the next look at the catalog shows.
    if (ifExists && error instanceof QuernError && error.kind === 'cannotDropTable') return drop(statement, context);
    throw error;
  }
  await dropTemporaryTables(temporaryTables, context.state, catalog);
  context.state.warnings = missing.map((error) => ({ level: 'Note', error }));
  return {};
}
