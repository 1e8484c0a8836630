import { type Collation, DEFAULT_COLLATION, notSupported, withNullable } from '@quern/core';
import type { ColumnDefinition, CreateTable, ExpressionNode, IndexDefinition } from './ast.ts';
import { type Encoding, parseEncoding, withEncoding } from './character-set.ts';
import { parseColumnType } from './data-type.ts';
import { MISSING_CONSTRAINTS, parseIndexDefinition } from './index-definition.ts';
import { parseLiteral } from './literal.ts';
import { parseOperand } from './operand.ts';
import { parseQuery, startsQuery } from './select.ts';
import type { Refusals, Tokens } from './tokens.ts';

const MISSING_ATTRIBUTES: Refusals = {
  ...MISSING_CONSTRAINTS,
  CONSTRAINT: 'CHECK constraints',
  AUTO_INCREMENT: 'AUTO_INCREMENT',
  ON: 'ON UPDATE',
  GENERATED: 'generated columns',
  AS: 'generated columns',
  INVISIBLE: 'invisible columns',
  ZEROFILL: 'ZEROFILL',
  UNSIGNED: 'UNSIGNED on a type other than an integer',
};
/** Every table is stored in the same way, and no result depends on these. */
const STORAGE_OPTIONS = [
  'ENGINE',
  'ROW_FORMAT',
  'KEY_BLOCK_SIZE',
  'PACK_KEYS',
  'AVG_ROW_LENGTH',
  'MIN_ROWS',
  'MAX_ROWS',
  'PAGE_CHECKSUM',
  'STATS_PERSISTENT',
  'STATS_AUTO_RECALC',
  'STATS_SAMPLE_PAGES',
];
const COPY: Refusals = { LIKE: 'CREATE TABLE ... LIKE' };

function parseDefault(tokens: Tokens): ExpressionNode {
  tokens.accept('+');
  return parseLiteral(tokens) ?? parseOperand(tokens);
}

/** A bare CHARACTER SET gives the default collation, which must not undo a COLLATE before it. */
const combined = <T extends Encoding>(earlier: T | undefined, later: T): T =>
  later === DEFAULT_COLLATION ? (earlier ?? later) : later;

/** Adds the keys that are declared on the column to `indexes`. */
function parseColumnDefinition(tokens: Tokens, indexes: IndexDefinition[]): ColumnDefinition {
  const name = tokens.name();
  const type = parseColumnType(tokens, name);
  let nullability: 'null' | 'notNull' | undefined;
  let encoding: Encoding | undefined;
  let defaultValue: ExpressionNode | undefined;
  let comment: string | undefined;
  const keys = new Set<IndexDefinition['kind']>();
  for (;;) {
    if (tokens.acceptPhrase('NOT', 'NULL')) nullability = 'notNull';
    else if (tokens.accept('NULL')) nullability = 'null';
    else if (tokens.accept('DEFAULT')) defaultValue = parseDefault(tokens);
    else if (tokens.accept('COMMENT')) comment = tokens.string();
    else if (tokens.acceptPhrase('PRIMARY', 'KEY') || tokens.accept('KEY')) keys.add('primary');
    else if (tokens.accept('UNIQUE')) {
      tokens.accept('KEY');
      keys.add('unique');
    } else {
      if (type.kind !== 'string') break;
      const named = !type.binary && tokens.accept('BINARY') ? 'utf8mb4_bin' : parseEncoding(tokens);
      if (!named) break;
      encoding = combined(encoding, named);
    }
  }
  tokens.refuse(MISSING_ATTRIBUTES);
  for (const kind of keys) indexes.push({ kind, parts: [{ column: name }] });
  return {
    name,
    type: withNullable(withEncoding(type, encoding ?? DEFAULT_COLLATION), nullability !== 'notNull'),
    isDeclaredNull: nullability === 'null',
    hasOwnCollation: encoding !== undefined,
    default: defaultValue,
    comment,
  };
}

