// Statements that are given as text. Each run parses the text anew, with its parameters written in as literals.
import { type Literal, MAX_STRING_BYTES, QuernError } from '@quern/core';
import type { Outcome } from '@quern/mysql';
import { bindConstant } from '@quern/planner';
import { type ExpressionNode, parse, type Statement, splitAtPlaceholders } from '@quern/sql';
import type { PreparedStatement } from '../session-state.ts';
import { textOf } from '../variables/session-variables.ts';
import type { StatementContext } from './context.ts';
import { quoteText } from './table-text.ts';

/** Room for the longest string in hexadecimal. One variable can be given for every parameter. */
const MAX_PARAMETERS_LENGTH = 3 * MAX_STRING_BYTES;

const UNPREPARABLE: readonly Statement['kind'][] = ['prepare', 'execute', 'executeImmediate', 'deallocate'];

function sqlOf(parameter: Literal): string {
  const { value, type } = parameter;
  if (value === null || type.kind === 'integer' || type.kind === 'decimal') return textOf(parameter);
  if (typeof value === 'number') return value.toExponential();
  if (type.kind === 'date' || type.kind === 'time') return `${type.kind} '${textOf(parameter)}'`;
  if (type.kind === 'datetime') return `timestamp '${textOf(parameter)}'`;
  const isBinary = type.kind === 'string' && type.binary && value instanceof Uint8Array;
  return isBinary ? `_binary X'${Buffer.from(value).toString('hex')}'` : quoteText(textOf(parameter));
}

function parseWith({ pieces }: PreparedStatement, values: readonly string[]): Statement {
  const parts = pieces.flatMap((piece, index) =>
    index === 0 ? [piece] : [Buffer.from(` ${values[index - 1]} `), piece],
  );
  const statement = parse(Buffer.concat(parts));
  if (UNPREPARABLE.includes(statement.kind)) {
    throw new QuernError('unpreparable', 'PREPARE, EXECUTE and DEALLOCATE cannot be prepared');
  }
  return statement;
}

export function preparedFrom(text: ExpressionNode, context: StatementContext): PreparedStatement {
  const constant = bindConstant(text, context);
  const sql = constant.value instanceof Uint8Array ? Buffer.from(constant.value) : Buffer.from(textOf(constant));
  return { pieces: splitAtPlaceholders(sql), database: context.session.database };
}

/** As in MySQL, an earlier statement of the name is lost even if the new one has an error. */
export function prepare(name: string, text: ExpressionNode, context: StatementContext): Outcome {
  const { preparedStatements } = context.state;
  preparedStatements.delete(name.toLowerCase());
  const prepared = preparedFrom(text, context);
  parseWith(prepared, Array(prepared.pieces.length - 1).fill('1'));
  preparedStatements.set(name.toLowerCase(), prepared);
  return { info: 'Statement prepared' };
}

export function preparedNamed(name: string, command: string, { state }: StatementContext): PreparedStatement {
  const prepared = state.preparedStatements.get(name.toLowerCase());
  if (prepared) return prepared;
  throw new QuernError('unknownStatement', `Unknown prepared statement handler (${name}) given to ${command}`);
}

export function deallocate(name: string, context: StatementContext): Outcome {
  preparedNamed(name, 'DEALLOCATE PREPARE', context);
  context.state.preparedStatements.delete(name.toLowerCase());
  return {};
}

export function withParameters(
  prepared: PreparedStatement,
  parameters: readonly ExpressionNode[],
  context: StatementContext,
): Statement {
  const wanted = prepared.pieces.length - 1;
  if (parameters.length !== wanted) {
    throw new QuernError('badArguments', `Incorrect arguments to EXECUTE: ${parameters.length} given for ${wanted}`);
  }
  let totalLength = 0;
  const values = parameters.map((parameter) => {
    const sql = sqlOf(bindConstant(parameter, context));
    totalLength += sql.length;
    if (totalLength <= MAX_PARAMETERS_LENGTH) return sql;
    throw new QuernError('tooMuchWork', `The parameters are longer than ${MAX_PARAMETERS_LENGTH} characters in all`);
  });
  return parseWith(prepared, values);
}
