import type { Assignment, Insert, OnDuplicate, ValueNode } from './ast.ts';
import { parseColumnAssignment } from './change.ts';
import { parseValue } from './expression.ts';
import { parseQuery, startsQuery } from './select.ts';
import type { Tokens } from './tokens.ts';

export function parseAssignment(tokens: Tokens): Assignment {
  const column = tokens.name();
  if (!tokens.accept(':=')) tokens.expect('=');
  return { column, value: parseValue(tokens) };
}

function parseRow(tokens: Tokens): ValueNode[] {
  tokens.accept('ROW');
  return tokens.parenthesized(() => (tokens.is(')') ? [] : tokens.list(parseValue)));
}

function parseRows(tokens: Tokens): Pick<Insert, 'columns' | 'source'> {
  if (tokens.accept('SET')) {
    const assignments = tokens.list(parseAssignment);
    return {
      columns: assignments.map(({ column }) => column),
      source: { kind: 'values', rows: [assignments.map(({ value }) => value)] },
    };
  }
  const hasColumns = tokens.is('(') && !startsQuery(tokens.peek().key);
  const columns = hasColumns ? tokens.parenthesized(() => (tokens.is(')') ? undefined : tokens.names())) : undefined;
  if (tokens.acceptAny('VALUES', 'VALUE')) return { columns, source: { kind: 'values', rows: tokens.list(parseRow) } };
  return { columns, source: parseQuery(tokens) };
}

function parseAlias(tokens: Tokens): OnDuplicate['alias'] {
  if (!tokens.accept('AS')) return undefined;
  return { name: tokens.name(), columns: tokens.is('(') ? tokens.parenthesized(() => tokens.names()) : undefined };
}

function parseTarget(tokens: Tokens): Pick<Insert, 'kind' | 'table' | 'columns' | 'source'> {
  tokens.accept('INTO');
  const table = tokens.tableName();
  tokens.refuse({ PARTITION: 'partitions' });
  return { kind: 'insert', table, ...parseRows(tokens) };
}

export function parseInsert(tokens: Tokens): Insert {
  tokens.acceptAny('LOW_PRIORITY', 'DELAYED', 'HIGH_PRIORITY');
  const duplicates = tokens.accept('IGNORE') ? ({ kind: 'ignore' } as const) : undefined;
  const target = parseTarget(tokens);
  const alias = target.source.kind === 'values' ? parseAlias(tokens) : undefined;
  const onDuplicate = tokens.acceptPhrase('ON', 'DUPLICATE', 'KEY', 'UPDATE')
    ? { alias, assignments: tokens.list(parseColumnAssignment) }
    : undefined;
  tokens.refuse({ RETURNING: 'RETURNING' });
  return { ...target, duplicates, onDuplicate };
}

function parseReplace(tokens: Tokens): Insert {
  tokens.acceptAny('LOW_PRIORITY', 'DELAYED');
  const target = parseTarget(tokens);
  tokens.refuse({ RETURNING: 'RETURNING' });
  return { ...target, duplicates: { kind: 'replace' } };
}

export const INSERT_STATEMENTS = { INSERT: parseInsert, REPLACE: parseReplace };