function parseElements(tokens: Tokens): Pick<CreateTable, 'columns' | 'indexes'> {
  const columns: ColumnDefinition[] = [];
  const indexes: IndexDefinition[] = [];
  const parseElement = (): void => {
    tokens.refuse(COPY);
    const index = parseIndexDefinition(tokens);
    if (index) indexes.push(index);
    else columns.push(parseColumnDefinition(tokens, indexes));
  };
  if (tokens.is('(') && !startsQuery(tokens.peek().key)) tokens.parenthesized(() => tokens.list(parseElement));
  return { columns, indexes };
}

/** MySQL's dumps say of every database that it is not encrypted. */
export function acceptNoEncryption(tokens: Tokens): boolean {
  if (tokens.is('DEFAULT') && tokens.peek().key === 'ENCRYPTION') tokens.accept('DEFAULT');
  if (!tokens.accept('ENCRYPTION')) return false;
  tokens.accept('=');
  if (tokens.string().toUpperCase() !== 'N') throw notSupported('ENCRYPTION');
  return true;
}

/** The default collation of a database or table after the clause that comes next, if one does. */
export function parseDefaultCollation(tokens: Tokens, earlier: Collation | undefined): Collation | undefined {
  const isDefault = tokens.accept('DEFAULT');
  const encoding = parseEncoding(tokens);
  if (encoding === 'binary') throw notSupported('binary as a default character set');
  if (isDefault && !encoding) throw tokens.error('expected CHARACTER SET or COLLATE');
  return encoding && combined(earlier, encoding);
}

function parseSortKey(tokens: Tokens): string[] {
  const parseNames = (): string[] =>
    tokens.list(() => {
      const name = tokens.name();
      tokens.refuse({ DESC: 'a descending sort key', '(': 'an expression as a sort key' });
      tokens.accept('ASC');
      return name;
    });
  return tokens.is('(') ? tokens.parenthesized(parseNames) : parseNames();
}

const startsRows = (tokens: Tokens): boolean => tokens.is('AS') || startsQuery(tokens.current.key);

function parseTableOptions(tokens: Tokens): Pick<CreateTable, 'sortKey' | 'comment' | 'collation'> {
  let sortKey: string[] = [];
  let comment: string | undefined;
  let collation: Collation | undefined;
  while (tokens.isKind('word') && !startsRows(tokens)) {
    tokens.refuse({ ...COPY, IGNORE: 'CREATE TABLE ... IGNORE', REPLACE: 'CREATE TABLE ... REPLACE' });
    if (tokens.acceptPhrase('ORDER', 'BY')) {
      sortKey = parseSortKey(tokens);
    } else if (tokens.accept('COMMENT')) {
      tokens.accept('=');
      comment = tokens.string();
    } else if (tokens.acceptAny(...STORAGE_OPTIONS)) {
      tokens.accept('=');
      if (tokens.isKind('number')) tokens.wholeNumber();
      else if (!tokens.accept('DEFAULT')) tokens.label();
    } else if (!acceptNoEncryption(tokens)) {
      collation = parseDefaultCollation(tokens, collation);
      if (!collation) throw notSupported(`the table option ${tokens.current.key}`);
    }
    tokens.accept(',');
  }
  return { sortKey, comment, collation };
}

/** What follows `CREATE [TEMPORARY] TABLE`. */
export function parseCreateTable(tokens: Tokens, temporary: boolean): CreateTable {
  const ifNotExists = tokens.acceptPhrase('IF', 'NOT', 'EXISTS');
  const table = tokens.tableName();
  const elements = parseElements(tokens);
  const options = parseTableOptions(tokens);
  const select = tokens.accept('AS') || startsRows(tokens) ? parseQuery(tokens) : undefined;
  return { kind: 'createTable', table, temporary, ifNotExists, ...elements, ...options, select };
}
