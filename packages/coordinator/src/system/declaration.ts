// A system table is a function that lists things, and for each column a function of one of them.
import { BIGINT, DOUBLE, datetimeType, type SqlType, TEXT, type Value, withNullable } from '@quern/core';
import type { SystemTable } from '@quern/planner';
import type { StatementContext } from '../statements/context.ts';

interface SystemColumn<Item> {
  readonly type: SqlType;
  readonly valueOf: (item: Item) => Value;
}

export type SystemTableDeclaration = (context: StatementContext) => SystemTable;

/** Gives the maker of a type's columns. Undefined is NULL. */
const columnOf =
  <Plain>(type: SqlType, held: (plain: Plain) => Value) =>
  <Item>(read: (item: Item) => Plain | undefined): SystemColumn<Item> => ({
    type: withNullable(type, true),
    valueOf(item) {
      const plain = read(item);
      return plain === undefined ? null : held(plain);
    },
  });

export const text = columnOf(TEXT, (plain: string) => Buffer.from(plain));
export const integer = columnOf(BIGINT, (plain: number) => BigInt(Math.round(plain)));
export const milliseconds = columnOf(DOUBLE, (plain: number) => Math.round(plain * 1000) / 1000);
/** From milliseconds since 1970. It is shown in the session's time zone. */
export const instant = columnOf(
  { ...datetimeType(3), timestamp: true },
  (ms: number) => BigInt(Math.floor(ms)) * 1000n,
);

/** `list` must leave out what the statement's user may not see. */
export function systemTable<Item>(
  list: (context: StatementContext) => readonly Item[],
  declared: Record<string, SystemColumn<NoInfer<Item>>>,
): SystemTableDeclaration {
  const columns = Object.entries(declared).map(([name, column]) => ({ name, ...column }));
  return (context) => ({
    columns,
    rows: () => list(context).map((item) => columns.map((column) => column.valueOf(item))),
  });
}
