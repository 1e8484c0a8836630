// LOAD DATA.
import { LabelUsedError } from '@quern/catalog';
import { notSupported, QuernError, type Table } from '@quern/core';
import type { Outcome } from '@quern/mysql';
import { bindLoad } from '@quern/planner';
import type { Load } from '@quern/sql';
import { changeRows, type RowChanges } from '../transactions/change-rows.ts';
import type { StatementContext } from './context.ts';
import { type AddedRows, addRows } from './inserts/index.ts';
import { Allowance } from './rejects/allowance.ts';
import { RejectsTable } from './rejects/table.ts';

const loadInfo = (records: number, deleted: number, skipped: number, warnings: number): string =>
  `Records: ${records}  Deleted: ${deleted}  Skipped: ${skipped}  Warnings: ${warnings}`;

const alreadyLoaded = (label: string | undefined): Outcome => ({
  affectedRows: 0,
  info: `Nothing was loaded: a load with the label '${label}' has already been committed`,
});

function changesOf({ duplicates }: Load, table: Table, added: AddedRows, rejected: number): RowChanges {
  const { edit, keysAreChecked, records, deleted, lastInsertId } = added;
  const skipped = duplicates?.kind === 'ignore' ? added.duplicates : 0;
  const info = loadInfo(records + rejected, deleted, skipped + rejected, rejected);
  return {
    edits: [{ table, edit, keysAreChecked }],
    outcome: { affectedRows: records - skipped + deleted, info, lastInsertId },
  };
}

async function loadRows(statement: Load, context: StatementContext, settlesSpellings: boolean): Promise<RowChanges> {
  const { maxErrors = 0 } = statement.file.options;
  const rejects = maxErrors > 0 ? new RejectsTable(statement, context) : undefined;
  const bound = await context.bind(() => bindLoad(statement, context, settlesSpellings));
  if (!bound) return { edits: [], outcome: { affectedRows: 0, info: loadInfo(0, 0, 0, 0) } };
  if (!rejects) return changesOf(statement, bound.table, await addRows(bound, statement.duplicates, context), 0);

  const allowance = new Allowance(maxErrors, bound.files);
  const added = await addRows({ ...bound, rejecting: allowance.beginRun }, statement.duplicates, context).catch(
    async (error) => {
      throw allowance.isExceeded ? await allowance.failure() : error;
    },
  );
  const { count } = allowance;
  const { edits, outcome } = changesOf(statement, bound.table, added, count);
  const kept = await rejects.write(allowance.rows());
  const where = `${rejects.database}.${rejects.name}`;
  context.state.warnings = await allowance.warnings(where);
  const info = count > 0 ? `${outcome.info}  Rejected: ${count}, kept in ${where}` : outcome.info;
  return { edits: [...edits, kept], outcome: { ...outcome, info } };
}

/** Most files have no value that could mean two things, and are read only once. */
const loadFiles = (statement: Load, context: StatementContext): Promise<RowChanges> =>
  loadRows(statement, context, false).catch((error) => {
    if (!(error instanceof QuernError) || error.kind !== 'ambiguousValue') throw error;
    return loadRows(statement, context, true);
  });

async function loadOnce(statement: Load, label: string, context: StatementContext): Promise<RowChanges> {
  const { database, name } = context.tableNamed(statement.table);
  // The label would outlast the rows.
  if (context.temporaryTable(database, name)) throw notSupported('a label on a load into a temporary table');
  if (context.hasLabel(database, label)) return { edits: [], outcome: alreadyLoaded(label) };
  return { ...(await loadFiles(statement, context)), changes: [{ kind: 'useLabel', database, label }] };
}

export async function load(statement: Load, context: StatementContext): Promise<Outcome> {
  const { label } = statement;
  try {
    return await changeRows(context, (attempt) =>
      label === undefined ? loadFiles(statement, attempt) : loadOnce(statement, label, attempt),
    );
  } catch (error) {
    if (!(error instanceof LabelUsedError)) throw error;
    context.state.warnings = [];
    // The load that took the label may still be on its way to the disk.
    await context.services.catalog.whenDurable();
    return alreadyLoaded(label);
  }
}
