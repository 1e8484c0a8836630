// Waits that a cancelled statement gives up. The work itself goes on, and its outcome is dropped.
import { addAbortListener } from 'node:events';

/** Enough for a clean-up or a stop that nothing holds up. */
export const GRACE_MS = 250;

/** Rejects with the signal's reason once it has been aborted for `graceMs`. */
export async function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined, graceMs = 0): Promise<T> {
  const { promise, resolve, reject } = Promise.withResolvers<T>();
  work.then(resolve, reject);
  let timer: NodeJS.Timeout | undefined;
  using _listener =
    signal &&
    addAbortListener(signal, () => {
      timer = setTimeout(() => reject(signal.reason), graceMs);
    });
  return await promise.finally(() => clearTimeout(timer));
}
