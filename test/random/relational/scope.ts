// What a part of a query over several tables may refer to, and how large it may grow.
import type { Choices } from '../choices.ts';
import type { Query } from '../queries.ts';
import { joined, type Sql, sql, type Term } from '../terms.ts';
import type { LinkedTables } from './linked-tables.ts';

export interface Column extends Term {
  readonly link?: string;
  /** No value, NULL included, is in more rows. */
  readonly repeats?: number;
}

export interface Sized {
  readonly columns: readonly Column[];
  /** An upper bound. */
  readonly rows: number;
}

/** What may follow FROM. */
export interface Source extends Sql, Sized {}

export interface Block extends Query, Sized {
  readonly columns: readonly Column[];
}

export interface Scope {
  readonly choices: Choices;
  readonly tables: LinkedTables;
  /** Tables that are likely to be read more than once, such as the common table expressions in reach. */
  readonly favoured: readonly Source[];
  /** The columns of enclosing queries. */
  readonly outer: readonly Column[];
  readonly depth: number;
  readonly maxRows: number;
  /** Gives a name that the statement has not used. */
  name(prefix: string): string;
  /** Any query. Passed along since every kind of query may hold every other. */
  block(scope: Scope): Block;
}

export const MAX_DEPTH = 2;

export const deeper = (scope: Scope, changes: Partial<Scope> = {}): Scope => ({
  ...scope,
  depth: scope.depth + 1,
  ...changes,
});

export const repeatsOf = (column: Column, { rows }: Sized): number => Math.min(rows, column.repeats ?? rows);

/** One of each stored table in the source. */
export const columnsNamed = ({ columns }: Sized, name: string): Column[] =>
  columns.filter(({ quern }) => quern.endsWith(`.${name}`));

export function aliasedSource(scope: Scope, source: Source): Source {
  const alias = scope.name('t');
  const columns = source.columns.map((column) => ({ ...column, ...sql`${alias}.${column}` }));
  return { ...sql`${source} AS ${alias}`, columns, rows: source.rows };
}

/** An expression inherits the fields of its operand, but only a column itself has its link and its repeats. */
export function selection(scope: Scope, input: Sized, terms: readonly Column[], rest: Sql, modifier = ''): Block {
  const columns = terms.map((term) => ({
    ...term,
    ...sql`${scope.name('c')}`,
    ...(input.columns.includes(term) ? {} : { link: undefined, repeats: undefined }),
  }));
  const list = joined(terms.map((term, index) => sql`${term} AS ${columns[index]}`));
  return { body: sql`SELECT ${modifier}${list} ${rest}`, columns, order: [], rows: input.rows };
}
