import { chunkOf, QuernError, type SqlType, type Value } from '@quern/core';
import { onTestFinished } from 'vitest';
import { type ClientSession, DEFAULT_LIMITS, type Limits, listen, type Reply, type Timeouts } from '../src/index.ts';

export const PASSWORDS: Record<string, string> = { root: '', ann: 'sécret' };

/** Serves `query` on a free port until the test ends. */
export async function serve(query: ClientSession['query'], limits: Partial<Limits & Timeouts> = {}) {
  const calls: string[] = [];
  const session: ClientSession = {
    timeouts: { idleMs: 60_000, readMs: 60_000, writeMs: 60_000, ...limits },
    autocommit: true,
    isInTransaction: false,
    warningCount: 0,
    query,
    reset: () => calls.push('reset'),
    close() {},
    useDatabase(name) {
      if (name === 'missing') throw new QuernError('unknownDatabase', `Unknown database '${name}'`);
      calls.push(`use ${name}`);
    },
  };
  const server = await listen(
    { serverVersion: '8.0.33-test', passwordOf: (user) => PASSWORDS[user], openSession: () => session },
    { host: '127.0.0.1', port: 0 },
    { ...DEFAULT_LIMITS, ...limits },
  );
  onTestFinished(() => server.close());
  return { port: server.port, calls };
}

export async function sendTable(reply: Reply, types: SqlType[], rows: Value[][]) {
  reply.beginResult(types.map((type, index) => ({ name: `c${index}`, type })));
  await reply.sendRows(chunkOf(types, rows));
  return {};
}
