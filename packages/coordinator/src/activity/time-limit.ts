// max_execution_time. As in MySQL, it limits only a SELECT that is a statement of its own.
import { QuernError } from '@quern/core';
import type { Outcome } from '@quern/mysql';
import type { Select } from '@quern/sql';
import type { StatementContext } from '../statements/context.ts';
import { StoppableReply } from './stoppable-reply.ts';

/** A timer of Node's with a longer delay would fire at once. It is nearly 25 days. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** Only the hint after the first SELECT counts. */
function hintOf({ maxExecutionMs, body }: Select): number | undefined {
  if (body.kind === 'compound') return hintOf(body.first);
  return body.kind === 'select' ? hintOf(body) : maxExecutionMs;
}

export function withTimeLimit(
  statement: Select,
  context: StatementContext,
  run: (context: StatementContext) => Promise<Outcome>,
): Promise<Outcome> {
  const limitMs = hintOf(statement) || context.state.variables.maxExecutionMs;
  if (limitMs === 0) return run(context);
  const reply = new StoppableReply(context.reply);
  const message = 'Query execution was interrupted, maximum statement execution time exceeded';
  const timer = setTimeout(() => reply.stop(new QuernError('queryTimeout', message)), Math.min(limitMs, MAX_TIMER_MS));
  return run(context.replyingTo(reply)).finally(() => clearTimeout(timer));
}
