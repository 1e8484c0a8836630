import { QuernError } from '@quern/core';
import type { Client, ClientSession, Outcome, Reply } from '@quern/mysql';
import { parse, type Statement } from '@quern/sql';
import { usableDatabase } from './accounts/authorize.ts';
import { newSessionState, type SessionState } from './session-state.ts';
import { type Services, StatementContext } from './statements/context.ts';
import { execute } from './statements/execute.ts';
import { endTransaction } from './transactions/control.ts';
import { unlockTables } from './transactions/table-locks.ts';
import { removeUnusedFiles } from './transactions/uncommitted-files.ts';

/** Runs one client's statements, one at a time. */
export class Session implements ClientSession {
  private readonly services: Services;
  private state: SessionState;

  constructor(services: Services, client: Client) {
    this.services = services;
    this.state = newSessionState(client);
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
    this.close();
    this.state = newSessionState(this.state.client, this.state.database);
  }

  close(): void {
    const { services, state } = this;
    endTransaction(state);
    unlockTables(state);
    state.temporaryTables = [];
    void removeUnusedFiles(services, state);
  }

  async query(sql: Buffer, reply: Reply): Promise<Outcome> {
    const { services, state } = this;
    const startMs = performance.now();
    const context = new StatementContext(services, state, reply);
    let statement: Statement | undefined;
    let failure: QuernError | undefined;
    try {
      statement = parse(sql);
      if (statement.kind !== 'showWarnings') state.warnings = [];
      const outcome = await execute(statement, context);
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
      if (statement?.kind === 'dropTable') await services.catalog.whenCollected();
      this.log(context.queryId, statement, performance.now() - startMs, failure);
    }
  }

  /** Leaves out the statement's text, and the messages that may quote it, since it can hold a password. */
  private log(queryId: string, statement: Statement | undefined, elapsedMs: number, failure?: QuernError): void {
    const { logger } = this.services;
    const fields = {
      queryId,
      connectionId: this.state.client.connectionId,
      statement: statement?.kind,
      elapsedMs: Math.round(elapsedMs * 100) / 100,
      errorCode: failure?.code,
    };
    if (failure?.kind === 'internal') logger.error({ ...fields, err: failure }, 'query failed');
    else logger.info(fields, failure ? 'query failed' : 'query finished');
  }
}
