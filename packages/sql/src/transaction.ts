import type { Statement } from './ast.ts';
import type { Tokens } from './tokens.ts';

function parseTransaction(tokens: Tokens, kind: 'begin' | 'commit' | 'rollback'): Statement {
  tokens.accept('WORK');
  tokens.refuse({
    TO: 'savepoints',
    AND: 'AND CHAIN',
    RELEASE: 'RELEASE',
    READ: 'access modes',
    WITH: 'WITH CONSISTENT SNAPSHOT',
  });
  return { kind };
}

export const TRANSACTION_STATEMENTS: Readonly<Record<string, (tokens: Tokens) => Statement>> = {
  START: (tokens) => {
    tokens.expect('TRANSACTION');
    return parseTransaction(tokens, 'begin');
  },
  BEGIN: (tokens) => parseTransaction(tokens, 'begin'),
  COMMIT: (tokens) => parseTransaction(tokens, 'commit'),
  ROLLBACK: (tokens) => parseTransaction(tokens, 'rollback'),
};
