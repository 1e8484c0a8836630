// LOAD DATA.
import { LabelUsedError } from '@quern/catalog';
import { notSupported, QuernError } from '@quern/core';
import type { Outcome } from '@quern/mysql';
import { bindLoad } from '@quern/planner';
import type { Load } from '@quern/sql';
import { changeRows, type RowChanges } from '../transactions/change-rows.ts';
import type { StatementContext } from './context.ts';
import { addRows } from './inserts/index.ts';

const loadInfo = (records: number, deleted: number, skipped: number): string =>
  `Records: ${records}  Deleted: ${deleted}  Skipped: ${skipped}  Warnings: 0`;

const alreadyLoaded = (label: string | undefined): Outcome => ({
  affectedRows: 0,
  info: `Nothing was loaded: a load with the label '${label}' has already been committed`,
});

async function loadRows(statement: Load, context: StatementContext, settlesSpellings: boolean): Promise<RowChanges> {
  const bound = await context.bind(() => bindLoad(statement, context, settlesSpellings));
  if (!bound) return { edits: [], outcome: { affectedRows: 0, info: loadInfo(0, 0, 0) } };
  const added = await addRows(bound, statement.duplicates, context);
  const { edit, keysAreChecked, records, deleted, lastInsertId } = added;
  const skipped = statement.duplicates?.kind === 'ignore' ? added.duplicates : 0;
  return {
    edits: [{ table: bound.table, edit, keysAreChecked }],
    outcome: { affectedRows: records - skipped + deleted, info: loadInfo(records, deleted, skipped), lastInsertId },
  };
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
    if (error instanceof LabelUsedError) return alreadyLoaded(label);
    throw error;
  }
}
