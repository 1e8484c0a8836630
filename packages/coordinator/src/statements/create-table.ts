import { QuernError, type Segment, type Table } from '@quern/core';
import type { Outcome } from '@quern/mysql';
import { bindInsert, bindQuery, bindTableSchema, checkName } from '@quern/planner';
import type { CreateTable } from '@quern/sql';
import { knownDatabase } from '../session-state.ts';
import type { StatementContext } from './context.ts';
import { commitOrNote } from './definitions.ts';
import { KeyCheck } from './unique-keys.ts';
import { recordsInfo, write } from './write.ts';

/** The catalog numbers its tables from 1. */
const UNLOGGED_ID = 0;

/** Tells whether the name is free. */
function checkFree(
  { temporary, ifNotExists, table }: CreateTable,
  database: string,
  context: StatementContext,
): boolean {
  const { snapshot, state } = context;
  const { name } = table;
  const holder = temporary
    ? context.temporaryTable(database, name)
    : (snapshot.table(database, name) ?? snapshot.view(database, name));
  if (!holder) return true;
  const error = new QuernError('tableExists', `Table '${name}' already exists`);
  if (!ifNotExists) throw error;
  state.warnings.push({ level: 'Note', error });
  return false;
}

/** With a query, the table appears with all of its rows or not at all. */
export async function createTable(statement: CreateTable, context: StatementContext): Promise<Outcome> {
  const { select, temporary, ifNotExists } = statement;
  const { name } = statement.table;
  const database = context.databaseOr(statement.table.database);
  checkName(name, 'table');
  // Otherwise the commit alone decides, which sees what other coordinators have done too.
  if (temporary || select) {
    knownDatabase(context.snapshot, database);
    if (!checkFree(statement, database, context)) return {};
  }
  const selected = select ? bindQuery(select, context).columns : [];
  const collation = statement.collation ?? context.snapshot.contents.get(database)?.collation;
  const schema = bindTableSchema({ ...statement, collation }, context, selected);
  const table: Table = { ...schema, id: UNLOGGED_ID, database, name, segments: [] };
  const create = async (segments?: readonly Segment[]): Promise<void> => {
    const { state } = context;
    if (temporary) state.temporaryTables = [...state.temporaryTables, { ...table, segments: segments ?? [] }];
    else
      await commitOrNote(
        { kind: 'createTable', database, name, schema, segments },
        !segments && ifNotExists && 'tableExists',
        context,
      );
  };
  if (!select) {
    await create();
    return {};
  }
  // The query may read a table that the new one will hide, so until then it goes by a name that no table can have.
  const draft = { ...table, name: '' };
  const columns = selected.map((column) => column.name);
  const bound = bindInsert({ kind: 'insert', table: draft, columns, source: select }, context.nested({}, [draft]));
  const affectedRows = await write(bound, context, async (segments) => {
    await new KeyCheck(segments, context).against(table);
    await create(segments);
  });
  return { affectedRows, info: recordsInfo(affectedRows) };
}
