// What stops a statement: KILL, and the hint that limits a query's time.
import { notSupported } from '@quern/core';
import type { Statement } from './ast.ts';
import { parseExpression } from './expression.ts';
import type { Tokens } from './tokens.ts';

const HINT_COMMENT = /^\s*\/\*\+(.*?)\*\//s;
const TIME_HINT = /\bMAX_EXECUTION_TIME\s*\(\s*(\d+)\s*\)/i;

export function parseKill(tokens: Tokens): Statement {
  tokens.refuse({ HARD: 'KILL HARD', SOFT: 'KILL SOFT' });
  const target = tokens.acceptAny('QUERY', 'CONNECTION') === 'QUERY' ? 'query' : 'connection';
  if (tokens.is('USER') || tokens.is('ID')) throw notSupported(`KILL by ${tokens.current.key}: give a connection's id`);
  return { kind: 'kill', target, connectionId: parseExpression(tokens) };
}

/** Just after the word SELECT. The other hints are advice to MySQL's optimiser, which changes no result. */
export function parseTimeHint(tokens: Tokens): { maxExecutionMs: number } | undefined {
  const hints = HINT_COMMENT.exec(tokens.blanksBefore())?.[1];
  const digits = hints && TIME_HINT.exec(hints)?.[1];
  return digits ? { maxExecutionMs: Number(digits) } : undefined;
}
