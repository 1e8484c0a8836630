import { notSupported } from '@quern/core';
import { parseAccount } from './account.ts';
import { parseShowGrants } from './account-grants.ts';
import type { Show, ShowAccount, TableName } from './ast.ts';
import { parseFileTable } from './file-table.ts';
import { parseScope } from './operand.ts';
import type { Tokens } from './tokens.ts';

const WHERE = { WHERE: 'SHOW ... WHERE' };

function parsePattern(tokens: Tokens): string | undefined {
  tokens.refuse(WHERE);
  return tokens.accept('LIKE') ? tokens.string() : undefined;
}

const parseDatabase = (tokens: Tokens): string | undefined =>
  tokens.acceptAny('FROM', 'IN') ? tokens.name() : undefined;

function parseShownTable(tokens: Tokens): TableName {
  if (!tokens.accept('IN')) tokens.expect('FROM');
  const { database, name } = tokens.tableName();
  const table = { database: parseDatabase(tokens) ?? database, name };
  tokens.refuse(WHERE);
  return table;
}

export function parseShow(tokens: Tokens): ShowAccount | Show {
  const full = tokens.accept('FULL');
  if (tokens.accept('TABLES'))
    return { kind: 'showTables', database: parseDatabase(tokens), full, like: parsePattern(tokens) };
  if (tokens.acceptAny('COLUMNS', 'FIELDS'))
    return { kind: 'showColumns', table: parseShownTable(tokens), full, like: parsePattern(tokens) };
  if (tokens.acceptAny('INDEX', 'INDEXES', 'KEYS')) return { kind: 'showIndexes', table: parseShownTable(tokens) };
  if (tokens.acceptAny('DATABASES', 'SCHEMAS')) return { kind: 'showDatabases', like: parsePattern(tokens) };
  if (tokens.accept('GRANTS')) return parseShowGrants(tokens);
  if (tokens.accept('WARNINGS')) return { kind: 'showWarnings' };
  if (tokens.accept('PROCESSLIST')) return { kind: 'showProcesslist', full };
  const scope = parseScope(tokens) ?? 'session';
  if (tokens.accept('VARIABLES')) return { kind: 'showVariables', scope, like: parsePattern(tokens) };
  if (tokens.accept('STATUS')) return { kind: 'showStatus', scope, like: parsePattern(tokens) };
  const isCreate = tokens.accept('CREATE');
  if (isCreate && tokens.accept('TABLE')) return { kind: 'showCreateTable', table: tokens.tableName() };
  if (isCreate && tokens.accept('VIEW')) return { kind: 'showCreateView', table: tokens.tableName() };
  if (isCreate && tokens.accept('USER')) return { kind: 'showCreateUser', account: parseAccount(tokens) };
  if (!tokens.isKind('word')) throw tokens.error();
  const subject = tokens.peek().key === 'STATUS' ? `${tokens.current.key} STATUS` : tokens.current.key;
  throw notSupported(`SHOW ${isCreate ? 'CREATE ' : ''}${subject}`);
}

/** `DESCRIBE table [column or pattern]`, or `DESCRIBE 'file'`. */
export function parseDescribe(tokens: Tokens): Show {
  const file = parseFileTable(tokens);
  if (file) return { kind: 'describeFile', file };
  const table = tokens.tableName();
  const like = tokens.isName() || tokens.isKind('string') ? tokens.label() : undefined;
  return { kind: 'showColumns', table, full: false, like };
}
