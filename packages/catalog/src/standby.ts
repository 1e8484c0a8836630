// How a standby finds out that no coordinator leads. It leaves an empty file in the store, and the leader answers by
// removing it. So no clocks are compared, and a leader without a standby writes nothing.
import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type { Store } from '@quern/storage';

const QUESTIONS = 'standby/';
/** How a question ends, which tells it from a store's unfinished file. Workers have turned to a standby that is sought. */
const [WAITING, SOUGHT] = ['.waiting', '.sought'];
const LOOK_INTERVAL_MS = 500;
/** Counted, not timed, so that neither a paused standby nor a store that is down makes the leader seem dead. */
const UNANSWERED_LOOKS = 10;

/** A leader that workers cannot reach gives way to a standby that they can. */
export async function answerStandbys(store: Store, hasWorkers: boolean): Promise<void> {
  for (const key of await store.list(QUESTIONS)) {
    if (key.endsWith(WAITING) || (hasWorkers && key.endsWith(SOUGHT))) await store.remove(key);
  }
}

async function isAnswered(store: Store, isSought: boolean): Promise<boolean> {
  const key = QUESTIONS + randomUUID() + (isSought ? SOUGHT : WAITING);
  await store.create(key, []);
  for (let look = 0; look < UNANSWERED_LOOKS; look++) {
    await setTimeout(LOOK_INTERVAL_MS);
    if (!(await store.read(key))) return true;
  }
  await store.remove(key);
  return false;
}

export interface StandbyOptions {
  /** Whether workers are asking to join this coordinator. */
  isSought(): boolean;
  onError(error: unknown): void;
}

/** Resolves when this coordinator should take over. */
export async function waitForVacancy(store: Store, { isSought, onError }: StandbyOptions): Promise<void> {
  for (;;) {
    try {
      if (!(await isAnswered(store, isSought()))) return;
    } catch (error) {
      onError(error);
      await setTimeout(UNANSWERED_LOOKS * LOOK_INTERVAL_MS);
    }
  }
}
