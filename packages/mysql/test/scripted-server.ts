import { tmpdir } from 'node:os';
import { CACHING_SHA2_PASSWORD, chunkOf, NATIVE_PASSWORD, QuernError, type SqlType, type Value } from '@quern/core';
import { onTestFinished } from 'vitest';
import {
  type Applicant,
  type ClientSession,
  type Credentials,
  DEFAULT_LIMITS,
  digestOf,
  type Limits,
  listen,
  type Reply,
  type ServerTls,
  type Timeouts,
} from '../src/index.ts';

export const PASSWORDS: Record<string, string> = { root: '', ann: 'sécret' };

function credentialsOf({ user }: Applicant): Credentials {
  const password = PASSWORDS[user] ?? '';
  const digestUnder = (method: Credentials['method']) => (password ? digestOf(password, method) : undefined);
  return {
    method: NATIVE_PASSWORD,
    hasPassword: password !== '',
    digests: {
      [NATIVE_PASSWORD]: digestUnder(NATIVE_PASSWORD),
      [CACHING_SHA2_PASSWORD]: digestUnder(CACHING_SHA2_PASSWORD),
    },
    matches: async (given) => given.toString() === password,
    admit: () => (Object.hasOwn(PASSWORDS, user) ? { accountId: user, isAdministrator: user === 'root' } : undefined),
  };
}

/** Serves `query` on a free port until the test ends. */
export async function serve(query: ClientSession['query'], limits: Partial<Limits & Timeouts> = {}, tls?: ServerTls) {
  const calls: string[] = [];
  const session: ClientSession = {
    timeouts: { idleMs: 60_000, readMs: 60_000, writeMs: 60_000, ...limits },
    autocommit: true,
    isInTransaction: false,
    warningCount: 0,
    database: undefined,
    isLatin1: false,
    query,
    prepare: async (sql) => ({ parameterCount: 0, columns: [], execute: (_, reply) => query(sql, reply), close() {} }),
    columnsOf: async () => [],
    statistics: () => '',
    reset: () => calls.push('reset'),
    close() {},
    useDatabase(name) {
      if (name === 'missing') throw new QuernError('unknownDatabase', `Unknown database '${name}'`);
      calls.push(`use ${name}`);
    },
  };
  const server = await listen(
    { serverVersion: '8.0.33-test', tempDir: tmpdir(), credentialsOf, openSession: () => session },
    { host: '127.0.0.1', port: 0 },
    { ...DEFAULT_LIMITS, ...limits },
    tls,
  );
  onTestFinished(() => server.close());
  return { ...server, calls };
}

export async function sendTable(reply: Reply, types: SqlType[], rows: Value[][]) {
  reply.beginResult(types.map((type, index) => ({ name: `c${index}`, type })));
  await reply.sendRows(chunkOf(types, rows));
  return {};
}
