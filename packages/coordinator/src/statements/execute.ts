import { notSupported } from '@quern/core';
import type { Outcome } from '@quern/mysql';
import type { Statement } from '@quern/sql';
import { knownDatabase } from '../session-state.ts';
import { selectInto, setVariables } from './assignments.ts';
import type { StatementContext } from './context.ts';
import { createTable } from './create-table.ts';
import { createDatabase, drop, dropDatabase } from './definitions.ts';
import { alterIndexes } from './indexes.ts';
import { deallocate, prepare, preparedFrom, preparedNamed, withParameters } from './prepared.ts';
import { explainStatement, select } from './query.ts';
import { show } from './show.ts';
import { createView } from './views.ts';
import { insert, load } from './write.ts';

export function execute(statement: Statement, context: StatementContext): Promise<Outcome> | Outcome {
  switch (statement.kind) {
    case 'select':
      return statement.into ? selectInto(statement, statement.into, context) : select(statement, context);
    case 'explain':
      return explainStatement(statement.statement, statement.analyze, context);
    case 'insert':
      return insert(statement, context);
    case 'load':
      return load(statement, context);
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
    case 'use':
      context.state.database = knownDatabase(context.snapshot, statement.database);
      return {};
    case 'set':
      return setVariables(statement.assignments, context);
    case 'prepare':
      return prepare(statement.name, statement.text, context);
    case 'execute': {
      const prepared = preparedNamed(statement.name, 'EXECUTE', context);
      const { database } = prepared;
      return execute(withParameters(prepared, statement.parameters, context), context.nested({ database }));
    }
    case 'executeImmediate':
      return execute(withParameters(preparedFrom(statement.text, context), statement.parameters, context), context);
    case 'deallocate':
      return deallocate(statement.name, context);
    case 'begin':
      throw notSupported('transactions of several statements: each statement commits by itself');
    case 'commit':
    case 'rollback':
      // No write can be pending, since BEGIN is refused and so is a write while autocommit is off.
      return {};
    default:
      return show(statement, context);
  }
}
