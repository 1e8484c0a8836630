import { randomUUID } from 'node:crypto';
import { type Catalog, readAccounts } from '@quern/catalog';
import { type Account, FIRST_ROOT, isSameAccount } from '@quern/core';
import { openStore, type StoreLocation } from '@quern/storage';
import type { Accounts } from './accounts.ts';
import { accountFor } from './hosts.ts';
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
  const present = catalog.snapshot.accounts;
  const root = present.find((account) => isSameAccount(account, FIRST_ROOT));
  // A root that was renamed, as to keep it to one host, must not come back under its old name.
  const holder = root ?? present.find(({ passwordFile }) => passwordFile);
  if (holder && (await isApplied(password, holder))) {
    // If it is still the password, this lets every client log in without sending it.
    await accounts.matches(holder, Buffer.from(password));
    return;
  }
  const passwordFile = { hash: await slowHashOf(password), readMs: READ_MS };
  // An account with a closer host would go on taking root's logins on this machine, with the password that was lost.
  const closer = accountFor(present, FIRST_ROOT.user, '127.0.0.1');
  const reset: Account[] = [];
  for (const old of closer && closer !== root ? [root, closer] : [root]) {
    const { id = randomUUID(), host = FIRST_ROOT.host, method = FIRST_ROOT.method, requiresTls = false } = old ?? {};
    const passwordHash = await hashOf(password, method);
    reset.push({ ...FIRST_ROOT, id, host, method, requiresTls, passwordHash, passwordFile });
  }
  await catalog.submit(reset.map((account) => ({ kind: 'putAccount', account })));
  for (const account of reset) accounts.remember(account, password);
}
