// A system table is a function that lists things, and for each column a function of one of them.
import {
  BIGINT,
  DOUBLE,
  datetimeType,
  integerType,
  MAX_STRING_BYTES,
  type SqlType,
  TEXT,
  UNSIGNED_BIGINT,
  type Value,
  withCollation,
  withNullable,
} from '@quern/core';
import type { MayHold, SystemTable } from '@quern/planner';
import type { StatementContext } from '../statements/context.ts';

export interface SystemColumn<Item> {
  readonly type: SqlType;
  readonly valueOf: (item: Item) => Value;
}

type Columns<Item> = Readonly<Record<string, SystemColumn<Item>>>;

/** A system table as one statement sees it. */
export interface OpenTable extends SystemTable {
  rows(): Value[][];
}

export type SystemTableDeclaration = (context: StatementContext) => OpenTable;

/** Gives the maker of a type's columns. Undefined is NULL, as is every value of a column that reads nothing. */
const columnOf =
  <Plain>(type: SqlType, held: (plain: Plain) => Value) =>
  <Item>(read?: (item: Item) => Plain | undefined): SystemColumn<Item> => ({
    type: withNullable(type, true),
    valueOf(item) {
      const plain = read?.(item);
      return plain === undefined ? null : held(plain);
    },
  });

const bytesOf = (plain: string): Value => Buffer.from(plain);
const IGNORING_CASE = withCollation(TEXT, 'utf8mb4_general_ci');

export const text = columnOf(TEXT, bytesOf);
/** The name of a database or a table, in which case counts. */
export const identifier = columnOf({ ...TEXT, maxLength: 64 }, bytesOf);
/** Short text in which case does not count. */
export const label = columnOf({ ...IGNORING_CASE, maxLength: 512 }, bytesOf);
export const longText = columnOf({ ...IGNORING_CASE, form: 'large', maxLength: MAX_STRING_BYTES }, bytesOf);
export const yesOrNo = columnOf({ ...IGNORING_CASE, maxLength: 3 }, (plain: boolean) => bytesOf(plain ? 'YES' : 'NO'));
export const integer = columnOf(BIGINT, (plain: number) => BigInt(Math.round(plain)));
export const ordinal = columnOf(integerType(32, true), (plain: number) => BigInt(plain));
export const count = columnOf(UNSIGNED_BIGINT, (plain: number | bigint) => BigInt(plain));
export const milliseconds = columnOf(DOUBLE, (plain: number) => Math.round(plain * 1000) / 1000);

const microsOf = (ms: number): Value => BigInt(Math.floor(ms)) * 1000n;

/** From milliseconds since 1970. It is shown in the session's time zone. */
export const instant = columnOf({ ...datetimeType(3), timestamp: true }, microsOf);
/** Likewise, but from microseconds, and in whole seconds. */
export const timestamp = columnOf({ ...datetimeType(), timestamp: true }, (micros: number) =>
  BigInt(micros - (micros % 1e6)),
);
export const datetime = columnOf(datetimeType(), microsOf);

/** The standard puts every schema in a catalog, of which MySQL has one. */
export const CATALOG: SystemColumn<unknown> = identifier(() => 'def');

/** Columns of one type, named in a list, that hold only NULL. */
export const nulls = (column: () => SystemColumn<unknown>, names: string): Columns<unknown> =>
  Object.fromEntries(
    names
      .trim()
      .split(/\s+/)
      .map((name) => [name, column()]),
  );

export function tableOf<Item>(
  list: (mayHold: MayHold) => readonly Item[],
  declared: Columns<NoInfer<Item>>,
): OpenTable {
  const columns = Object.entries(declared).map(([name, column]) => ({ name, ...column }));
  return {
    columns,
    read(mayHold) {
      const items = list(mayHold);
      return { rowCount: items.length, valuesAt: (position) => items.map((item) => columns[position].valueOf(item)) };
    },
    rows: () => list(() => true).map((item) => columns.map((column) => column.valueOf(item))),
  };
}

/** `list` must leave out what the statement's user may not see. The result has the columns, for SHOW to choose from. */
export function systemTable<Item, Name extends string>(
  list: (context: StatementContext, mayHold: MayHold) => readonly Item[],
  declared: Columns<NoInfer<Item>> & Record<Name, unknown>,
) {
  const open: SystemTableDeclaration = (context) => tableOf<Item>((mayHold) => list(context, mayHold), declared);
  return Object.assign(open, { list, columns: declared as Readonly<Record<Name, SystemColumn<Item>>> });
}
