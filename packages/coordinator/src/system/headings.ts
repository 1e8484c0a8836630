// A system table's columns under the headings of a SHOW statement.
import type { StatementContext } from '../statements/context.ts';
import { label, nulls, type OpenTable, type SystemColumn, tableOf } from './declaration.ts';

export const ENCODING_HEADINGS = {
  ...nulls(label, 'character_set_client collation_connection'),
  'Database Collation': label(),
};

/** Each heading, with the column of the system table that it shows. */
export const under = <Item, Name extends string>(
  table: { readonly columns: Readonly<Record<Name, SystemColumn<Item>>> },
  headings: Readonly<Record<string, NoInfer<Name>>>,
) => Object.fromEntries(Object.entries(headings).map(([heading, name]) => [heading, table.columns[name]]));

export function whole<Item, Name extends string>(
  table: {
    list(context: StatementContext, mayHold: () => true): readonly Item[];
    columns: Readonly<Record<Name, SystemColumn<Item>>>;
  },
  context: StatementContext,
  headings: Readonly<Record<string, NoInfer<Name>>>,
): OpenTable {
  return tableOf(() => table.list(context, () => true), under(table, headings));
}
