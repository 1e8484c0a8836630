// Statements that define databases, tables and views.
import type { Outcome } from '@quern/mysql';
import type { Definition, Statement } from '@quern/sql';
import type { StatementContext } from '../context.ts';
import { createTable } from '../create-table.ts';
import { createDatabase, drop, dropDatabase } from '../definitions.ts';
import { alterIndexes } from '../indexes.ts';
import { createView } from '../views.ts';

const KINDS: Readonly<Record<Definition['kind'], true>> = {
  createDatabase: true,
  dropDatabase: true,
  createTable: true,
  alterIndexes: true,
  dropTable: true,
  createView: true,
  dropView: true,
};

export const isDefinition = (statement: Statement): statement is Definition => Object.hasOwn(KINDS, statement.kind);

/** As in MySQL, only the keyword TEMPORARY leaves a transaction open. */
export const commitsImplicitly = (statement: Definition): boolean => !('temporary' in statement && statement.temporary);

export function define(statement: Definition, context: StatementContext): Promise<Outcome> {
  switch (statement.kind) {
    case 'createDatabase':
      return createDatabase(statement, context);
    case 'dropDatabase':
      return dropDatabase(statement.name, statement.ifExists, context);
    case 'createTable':
      return createTable(statement, context);
    case 'createView':
      return createView(statement, context);
    case 'alterIndexes':
      return alterIndexes(statement, context);
    case 'dropTable':
    case 'dropView':
      return drop(statement, context);
  }
}
