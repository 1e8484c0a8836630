// Keys and indexes, in CREATE TABLE and in the statements that add or drop them.
import { notSupported } from '@quern/core';
import type { AlterIndexes, IndexDefinition, KeyPart } from './ast.ts';
import type { Refusals, Tokens } from './tokens.ts';

export const MISSING_CONSTRAINTS: Refusals = {
  FULLTEXT: 'FULLTEXT indexes',
  SPATIAL: 'SPATIAL indexes',
  FOREIGN: 'FOREIGN KEY',
  REFERENCES: 'FOREIGN KEY',
  CHECK: 'CHECK constraints',
};

/** Nothing is stored for an index, so its direction and method change nothing. */
function parseKeyPart(tokens: Tokens): KeyPart {
  tokens.refuse({ '(': 'an expression in an index' });
  const column = tokens.name();
  const prefixLength = tokens.is('(') ? tokens.parenthesized(() => tokens.wholeNumber()) : undefined;
  tokens.acceptAny('ASC', 'DESC');
  return { column, prefixLength };
}

function acceptMethod(tokens: Tokens): boolean {
  if (!tokens.accept('USING')) return false;
  if (!tokens.accept('HASH')) tokens.expect('BTREE');
  return true;
}

function parseKey(tokens: Tokens): Pick<IndexDefinition, 'parts' | 'comment'> {
  const parts = tokens.parenthesized(() => tokens.list(parseKeyPart));
  let comment: string | undefined;
  for (;;) {
    if (tokens.accept('COMMENT')) comment = tokens.string();
    else if (!acceptMethod(tokens) && !tokens.accept('VISIBLE')) break;
  }
  tokens.refuse({ INVISIBLE: 'invisible indexes', KEY_BLOCK_SIZE: 'KEY_BLOCK_SIZE' });
  return { parts, comment };
}

function parseIndexKind(tokens: Tokens): IndexDefinition['kind'] | undefined {
  tokens.refuse(MISSING_CONSTRAINTS);
  if (tokens.acceptPhrase('PRIMARY', 'KEY')) return 'primary';
  const isUnique = tokens.accept('UNIQUE');
  const isIndex = tokens.acceptAny('KEY', 'INDEX');
  if (isUnique) return 'unique';
  return isIndex ? 'plain' : undefined;
}

const parseOptionalName = (tokens: Tokens): string | undefined => (tokens.isName() ? tokens.name() : undefined);

/** A key among a table's columns, if one comes next. */
export function parseIndexDefinition(tokens: Tokens): IndexDefinition | undefined {
  const isConstraint = tokens.accept('CONSTRAINT');
  const constraintName = isConstraint ? parseOptionalName(tokens) : undefined;
  const kind = parseIndexKind(tokens);
  if (isConstraint && (!kind || kind === 'plain')) throw tokens.error('expected PRIMARY KEY or UNIQUE');
  if (!kind) return undefined;
  const name = parseOptionalName(tokens) ?? constraintName;
  acceptMethod(tokens);
  return { kind, name, ...parseKey(tokens) };
}

/** How MySQL is to build an index. Here none is built, and no reader ever waits. */
function acceptBuildOption(tokens: Tokens): boolean {
  if (!tokens.acceptAny('ALGORITHM', 'LOCK')) return false;
  tokens.accept('=');
  if (!tokens.acceptAny('DEFAULT', 'INSTANT', 'INPLACE', 'COPY', 'SHARED', 'EXCLUSIVE')) tokens.expect('NONE');
  return true;
}

/** What follows `CREATE [UNIQUE] INDEX`. */
export function parseCreateIndex(tokens: Tokens, kind: 'unique' | 'plain'): AlterIndexes {
  const name = tokens.name();
  acceptMethod(tokens);
  tokens.expect('ON');
  const table = tokens.tableName();
  const added = [{ kind, name, ...parseKey(tokens) }];
  while (acceptBuildOption(tokens));
  return { kind: 'alterIndexes', table, dropped: [], added };
}

export function parseDropIndex(tokens: Tokens): AlterIndexes {
  const name = tokens.name();
  tokens.expect('ON');
  const table = tokens.tableName();
  while (acceptBuildOption(tokens));
  return { kind: 'alterIndexes', table, dropped: [name], added: [] };
}

export function parseAlter(tokens: Tokens): AlterIndexes {
  const refusal = () => notSupported('the ALTER statement, other than ALTER TABLE to add or drop an index');
  if (!tokens.accept('TABLE')) throw refusal();
  const table = tokens.tableName();
  const dropped: string[] = [];
  const added: IndexDefinition[] = [];
  tokens.list(() => {
    if (acceptBuildOption(tokens)) return;
    const action = tokens.acceptAny('ADD', 'DROP');
    const index = action === 'ADD' ? parseIndexDefinition(tokens) : undefined;
    if (index) added.push(index);
    else if (action === 'DROP' && tokens.acceptPhrase('PRIMARY', 'KEY')) dropped.push('PRIMARY');
    else if (action === 'DROP' && tokens.acceptAny('INDEX', 'KEY')) dropped.push(tokens.name());
    else throw refusal();
  });
  return { kind: 'alterIndexes', table, dropped, added };
}
