// The process list, and what else one user may see of others' work.
import { HIDDEN, textToShow } from '@quern/sql';
import type { StatementContext } from '../statements/context.ts';
import { MAX_TEXT_BYTES, type StatementRecord } from './client-statement.ts';

export interface Process {
  readonly id: number;
  readonly user: string;
  readonly host: string;
  readonly database: string | undefined;
  readonly command: 'Query' | 'Sleep' | 'Killed';
  /** Since the statement began, or the last one ended. */
  readonly seconds: number;
  readonly state: string;
  readonly text: string | undefined;
}

export function visibleTo({ access, state }: StatementContext): (work: Pick<StatementRecord, 'client'>) => boolean {
  const seesAll = access.rights.has('PROCESS');
  return ({ client }) => seesAll || client.user === state.client.user;
}

export const shownText = ({ text }: StatementRecord): string => textToShow(Buffer.from(text), MAX_TEXT_BYTES);

/** A message may quote the part of its statement that is hidden. */
export function shownError(record: StatementRecord): string | undefined {
  const message = record.ending?.errorMessage;
  return message && shownText(record).endsWith(HIDDEN) ? message.replace(/['"].*/s, HIDDEN) : message;
}

export const stateOf = ({ ending, usage }: StatementRecord): string => ending?.outcome ?? usage.wait ?? 'running';

export function processesOf(context: StatementContext): Process[] {
  const nowMs = performance.now();
  const sessions = [...context.services.activity.sessions.values()].filter(visibleTo(context));
  return sessions.map(({ client, database, running, idleSinceMs }) => ({
    id: client.connectionId,
    user: client.user,
    host: `${client.host}:${client.port}`,
    database,
    command: running?.reply.signal.aborted ? 'Killed' : running ? 'Query' : 'Sleep',
    seconds: Math.floor((nowMs - (running?.record.startMs ?? idleSinceMs)) / 1000),
    state: running ? stateOf(running.record) : '',
    text: running && shownText(running.record),
  }));
}
