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

async function optimizeStored({ database, name, id }: Table, context: StatementContext): Promise<void> {
  const { jobs } = context.services.compactor;
  await jobs.ended(id);
  const table = context.latest().table(database, name);
  const parts = optimizingJobs(jobs.unclaimed(table.id, table.segments));
  await jobs.run(table.id, parts.flat(), async () => {
    for (const sources of parts) await rewrite(table, sources, context);
  });
}

function report(operation: string, tables: readonly Table[], { reply }: StatementContext): Promise<Outcome> {
  const rows = tables.map(({ database, name }) => [`${database}.${name}`, operation, 'status', 'OK']);
  return sendListing({ columns: ['Table', 'Op', 'Msg_type', 'Msg_text'], rows }, reply);
}

export async function optimize(names: readonly TableName[], context: StatementContext): Promise<Outcome> {
  const tables = names.map((name) => context.tableNamed(name));
  for (const table of tables) {
    const temporary = context.temporaryTable(table.database, table.name);
    if (temporary) await optimizeTemporary(temporary, context);
    else await optimizeStored(table, context);
  }
  return report('optimize', tables, context);
}

/** Each segment is written with its statistics, so they are never stale. */
export async function analyze(names: readonly TableName[], context: StatementContext): Promise<Outcome> {
  return report(
    'analyze',
    names.map((name) => context.tableNamed(name)),
    context,
  );
}
