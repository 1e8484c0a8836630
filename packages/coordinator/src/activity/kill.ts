import { QuernError } from '@quern/core';
import type { Outcome } from '@quern/mysql';
import { bindConstant } from '@quern/planner';
import type { Statement } from '@quern/sql';
import type { StatementContext } from '../statements/context.ts';
import { textOf } from '../variables/session-variables.ts';

/** Doesn't wait. A statement that has already queued its commit goes on, and tells its client that it succeeded. */
export function kill({ target, connectionId }: Statement & { kind: 'kill' }, context: StatementContext): Outcome {
  const { services, state, access, reply } = context;
  const id = textOf(bindConstant(connectionId, context));
  const session = services.activity.sessions.get(Number(id));
  if (!session) throw new QuernError('unknownConnection', `Unknown thread id: ${id}`);
  if (session.client.user !== state.client.user && !access.rights.isAdministrator) {
    throw new QuernError('notOwner', `You are not owner of thread ${id}`);
  }
  session.running?.reply.stop(new QuernError('interrupted', 'Query execution was interrupted'));
  if (target === 'connection') session.client.disconnect();
  reply.signal.throwIfAborted();
  return {};
}
