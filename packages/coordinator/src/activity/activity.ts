// Who is connected, what they are running, and what they ran lately.
import type { Client } from '@quern/mysql';
import { StatementCounts } from '../metrics/statement-counts.ts';
import { PreparedQuota } from '../statements/prepared-quota.ts';
import type { Ending, StatementRecord } from './client-statement.ts';
import { Profiles } from './profiles.ts';
import type { StoppableReply } from './stoppable-reply.ts';

const MAX_RECENT_STATEMENTS = 1000;

export interface WatchedSession {
  readonly client: Client;
  readonly database: string | undefined;
  readonly running: { readonly record: StatementRecord; readonly reply: StoppableReply } | undefined;
  /** By `performance.now()`. */
  readonly idleSinceMs: number;
  readonly statementCount: number;
}

export class Activity {
  readonly startMs = performance.now();
  readonly preparedQuota = new PreparedQuota();
  readonly counts = new StatementCounts();
  readonly profiles = new Profiles();
  /** By connection id. */
  readonly sessions = new Map<number, WatchedSession>();
  sessionsOpened = 0;
  private readonly recent: StatementRecord[] = [];
  private oldest = 0;
  private lastEndMs = this.startMs;

  open(session: WatchedSession): void {
    this.sessionsOpened++;
    this.sessions.set(session.client.connectionId, session);
  }

  close(session: WatchedSession): void {
    this.sessions.delete(session.client.connectionId);
  }

  finish(record: StatementRecord, ending: Ending): void {
    record.ending = ending;
    this.lastEndMs = performance.now();
    this.counts.add(record.kind ?? 'invalid', ending.outcome, ending.elapsedMs);
    this.recent[this.oldest] = record;
    this.oldest = (this.oldest + 1) % MAX_RECENT_STATEMENTS;
  }

  /** For how long no client's statement has run. */
  get idleMs(): number {
    return this.sessions.values().some(({ running }) => running) ? 0 : performance.now() - this.lastEndMs;
  }

  running(): StatementRecord[] {
    return [...this.sessions.values()].flatMap(({ running }) => running?.record ?? []);
  }

  /** The recent ones in the order in which they ended, then those that are running. */
  statements(): StatementRecord[] {
    return [...this.recent.slice(this.oldest), ...this.recent.slice(0, this.oldest), ...this.running()];
  }
}
