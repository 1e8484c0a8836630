// SHOW PROCESSLIST and SHOW STATUS. They need no worker, so they answer however busy or broken the cluster is.
import { INT, UNSIGNED_BIGINT } from '@quern/core';
import type { StatementContext } from '../statements/context.ts';
import type { Listing } from '../statements/listing.ts';
import { processesOf } from './processes.ts';

const BRIEF_TEXT = /^.{0,100}/su;

export function listProcesses(full: boolean, context: StatementContext): Listing {
  const id = { name: 'Id', type: UNSIGNED_BIGINT };
  return {
    columns: [id, 'User', 'Host', 'db', 'Command', { name: 'Time', type: INT }, 'State', 'Info'],
    rows: processesOf(context).map(({ id, user, host, database, command, seconds, state, text }) => {
      const info = full ? text : text?.match(BRIEF_TEXT)?.[0];
      return [BigInt(id), user, host, database ?? null, command, BigInt(seconds), state, info ?? null];
    }),
  };
}

export function listStatus(scope: 'session' | 'global', { services: { activity }, state }: StatementContext): Listing {
  const own = scope === 'session' ? activity.sessions.get(state.client.connectionId) : undefined;
  const running = activity.running().length;
  const statements = activity.counts.total + running;
  const status = {
    Connections: activity.sessionsOpened,
    Queries: statements,
    Questions: own?.statementCount ?? statements,
    Ssl_cipher: own?.client.tls?.cipher ?? '',
    Ssl_version: own?.client.tls?.version ?? '',
    Threads_connected: activity.sessions.size,
    Threads_running: running,
    Uptime: Math.floor((performance.now() - activity.startMs) / 1000),
  };
  return {
    columns: ['Variable_name', 'Value'],
    rows: Object.entries(status).map(([name, value]) => [name, `${value}`]),
  };
}
