import assert from 'node:assert';
import type { Reply } from '@quern/mysql';
import { SERVER_ACCOUNT_ID } from '../accounts/accounts.ts';
import { newSessionState } from '../session-state.ts';
import { type Services, StatementContext } from './context.ts';

export const replyToNobody = (signal: AbortSignal): Reply => ({
  signal,
  hasResult: false,
  beginResult() {},
  async sendRows() {},
  requestFile: () => assert.fail('There is no client to send a file'),
});

/** Runs work of the server's own as one statement that has no client. */
export async function runInternally<T>(
  services: Services,
  signal: AbortSignal,
  work: (context: StatementContext) => Promise<T>,
): Promise<T> {
  const state = newSessionState({
    accountId: SERVER_ACCOUNT_ID,
    connectionId: 0,
    user: 'root',
    host: 'localhost',
    port: 0,
    foundRows: false,
    disconnect() {},
  });
  // The queue tells statements apart by their signals.
  const context = new StatementContext(services, state, replyToNobody(AbortSignal.any([signal])));
  try {
    return await work(context);
  } finally {
    await context.end();
  }
}
