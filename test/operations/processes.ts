import type { Connection } from 'mysql2/promise';
import { expect } from 'vitest';
import { rowsOf } from '../support/client.ts';

export const PATIENCE = { timeout: 20_000, interval: 10 };

/** Runs for days. */
export const ENDLESS = 'SELECT SUM(number % 7) FROM numbers(1000000000000000)';

/** Gives the error's code, or 0. */
export const codeOf = (statement: Promise<unknown>): Promise<number | string> =>
  statement.then(
    () => 0,
    (error) => error.errno ?? error.code,
  );

/** The observer gives rows as arrays. Undefined stands for a connection that has gone. */
export async function waitForState(observer: Connection, id: number, state: string | undefined): Promise<void> {
  const stateNow = async () => (await rowsOf(observer, 'SHOW PROCESSLIST')).find((row) => row[0] === id)?.[6];
  await expect.poll(stateNow, PATIENCE).toBe(state);
}
