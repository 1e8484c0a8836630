// Statements that define databases, tables and views.
import { QuernError } from '@quern/core';
import type { Outcome } from '@quern/mysql';
import type { Definition, Statement } from '@quern/sql';
import type { StatementContext } from '../context.ts';
import { alterTable, truncate } from './alter-table.ts';
import { createTable } from './create-table.ts';
import { alterDatabase, createDatabase, dropDatabase } from './databases.ts';
import { drop, undropTable } from './drop.ts';
import { renameTables } from './rename.ts';
import { createView } from './views.ts';

const KINDS: Readonly<Record<Definition['kind'], true>> = {
  createDatabase: true,
  alterDatabase: true,
  dropDatabase: true,
  createTable: true,
  alterTable: true,
  truncate: true,
  renameTables: true,
  dropTable: true,
  undropTable: true,
  createView: true,
  dropView: true,
};

export const isDefinition = (statement: Statement): statement is Definition => Object.hasOwn(KINDS, statement.kind);

/** As in MySQL, only the keyword TEMPORARY leaves a transaction open. */
export const commitsImplicitly = (statement: Definition): boolean => !('temporary' in statement && statement.temporary);

function run(statement: Definition, context: StatementContext): Promise<Outcome> {
  switch (statement.kind) {
    case 'createDatabase':
      return createDatabase(statement, context);
    case 'alterDatabase':
      return alterDatabase(statement, context);
    case 'dropDatabase':
      return dropDatabase(statement.name, statement.ifExists, context);
    case 'createTable':
      return createTable(statement, context);
    case 'alterTable':
      return alterTable(statement, context);
    case 'truncate':
      return truncate(statement.table, context);
    case 'renameTables':
      return renameTables(statement, context);
    case 'dropTable':
    case 'dropView':
      return drop(statement, context);
    case 'undropTable':
      return undropTable(statement, context);
    case 'createView':
      return createView(statement, context);
  }
}

/** Whether the name of the statement's table has come to mean another, or none, since the statement began. */
function isOvertaken(statement: Definition, context: StatementContext): boolean {
  if (!('table' in statement) || !commitsImplicitly(statement)) return false;
  const [database, name] = [context.databaseOr(statement.table.database), statement.table.name];
  return context.snapshot.table(database, name)?.id !== context.services.catalog.snapshot.table(database, name)?.id;
}

/** A statement whose table was replaced while it waited for its turn applies to the new one. */
export async function define(statement: Definition, context: StatementContext): Promise<Outcome> {
  try {
    return await run(statement, context);
  } catch (error) {
    if (!(error instanceof QuernError && error.kind === 'unknownTable' && isOvertaken(statement, context))) throw error;
    return define(statement, context.latest());
  }
}
