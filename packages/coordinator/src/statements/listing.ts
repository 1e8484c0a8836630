import { chunkOf, type SqlType, TEXT, type Value, withNullable } from '@quern/core';
import type { ColumnDefinition, Outcome, Reply } from '@quern/mysql';

export type Cell = string | bigint | null;

/** A result that the coordinator makes by itself. A column that is only a name holds text. */
export interface Listing {
  readonly columns: readonly (string | { readonly name: string; readonly type: SqlType })[];
  readonly rows: readonly (readonly Cell[])[];
}

const valueOfCell = (cell: Cell): Value => (typeof cell === 'string' ? Buffer.from(cell) : cell);

export async function sendValues(
  columns: readonly ColumnDefinition[],
  rows: readonly (readonly Value[])[],
  reply: Reply,
): Promise<Outcome> {
  reply.beginResult(columns);
  await reply.sendRows(
    chunkOf(
      columns.map(({ type }) => type),
      rows,
    ),
  );
  return {};
}

export function sendListing({ columns, rows }: Listing, reply: Reply): Promise<Outcome> {
  const definitions = columns.map((column) =>
    typeof column === 'string' ? { name: column, type: withNullable(TEXT, true) } : column,
  );
  return sendValues(
    definitions,
    rows.map((row) => row.map(valueOfCell)),
    reply,
  );
}
