// SHOW, DESCRIBE and HELP. Only a WHERE clause takes a worker, so the rest answer however busy the cluster is.
import type { SqlType, Value } from '@quern/core';
import { toLocalMicros } from '@quern/functions';
import type { Outcome } from '@quern/mysql';
import { bindConstant } from '@quern/planner';
import { type ExpressionNode, queryOf, type Show, type Statement } from '@quern/sql';
import { integer, type OpenTable, tableOf } from '../system/declaration.ts';
import { shownTable } from '../system/shown-tables.ts';
import type { StatementContext } from './context.ts';
import { sendValues } from './listing.ts';
import { select } from './query.ts';

/** No table or column of a user's can have a name that ends in a space. */
const SHOWN = { database: 'information_schema', name: 'shown ' };
const POSITION = 'position ';

const SHOW_KINDS: Readonly<Record<Show['kind'], true>> = {
  describeFile: true,
  help: true,
  showColumns: true,
  showCreateDatabase: true,
  showCreateTable: true,
  showCreateView: true,
  showDatabases: true,
  showIndexes: true,
  showOfDatabase: true,
  showOfServer: true,
  showProcesslist: true,
  showStatus: true,
  showTables: true,
  showVariables: true,
  showWarnings: true,
};

export const isShow = (statement: Statement): statement is Show => Object.hasOwn(SHOW_KINDS, statement.kind);

export function isLike(name: string, pattern: string, context: StatementContext): boolean {
  const args = [name, pattern, '\\'].map(
    (text): ExpressionNode => ({ kind: 'string', bytes: Buffer.from(text), binary: false }),
  );
  return bindConstant({ kind: 'operator', name: 'like', args }, context.nested({ collation: undefined })).value === 1n;
}

/** The pattern is matched with the first column, whose collation says whether case counts. */
function rowsLike(table: OpenTable, pattern: string | undefined, context: StatementContext) {
  const rows = table.rows();
  if (pattern === undefined) return rows;
  const { type } = table.columns[0];
  const fold = (text: string): string => (type.kind === 'string' && type.collation ? text.toLowerCase() : text);
  return rows.filter(
    ([name]) => name instanceof Uint8Array && isLike(fold(Buffer.from(name).toString()), fold(pattern), context),
  );
}

const inSessionTime = (value: Value, type: SqlType, { session }: StatementContext): Value =>
  typeof value === 'bigint' && type.kind === 'datetime' && type.timestamp
    ? toLocalMicros(value, session.timeZone)
    : value;

async function selectWhere(table: OpenTable, where: ExpressionNode, context: StatementContext): Promise<Outcome> {
  const rows = await context.bind(() => table.rows());
  const columns = table.columns.map(
    ({ name, type }, at) => [name, { type, valueOf: (row: number) => rows[row][at] }] as const,
  );
  const numbered = tableOf(() => [...rows.keys()], {
    ...Object.fromEntries(columns),
    [POSITION]: integer((row) => row),
  });
  const query = queryOf({
    kind: 'block',
    distinct: false,
    items: table.columns.map(({ name }) => ({ kind: 'expression', expression: { kind: 'column', name }, name })),
    from: { kind: 'table', table: SHOWN },
    where,
  });
  return select(
    { ...query, orderBy: [{ key: { kind: 'column', name: POSITION }, descending: false }] },
    context.withSystemTables((database, name) =>
      name === SHOWN.name ? numbered : context.systemTable(database, name),
    ),
  );
}

export async function show(statement: Show, context: StatementContext): Promise<Outcome> {
  const table = await context.bind(() => shownTable(statement, context));
  if (statement.where) return selectWhere(table, statement.where, context);
  const rows = await context.bind(() => rowsLike(table, statement.like, context));
  return sendValues(
    table.columns.map(({ name, type }) => ({ name, type })),
    rows.map((row) => row.map((value, at) => inSessionTime(value, table.columns[at].type, context))),
    context.reply,
  );
}
