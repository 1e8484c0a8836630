// INSERT and LOAD DATA. Workers write durable segments, which one commit then adds to the table.
import assert from 'node:assert';
import { notSupported, type Segment } from '@quern/core';
import type { Outcome } from '@quern/mysql';
import { type BoundStatement, bindInsert, bindLoad } from '@quern/planner';
import type { Insert, Load } from '@quern/sql';
import type { StatementContext } from './context.ts';
import { planOf, run } from './query.ts';
import { changeTable } from './table-changes.ts';
import { KeyCheck } from './unique-keys.ts';

function requireAutocommit({ state }: StatementContext): void {
  if (!state.variables.autocommit) {
    throw notSupported('writes while autocommit is off, since ROLLBACK could not undo them. Use SET autocommit = 1');
  }
}

/** A failure to clean up must not hide the statement's own outcome. The next start removes what is left. */
function cleanUp(work: Promise<void>, { services, queryId }: StatementContext): Promise<void> {
  return work.catch((err) => services.logger.warn({ queryId, err }, 'could not remove files'));
}

/** Writes the segments and has `keep` commit them, or removes them if either fails. Returns the number of rows. */
export async function write(
  bound: BoundStatement,
  context: StatementContext,
  keep: (segments: readonly Segment[]) => Promise<void>,
): Promise<number> {
  const plan = planOf(bound, context);
  try {
    const segments = (await run(plan, context)).flatMap((report) => report.segments);
    context.reply.signal.throwIfAborted();
    await keep(segments);
    return segments.reduce((rows, segment) => rows + segment.rowCount, 0);
  } catch (error) {
    await cleanUp(context.services.catalog.discard(context.queryId), context);
    throw error;
  }
}

function addRows(bound: BoundStatement, context: StatementContext): Promise<number> {
  assert(bound.kind === 'write');
  const { table } = bound;
  return write(bound, context, async (segments) => {
    if (segments.length === 0) return;
    // Most of the checking is done before the statement's turn, in which other writers of the table wait.
    const keys = new KeyCheck(segments, context);
    await keys.against(table);
    await changeTable(table, context, async (current) => {
      await keys.against(current);
      return { kind: 'addSegments', database: table.database, name: table.name, tableId: table.id, segments };
    });
  });
}

export const recordsInfo = (rowCount: number): string => `Records: ${rowCount}  Duplicates: 0  Warnings: 0`;

export async function insert(statement: Insert, context: StatementContext): Promise<Outcome> {
  requireAutocommit(context);
  const affectedRows = await addRows(bindInsert(statement, context), context);
  const isOneRow = statement.source.kind === 'values' && statement.source.rows.length === 1;
  return { affectedRows, info: isOneRow ? undefined : recordsInfo(affectedRows) };
}

export async function load(statement: Load, context: StatementContext): Promise<Outcome> {
  requireAutocommit(context);
  try {
    const affectedRows = await addRows(await bindLoad(statement, context), context);
    return { affectedRows, info: `Records: ${affectedRows}  Deleted: 0  Skipped: 0  Warnings: 0` };
  } finally {
    if (statement.local) await cleanUp(context.services.uploads.remove(context.queryId), context);
  }
}
