// INSERT and REPLACE, with the counts that MySQL reports for them.
import { QuernError } from '@quern/core';
import type { Outcome } from '@quern/mysql';
import { bindInsert } from '@quern/planner';
import type { Insert } from '@quern/sql';
import type { Warning } from '../../session-state.ts';
import { changeRows } from '../../transactions/change-rows.ts';
import type { StatementContext } from '../context.ts';
import { type AddedRows, addRows } from './add-rows.ts';
import { Numbering } from './numbering.ts';

export const recordsInfo = (records: number, duplicates = 0, warnings = 0): string =>
  `Records: ${records}  Duplicates: ${duplicates}  Warnings: ${warnings}`;

/** MySQL warns of each row, but naming their keys would cost every such statement another query. */
function warningsOf({ duplicates }: AddedRows, { duplicates: handling, onDuplicate }: Insert): Warning[] {
  if (duplicates === 0 || handling?.kind !== 'ignore' || onDuplicate) return [];
  const error = new QuernError('duplicateEntry', `Duplicate entries were skipped: ${duplicates}`);
  return [{ level: 'Warning', error }];
}

/** An inserted row counts once and a deleted one too, a changed row twice. */
function outcomeOf(
  added: AddedRows,
  { source, duplicates: handling, onDuplicate }: Insert,
  { state }: StatementContext,
): Outcome {
  const { records, duplicates, deleted, changed, lastInsertId } = added;
  const found = onDuplicate && state.client.foundRows ? duplicates - changed : 0;
  const affectedRows = records - duplicates + deleted + 2 * changed + found;
  const reported = handling?.kind === 'ignore' ? duplicates - changed : deleted + changed + found;
  const isOneRow = source.kind === 'values' && source.rows.length === 1;
  return {
    affectedRows,
    lastInsertId,
    info: isOneRow ? undefined : recordsInfo(records, reported, state.warnings.length),
  };
}

export const insert = (statement: Insert, outer: StatementContext): Promise<Outcome> =>
  changeRows(outer, async (context) => {
    let numbering: Numbering | undefined;
    const bound = await context.bind(() =>
      bindInsert(statement, context, (table) => {
        numbering = Numbering.of(table, context);
        return numbering?.number;
      }),
    );
    const added = await addRows(bound, statement.duplicates, context, numbering);
    const { edit, keysAreChecked } = added;
    context.state.warnings = warningsOf(added, statement);
    return { edits: [{ table: bound.table, edit, keysAreChecked }], outcome: outcomeOf(added, statement, context) };
  });
