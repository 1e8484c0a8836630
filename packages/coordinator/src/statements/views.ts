import { type Literal, QuernError, type Table, type View } from '@quern/core';
import type { Outcome } from '@quern/mysql';
import { bindQuery, checkName, type ResultColumn } from '@quern/planner';
import type { CreateView, VariableScope } from '@quern/sql';
import { StatementContext } from './context.ts';
import { commitOrNote } from './definitions.ts';
import { parseSelect } from './query.ts';
import { quoteName } from './table-text.ts';

const MAX_HEADING_LENGTH = 64;

/** Refuses what would tie a new view to one session, or to itself. */
class DefiningContext extends StatementContext {
  private readonly defined: Pick<View, 'database' | 'name'>;

  constructor(defined: Pick<View, 'database' | 'name'>, outer: StatementContext, tables?: readonly Table[]) {
    super(outer.services, outer.state, outer.snapshot, outer.reply, outer.session, tables);
    this.defined = defined;
  }

  override withinView(view: View): StatementContext {
    return new DefiningContext(this.defined, super.withinView(view), []);
  }

  override view(database: string, name: string): View | undefined {
    if (this.temporaryTable(database, name)) {
      throw new QuernError('viewHasTemporaryTable', `View's SELECT refers to a temporary table '${name}'`);
    }
    const view = super.view(database, name);
    if (view && database === this.defined.database && name === this.defined.name) {
      throw new QuernError('viewRecursion', `\`${database}\`.\`${name}\` contains view recursion`);
    }
    return view;
  }

  override variable(name: string, scope: VariableScope): Literal {
    if (scope === 'user') throw new QuernError('viewHasVariable', "View's SELECT contains a variable or parameter");
    return super.variable(name, scope);
  }
}

function columnNamesOf({ columnNames }: CreateView, columns: readonly ResultColumn[]): readonly string[] {
  if (columnNames && columnNames.length !== columns.length) {
    throw new QuernError('columnListMismatch', "View's SELECT and view's field list have different column counts");
  }
  const isUsable = (name: string): boolean => name.length <= MAX_HEADING_LENGTH && /[^ ]$/.test(name);
  const names =
    columnNames ?? columns.map(({ name }, position) => (isUsable(name) ? name : `Name_exp_${position + 1}`));
  const seen = new Set<string>();
  for (const name of names) {
    checkName(name, 'column');
    if (seen.has(name.toLowerCase())) throw new QuernError('duplicateColumn', `Duplicate column name '${name}'`);
    seen.add(name.toLowerCase());
  }
  return names;
}

export async function createView(statement: CreateView, context: StatementContext): Promise<Outcome> {
  const { sql, replace, ifNotExists } = statement;
  const { name } = statement.view;
  const database = context.databaseOr(statement.view.database);
  checkName(name, 'table');
  const { columns } = bindQuery(parseSelect(sql), new DefiningContext({ database, name }, context));
  const columnNames = columnNamesOf(statement, columns);
  const headings = columns.map((column) => column.name);
  const { database: defaultDatabase, collation } = context.session;
  const view = { database, name, sql, headings, columnNames, collation, defaultDatabase };
  await commitOrNote({ kind: 'createView', view, replace }, ifNotExists && 'tableExists', context);
  return {};
}

/** A view has the types that its query has now. */
export function columnsOfView({ database, name }: View, context: StatementContext): Table['columns'] {
  const { columns } = bindQuery(parseSelect(`SELECT * FROM ${quoteName(database)}.${quoteName(name)}`), context);
  return columns.map(({ name, column: { type } }, id) => ({ id, name, type }));
}

export const createViewText = ({ name, columnNames, sql }: View): string =>
  `CREATE VIEW ${quoteName(name)} (${columnNames.map(quoteName).join(', ')}) AS ${sql}`;
