// A table's definition in words: the parts of SHOW COLUMNS, and the statement of SHOW CREATE TABLE.
import {
  type Collation,
  collationOf,
  DEFAULT_COLLATION,
  formatValue,
  type Index,
  isJson,
  type Table,
  type TableColumn,
  typeName,
} from '@quern/core';
import { toLocalMicros } from '@quern/functions';
import { CHARACTER_SET } from '../variables/parsers.ts';

const ESCAPES: Record<string, string> = { "'": "''", '\\': '\\\\', '\n': '\\n', '\r': '\\r', '\0': '\\0' };

export const quoteName = (name: string): string => `\`${name.replaceAll('`', '``')}\``;
export const quoteText = (text: string): string =>
  `'${text.replace(/['\\\n\r\0]/g, (character) => ESCAPES[character])}'`;

const commentClause = (comment: string | undefined): string => (comment ? ` COMMENT ${quoteText(comment)}` : '');

const isBinary = ({ type }: TableColumn): boolean => type.kind === 'string' && type.binary;

/** The default without quotes, or null where it is NULL or there is none. A TIMESTAMP's is in session time. */
export function defaultText(column: TableColumn, timeZone: string): string | null {
  const { type } = column;
  if (column.default?.kind === 'now') {
    return type.kind === 'datetime' && type.fractionDigits > 0
      ? `CURRENT_TIMESTAMP(${type.fractionDigits})`
      : 'CURRENT_TIMESTAMP';
  }
  const value = column.default?.value ?? null;
  if (value === null) return null;
  if (value instanceof Uint8Array) {
    return isBinary(column) && value.length > 0
      ? `0x${Buffer.from(value).toString('hex')}`
      : Buffer.from(value).toString();
  }
  const isTimestamp = type.kind === 'datetime' && type.timestamp;
  return formatValue(isTimestamp ? toLocalMicros(BigInt(value), timeZone) : value, type);
}

function defaultClause(column: TableColumn, timeZone: string): string {
  const text = defaultText(column, timeZone);
  if (text === null) return column.type.nullable ? ' DEFAULT NULL' : '';
  const isBare = column.default?.kind === 'now' || (isBinary(column) && text !== '');
  return ` DEFAULT ${isBare ? text : quoteText(text)}`;
}

export const isText = ({ type }: TableColumn): boolean => type.kind === 'string' && !type.binary && !isJson(type);

export const keyColumnsOf = ({ columns }: Table, ids: readonly number[]): TableColumn[] =>
  ids.flatMap((id) => columns.filter((column) => column.id === id));

function indexText({ kind, name, columns, prefixLengths, comment }: Index, table: Table): string {
  const parts = keyColumnsOf(table, columns).map(
    (column, position) => quoteName(column.name) + (prefixLengths?.[position] ? `(${prefixLengths[position]})` : ''),
  );
  const title = kind === 'primary' ? 'PRIMARY KEY' : `${kind === 'unique' ? 'UNIQUE ' : ''}KEY ${quoteName(name)}`;
  return `${title} (${parts.join()})${commentClause(comment)}`;
}

function columnText(column: TableColumn, tableCollation: Collation, timeZone: string): string {
  const { name, type, comment } = column;
  const collation = isText(column) && collationOf(type) !== tableCollation ? ` COLLATE ${collationOf(type)}` : '';
  const definition = `${quoteName(name)} ${typeName(type)}${collation}${type.nullable ? '' : ' NOT NULL'}`;
  return `${definition}${defaultClause(column, timeZone)}${commentClause(comment)}`;
}

export function createTableText(table: Table, isTemporary: boolean, timeZone: string): string {
  const { name, columns, sortKey, indexes = [], collation = DEFAULT_COLLATION, comment } = table;
  const lines = [
    ...columns.map((column) => columnText(column, collation, timeZone)),
    ...indexes.map((index) => indexText(index, table)),
  ];
  const options = [`DEFAULT CHARSET=${CHARACTER_SET}`, `COLLATE=${collation}`];
  if (comment) options.push(`COMMENT=${quoteText(comment)}`);
  const isImplied = sortKey.join() === indexes.find(({ kind }) => kind === 'primary')?.columns.join();
  if (sortKey.length > 0 && !isImplied) {
    const names = keyColumnsOf(table, sortKey).map((column) => quoteName(column.name));
    options.push(`ORDER BY (${names.join(', ')})`);
  }
  return `CREATE ${isTemporary ? 'TEMPORARY ' : ''}TABLE ${quoteName(name)} (\n  ${lines.join(',\n  ')}\n) ${options.join(' ')}`;
}
