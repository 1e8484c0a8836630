import { setImmediate } from 'node:timers/promises';
import { QuernError } from '@quern/core';
import type { Client, ClientSession, Outcome, Reply } from '@quern/mysql';
import { parse, type Statement } from '@quern/sql';
import { usableDatabase } from './accounts/authorize.ts';
import type { WatchedSession } from './activity/activity.ts';
import { endingOf, MAX_TEXT_BYTES, type StatementRecord, WatchedReply } from './activity/client-statement.ts';
import { newSessionState, type SessionState } from './session-state.ts';
import { type Services, StatementContext } from './statements/context.ts';
import { execute } from './statements/execute.ts';
import { endTransaction } from './transactions/control.ts';
import { unlockTables } from './transactions/table-locks.ts';
import { removeUnusedFiles } from './transactions/uncommitted-files.ts';

/** Other clients get a turn between the parsing and the planning of a longer one. */
const LONG_STATEMENT_BYTES = 1 << 20;

/** Runs one client's statements, one at a time. */
export class Session implements ClientSession, WatchedSession {
  readonly client: Client;
  running: WatchedSession['running'];
  idleSinceMs = performance.now();
  statementCount = 0;
  protected readonly services: Services;
  protected state: SessionState;

  constructor(services: Services, client: Client) {
    this.services = services;
    this.client = client;
    this.state = newSessionState(client);
    services.activity.open(this);
  }

  get database(): string | undefined {
    return this.state.database;
  }

  get autocommit(): boolean {
    return this.state.variables.autocommit;
  }

  get timeouts(): ClientSession['timeouts'] {
    return this.state.variables.timeouts;
  }

  get isInTransaction(): boolean {
    return this.state.transaction !== undefined;
  }

  get warningCount(): number {
    return this.state.warnings.reduce((sum, { count = 1 }) => sum + count, 0);
  }

  useDatabase(name: string): void {
    const { accounts, catalog } = this.services;
    this.state.database = usableDatabase(accounts.activeRightsOf(this.state.client.accountId), catalog.snapshot, name);
  }

  reset(): void {
    this.release();
    this.state = newSessionState(this.state.client, this.state.database);
  }

  close(): void {
    this.release();
    this.services.activity.close(this);
  }

  async query(sql: Buffer, clientReply: Reply): Promise<Outcome> {
    const { services, state } = this;
    const startMs = performance.now();
    const { connectionId, user, host } = this.client;
    const reply: WatchedReply = new WatchedReply(clientReply, () => context.resources.usage);
    const context = new StatementContext(services, state, reply);
    const record: StatementRecord = {
      queryId: context.queryId,
      // The client itself would keep its socket for as long as the record is kept.
      client: { connectionId, user, host },
      database: state.database,
      text: sql.toString('utf8', 0, MAX_TEXT_BYTES),
      startedAtMs: Date.now(),
      startMs,
      usage: context.resources.usage,
    };
    this.running = { record, reply };
    this.statementCount++;
    let failure: QuernError | undefined;
    try {
      const statement = parse(sql);
      record.kind = statement.kind;
      if (sql.length > LONG_STATEMENT_BYTES) await setImmediate();
      if (statement.kind !== 'showWarnings') state.warnings = [];
      const outcome = await this.execute(statement, context);
      record.usage.rows ||= outcome.affectedRows ?? 0;
      state.rowCount = reply.hasResult ? -1 : (outcome.affectedRows ?? 0);
      return outcome;
    } catch (error) {
      failure = QuernError.from(error);
      state.warnings = [{ level: 'Error', error: failure }];
      state.rowCount = -1;
      throw failure;
    } finally {
      await context.end();
      // After a PURGE, the next statement must find the room.
      if (record.kind === 'dropTable') await services.catalog.whenCollected();
      this.running = undefined;
      this.idleSinceMs = performance.now();
      const ending = endingOf(this.idleSinceMs - startMs, failure, reply.signal);
      services.activity.finish(record, ending);
      this.log(record, ending.elapsedMs, failure);
    }
  }

  protected execute(statement: Statement, context: StatementContext): Promise<Outcome> {
    return execute(statement, context);
  }

  private release(): void {
    const { services, state } = this;
    endTransaction(state);
    unlockTables(state);
    state.temporaryTables = [];
    void removeUnusedFiles(services, state);
  }

  /** Leaves out the statement's text, and the messages that may quote it, since it can hold a password. */
  private log({ queryId, client, kind }: StatementRecord, elapsedMs: number, failure?: QuernError): void {
    const { logger } = this.services;
    const fields = {
      queryId,
      connectionId: client.connectionId,
      statement: kind,
      elapsedMs: Math.round(elapsedMs * 100) / 100,
      errorCode: failure?.code,
    };
    if (failure?.kind === 'internal') logger.error({ ...fields, err: failure }, 'query failed');
    else logger.info(fields, failure ? 'query failed' : 'query finished');
  }
}
