import { type QuernError, unlessAborted } from '@quern/core';

/** Waits for the client, but no longer than its statement lives, nor than the session's timeout. */
export async function waitForClient<T>(
  event: Promise<T>,
  signal: AbortSignal,
  timeoutMs: number,
  timeoutError: () => QuernError,
): Promise<T> {
  const { promise, resolve, reject } = Promise.withResolvers<T>();
  event.then(resolve, reject);
  using _timer = setTimeout(() => reject(timeoutError()), timeoutMs);
  return await unlessAborted(promise, signal);
}
