import type { Assignment, Insert, ValueNode } from './ast.ts';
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

export function parseInsert(tokens: Tokens): Insert {
  tokens.acceptAny('LOW_PRIORITY', 'DELAYED', 'HIGH_PRIORITY');
  tokens.refuse({ IGNORE: 'INSERT IGNORE' });
  tokens.accept('INTO');
  const table = tokens.tableName();
  tokens.refuse({ PARTITION: 'partitions' });
  const rows = parseRows(tokens);
  tokens.refuse({ ON: 'ON DUPLICATE KEY UPDATE', AS: 'row aliases', RETURNING: 'RETURNING' });
  return { kind: 'insert', table, ...rows };
}

export const INSERT_STATEMENTS = { INSERT: parseInsert };
