import { QuernError } from '@quern/core';
import type { Client, ClientSession, Outcome, Reply } from '@quern/mysql';
import { parse, type Statement } from '@quern/sql';
import { dropTemporaryTables, knownDatabase, newSessionState, type SessionState } from './session-state.ts';
import { type Services, StatementContext } from './statements/context.ts';
import { execute } from './statements/execute.ts';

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

  get warningCount(): number {
    return this.state.warnings.length;
  }

  useDatabase(name: string): void {
    this.state.database = knownDatabase(this.services.catalog.snapshot, name);
  }

  reset(): void {
    this.close();
    this.state = newSessionState(this.state.client, this.state.database);
  }

  close(): void {
    void dropTemporaryTables(this.state.temporaryTables, this.state, this.services.catalog);
  }

  async query(sql: Buffer, reply: Reply): Promise<Outcome> {
    const { services, state } = this;
    const startMs = performance.now();
    const held = services.catalog.hold();
    const context = new StatementContext(services, state, held.snapshot, reply);
    let statement: Statement | undefined;
    let failure: QuernError | undefined;
    try {
      statement = parse(sql);
      if (statement.kind !== 'showWarnings') state.warnings = [];
      return await execute(statement, context);
    } catch (error) {
      failure = QuernError.from(error);
      state.warnings = [{ level: 'Error', error: failure }];
      throw failure;
    } finally {
      held.release();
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
