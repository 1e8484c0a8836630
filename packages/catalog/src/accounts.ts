import type { Account } from '@quern/core';
import type { Store } from '@quern/storage';
import { CommitLog } from './commit-log.ts';

/** Writes nothing, so a coordinator that is running on the store is not disturbed. */
export const readAccounts = async (store: Store): Promise<readonly Account[]> =>
  (await CommitLog.read(store)).state.snapshot.accounts;
