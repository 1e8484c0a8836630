import { randomUUID } from 'node:crypto';
import { type Catalog, readAccounts } from '@quern/catalog';
import { type Account, FIRST_ROOT, isSameAccount } from '@quern/core';
import { openStore, type StoreLocation } from '@quern/storage';
import type { Accounts } from './accounts.ts';
import { hashOf, matchesSlowHash, slowHashOf } from './passwords.ts';

/** The file is read as the process starts. */
const READ_MS = performance.timeOrigin;

export const hasOpenRoot = (accounts: readonly Account[]): boolean =>
  accounts.some(({ user, passwordHash, isLocked }) => user === 'root' && passwordHash === '' && !isLocked);

/** Reads the catalog without taking it over. */
export const isRootOpen = async (store: StoreLocation): Promise<boolean> =>
  hasOpenRoot(await readAccounts(openStore(store)));

async function isApplied(password: string, { passwordHash, passwordFile }: Account): Promise<boolean> {
  // Without any password, root would be open although the file is given.
  if (passwordHash === '' || !passwordFile) return false;
  // A standby may have read the file before another coordinator applied a newer one.
  const isOutdated = READ_MS < passwordFile.readMs && passwordFile.readMs < Date.now();
  return isOutdated || matchesSlowHash(password, passwordFile.hash);
}

/**
 * Gives root the password of the file, unless the file is as it was at the last start: a restart must not bring back
 * a password that ALTER USER has replaced. A new one is the way back in, so it also undoes a drop, lock or revoke.
 */
export async function applyRootPassword(password: string, catalog: Catalog, accounts: Accounts): Promise<void> {
  const root = catalog.snapshot.accounts.find((account) => isSameAccount(account, FIRST_ROOT));
  if (root && (await isApplied(password, root))) {
    // If it is still the password, this lets every client log in without sending it.
    await accounts.matches(root, Buffer.from(password));
    return;
  }
  const { id = randomUUID(), method = FIRST_ROOT.method, requiresTls = false } = root ?? {};
  const passwordHash = await hashOf(password, method);
  const passwordFile = { hash: await slowHashOf(password), readMs: READ_MS };
  const account: Account = { ...FIRST_ROOT, id, method, requiresTls, passwordHash, passwordFile };
  await catalog.submit([{ kind: 'putAccount', account }]);
  accounts.remember(account, password);
}
