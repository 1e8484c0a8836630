import assert from 'node:assert';
import type { Reply } from '@quern/mysql';
import { newSessionState } from '../session-state.ts';
import { type Services, StatementContext } from './context.ts';

/** Runs work of the server's own as one statement that has no client. */
export async function runInternally<T>(
  services: Services,
  signal: AbortSignal,
  work: (context: StatementContext) => Promise<T>,
): Promise<T> {
  const nobody: Reply = {
    signal,
    hasResult: false,
    beginResult() {},
    async sendRows() {},
    requestFile: () => assert.fail('There is no client to send a file'),
  };
  const state = newSessionState({ connectionId: 0, user: 'root', host: 'localhost', foundRows: false });
  const context = new StatementContext(services, state, nobody);
  try {
    return await work(context);
  } finally {
    await context.end();
  }
}
