import type { Change } from '@quern/catalog';
import type { Outcome } from '@quern/mysql';
import { checkName } from '@quern/planner';
import type { AlterDatabase, CreateDatabase } from '@quern/sql';
import { refuseSystemDatabase } from '../../system/databases.ts';
import { takeTurns } from '../../transactions/session-turns.ts';
import type { StatementContext } from '../context.ts';
import { commitOrNote } from './commit.ts';

export async function createDatabase(
  { name: database, ifNotExists, collation }: CreateDatabase,
  context: StatementContext,
): Promise<Outcome> {
  checkName(database, 'database');
  refuseSystemDatabase(database);
  const change: Change = {
    kind: 'createDatabase',
    database,
    collation: collation ?? context.state.variables.serverCollation,
  };
  return { affectedRows: Number(await commitOrNote([change], ifNotExists && 'databaseExists', context)) };
}

/** Its tables keep their collations. */
export async function alterDatabase({ name, collation }: AlterDatabase, context: StatementContext): Promise<Outcome> {
  const database = context.databaseOr(name);
  refuseSystemDatabase(database);
  await context.services.catalog.submit([{ kind: 'alterDatabase', database, collation }]);
  return { affectedRows: 1 };
}

export async function dropDatabase(database: string, ifExists: boolean, context: StatementContext): Promise<Outcome> {
  refuseSystemDatabase(database);
  const { state, snapshot } = context;
  const tables = snapshot.tables(database);
  await takeTurns(tables, context, () =>
    commitOrNote([{ kind: 'dropDatabase', database }], ifExists && 'cannotDropDatabase', context),
  );
  if (state.database === database) state.database = undefined;
  return { affectedRows: tables.length + snapshot.views(database).length };
}
