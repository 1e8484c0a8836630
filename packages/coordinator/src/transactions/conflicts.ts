import { QuernError } from '@quern/core';
import type { SessionState } from '../session-state.ts';

/** A retry holds its tables' turns, so only a failed write or another coordinator calls for a third attempt. */
const MAX_ATTEMPTS = 16;

export const conflict = (reason: string): QuernError =>
  new QuernError('writeConflict', `${reason}; try restarting transaction`);

export const isConflict = (error: unknown): boolean => error instanceof QuernError && error.kind === 'writeConflict';

/** For a statement that commits by itself, whose client need never hear of a conflict. */
export async function retrying<T>(state: SessionState, attempt: (isRetry: boolean) => Promise<T>): Promise<T> {
  for (let count = 1; ; count++) {
    try {
      return await attempt(count > 1);
    } catch (error) {
      if (!isConflict(error) || count === MAX_ATTEMPTS) throw error;
      state.warnings = [];
    }
  }
}
