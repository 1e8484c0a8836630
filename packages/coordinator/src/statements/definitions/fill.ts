// Fills a table that no other statement can see yet.
import type { Segment, Table } from '@quern/core';
import { bindInsert } from '@quern/planner';
import type { Duplicates, Select } from '@quern/sql';
import type { StatementContext } from '../context.ts';
import { addRows } from '../inserts/index.ts';
import { checkKeys } from '../unique-keys.ts';

let lastUnloggedId = 0;

/** The catalog numbers its tables upward from 1. */
export const newUnloggedId = (): number => --lastUnloggedId;

export interface Filled {
  readonly segments: readonly Segment[];
  readonly nextAutoIncrement?: bigint;
}

/** The rows of a query, as the empty table would store them in the named columns, under all of its constraints. */
export async function fill(
  empty: Table,
  columns: readonly string[],
  source: Select,
  context: StatementContext,
  duplicates?: Duplicates,
): Promise<Filled> {
  const table = { ...empty, id: newUnloggedId() };
  // The query may read a table that this one will replace or hide, so it is found by a name that no table can have.
  const draft = { ...table, name: '' };
  const nested = context.nested({ setLastInsertId: undefined }, [draft]);
  const bound = await nested.bind(() =>
    bindInsert({ kind: 'insert', table: draft, columns, source, duplicates }, nested),
  );
  const { edit, keysAreChecked } = await addRows({ ...bound, table }, duplicates, nested);
  if (!keysAreChecked) await checkKeys(edit.added, [], table, context);
  context.reply.signal.throwIfAborted();
  return { segments: edit.added, nextAutoIncrement: context.services.autoIncrements.after(table, edit.added) };
}
