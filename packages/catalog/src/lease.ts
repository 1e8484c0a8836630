// Lets another process, such as a backup, read a live database. A lease is an empty file whose name begins with the
// time at which it lapses. While one is in force, the coordinator removes no file that was ever committed.
import { randomUUID } from 'node:crypto';
import type { Store } from '@quern/storage';
import { CommitLog } from './commit-log.ts';
import { numberOf } from './keys.ts';
import type { Snapshot } from './snapshot.ts';

const LEASES = 'leases/';
const TERM_MS = 300_000;
const RENEWAL_MS = 60_000;

export interface LeasedSnapshot {
  readonly snapshot: Snapshot;
  release(): Promise<void>;
}

async function takeLease(store: Store): Promise<string> {
  const key = `${LEASES}${Date.now() + TERM_MS}.${randomUUID()}`;
  await store.create(key, []);
  return key;
}

/** The latest snapshot, whose files stay until it is released. Starts no epoch. */
export async function leaseSnapshot(store: Store): Promise<LeasedSnapshot> {
  let key = await takeLease(store);
  let renewal: Promise<unknown> = Promise.resolve();
  const renew = async () => {
    const old = key;
    key = await takeLease(store);
    await store.remove(old);
  };
  // A failed renewal is made up for by the next. At worst the reader finds a file missing, and says so.
  const timer = setInterval(() => {
    renewal = Promise.allSettled([renewal.then(renew)]);
  }, RENEWAL_MS).unref();
  const release = async () => {
    clearInterval(timer);
    await renewal;
    await store.remove(key);
  };
  try {
    return { snapshot: (await CommitLog.read(store)).state.snapshot, release };
  } catch (error) {
    await release();
    throw error;
  }
}

/** Removes the leases that have lapsed, too. */
export async function isLeased(store: Store): Promise<boolean> {
  const [keys, now] = [await store.list(LEASES), Date.now()];
  for (const key of keys) if (numberOf(key) <= now) await store.remove(key);
  return keys.some((key) => numberOf(key) > now);
}
