import type { Store } from '@quern/storage';

/** How many requests go to the store at once, where each would otherwise wait out its latency in turn. */
export const REQUESTS_AT_ONCE = 16;

/** Stops at the first group in which a removal fails. */
export async function removeAll(store: Store, keys: readonly string[]): Promise<void> {
  for (let start = 0; start < keys.length; start += REQUESTS_AT_ONCE) {
    const removals = keys.slice(start, start + REQUESTS_AT_ONCE).map((key) => store.remove(key));
    await Promise.allSettled(removals);
    await Promise.all(removals);
  }
}
