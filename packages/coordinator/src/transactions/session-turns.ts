import { QuernError, rowConflict, type Table } from '@quern/core';
import type { StatementContext } from '../statements/context.ts';
import type { TurnRequest } from './turns.ts';

/** The turns that one session holds. It never waits for more while it has some. */
export interface HeldTurns {
  readonly requests: readonly TurnRequest[];
  /** Set where LOCK TABLES took them. */
  readonly unlock?: () => void;
}

export function checkMayWrite({ id, name }: Table, held: HeldTurns | undefined): void {
  if (!held) return;
  const turn = held.requests.find(({ tableId }) => tableId === id);
  if (turn?.isShared) {
    throw new QuernError('tableLockedForRead', `Table '${name}' was locked with a READ lock and can't be updated`);
  }
  if (turn) return;
  // A statement that is being retried finds that its table has been replaced.
  if (!held.unlock) throw rowConflict();
  throw new QuernError('tableNotLocked', `Table '${name}' was not locked with LOCK TABLES`);
}

/** No other session commits to the tables while `work` runs. */
export async function takeTurns<T>(
  tables: readonly Table[],
  { services, state, reply }: StatementContext,
  work: () => Promise<T>,
): Promise<T> {
  if (state.turns) {
    for (const table of tables) checkMayWrite(table, state.turns);
    return work();
  }
  const requests = [...new Set(tables.map(({ id }) => id))].map((tableId) => ({ tableId }));
  const release = await services.turns.take(requests, reply.signal);
  if (requests.length > 0) state.turns = { requests };
  try {
    return await work();
  } finally {
    state.turns = undefined;
    release();
  }
}
