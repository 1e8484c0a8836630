// Which names are allowed, how those of columns compare, and what MySQL says when one cannot be resolved.
import { QuernError } from '@quern/core';
import type { ColumnNode } from '@quern/sql';

/** As MySQL's messages call each. */
export type Clause =
  | 'field list'
  | 'from clause'
  | 'on clause'
  | 'qualify clause'
  | 'where clause'
  | 'group statement'
  | 'having clause'
  | 'order clause';

/** In a table or a select list. */
export const MAX_COLUMNS = 4096;

export const tooManyColumns = (): QuernError =>
  new QuernError('tooManyColumns', `Too many columns: the limit is ${MAX_COLUMNS}`);

const MAX_NAME_CHARACTERS = 64;
const QUOTED_NAME_LENGTH = 100;
const BAD_NAME = { database: 'badDatabaseName', table: 'badTableName', column: 'badColumnName' } as const;

/** For the name of something that is being created. */
export function checkName(name: string, subject: keyof typeof BAD_NAME): void {
  // A character is at most two UTF-16 units, so a longer name need not be taken apart.
  if (name.length > 2 * MAX_NAME_CHARACTERS || [...name].length > MAX_NAME_CHARACTERS) {
    const problem = `Identifier name '${name.slice(0, QUOTED_NAME_LENGTH)}' is too long`;
    throw new QuernError('nameTooLong', `${problem}: the limit is ${MAX_NAME_CHARACTERS} characters`);
  }
  if (name === '' || name.endsWith(' ') || name.includes('\0'))
    throw new QuernError(BAD_NAME[subject], `Incorrect ${subject} name '${name}'`);
}

export const nameKey = (name: string): string => name.toLowerCase();

export const writtenName = ({ database, table, name }: Omit<ColumnNode, 'kind'>): string =>
  [database, table, name].filter((part) => part !== undefined).join('.');

export const unknownColumn = (name: string, clause: Clause, hint = ''): QuernError =>
  new QuernError('unknownColumn', `Unknown column '${name}' in '${clause}'${hint}`);

export const ambiguousColumn = (node: ColumnNode, clause: Clause): QuernError =>
  new QuernError('ambiguousColumn', `Column '${writtenName(node)}' in ${clause} is ambiguous`);

const indexes = new WeakMap<object, ReadonlyMap<string, number>>();

/** The position of each column by `nameKey`. It is built once for a table, however many statements read it. */
export function positionsOf(columns: readonly { readonly name: string }[]): ReadonlyMap<string, number> {
  const known = indexes.get(columns);
  if (known) return known;
  const positions = new Map<string, number>();
  for (const [position, { name }] of columns.entries()) {
    if (positions.has(nameKey(name))) throw new QuernError('duplicateColumn', `Duplicate column name '${name}'`);
    positions.set(nameKey(name), position);
  }
  indexes.set(columns, positions);
  return positions;
}
