import type { Table } from '@quern/core';
import type { Outcome } from '@quern/mysql';
import type { TableName } from '@quern/sql';
import type { StatementContext } from '../statements/context.ts';
import { sendListing } from '../statements/listing.ts';
import { moveRows } from '../statements/row-edits.ts';
import { optimizingJobs } from './policy.ts';
import { rewrite } from './rewrite.ts';

async function optimizeTemporary(table: Table, context: StatementContext): Promise<void> {
  let { segments } = table;
  for (const sources of optimizingJobs(segments)) {
    const { added } = await moveRows(table, sources, context);
    segments = segments.filter((segment) => !sources.includes(segment)).concat(added);
  }
  const { state } = context;
  state.temporaryTables = state.temporaryTables.map((other) => (other === table ? { ...table, segments } : other));
}

async function optimizeStored(database: string, name: string, context: StatementContext): Promise<void> {
  const table = context.table(database, name);
  for (const sources of optimizingJobs(table.segments)) await rewrite(table, sources, context);
}

export async function optimize(names: readonly TableName[], context: StatementContext): Promise<Outcome> {
  const tables = names.map((name) => context.tableNamed(name));
  for (const { database, name, id } of tables) {
    const temporary = context.temporaryTable(database, name);
    if (temporary) await optimizeTemporary(temporary, context);
    else await context.services.compactor.alone(id, () => optimizeStored(database, name, context.latest()));
  }
  const rows = tables.map(({ database, name }) => [`${database}.${name}`, 'optimize', 'status', 'OK']);
  return sendListing({ columns: ['Table', 'Op', 'Msg_type', 'Msg_text'], rows }, context.reply);
}
