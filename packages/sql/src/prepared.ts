// PREPARE, EXECUTE and DEALLOCATE, and the placeholders in the text that they run.
import { QuernError } from '@quern/core';
import type { ExpressionNode, Statement } from './ast.ts';
import { parseExpression } from './expression.ts';
import { Tokens } from './tokens.ts';

const MAX_PLACEHOLDERS = 65_535;

export function parsePrepare(tokens: Tokens): Statement {
  const name = tokens.name();
  tokens.expect('FROM');
  return { kind: 'prepare', name, text: parseExpression(tokens) };
}

const parseParameters = (tokens: Tokens): ExpressionNode[] =>
  tokens.accept('USING') ? tokens.list(() => parseExpression(tokens)) : [];

export function parseExecute(tokens: Tokens): Statement {
  if (tokens.accept('IMMEDIATE')) {
    return { kind: 'executeImmediate', text: parseExpression(tokens), parameters: parseParameters(tokens) };
  }
  return { kind: 'execute', name: tokens.name(), parameters: parseParameters(tokens) };
}

export function parseDeallocate(tokens: Tokens): Statement {
  tokens.expect('PREPARE');
  return { kind: 'deallocate', name: tokens.name() };
}

/** The text before, between and after the question marks that are outside quotes and comments. */
export function splitAtPlaceholders(sql: Buffer): Buffer[] {
  const tokens = new Tokens(sql);
  const pieces: Buffer[] = [];
  let start = 0;
  for (let token = tokens.take(); token.kind !== 'end'; token = tokens.take()) {
    if (token.key !== '?') continue;
    if (pieces.push(sql.subarray(start, token.start)) > MAX_PLACEHOLDERS) {
      throw new QuernError(
        'tooManyPlaceholders',
        `Prepared statement contains too many placeholders: the limit is ${MAX_PLACEHOLDERS}`,
      );
    }
    start = token.end;
  }
  return [...pieces, sql.subarray(start)];
}
