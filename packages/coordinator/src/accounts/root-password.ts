import { randomUUID } from 'node:crypto';
import { type Catalog, readAccounts } from '@quern/catalog';
import { type Account, FIRST_ROOT, isSameAccount } from '@quern/core';
import { openStore, type StoreLocation } from '@quern/storage';
import type { Accounts } from './accounts.ts';
import { hashOf, matchesSlowHash, slowHashOf } from './passwords.ts';

/** Reads the catalog without taking it over. */
export async function isRootOpen(store: StoreLocation): Promise<boolean> {
  const accounts = await readAccounts(openStore(store));
  return accounts.some(({ user, passwordHash, isLocked }) => user === 'root' && passwordHash === '' && !isLocked);
}

/**
 * Gives root the password of the file, unless the file is as it was at the last start: a restart must not bring back
 * a password that ALTER USER has replaced. A new one is the way back in, so it also undoes all else about root.
 */
export async function applyRootPassword(password: string, catalog: Catalog, accounts: Accounts): Promise<void> {
  const root = catalog.snapshot.accounts.find((account) => isSameAccount(account, FIRST_ROOT));
  // Without any password, root would be open although the file is given.
  if (root?.passwordHash && root.passwordFileHash && (await matchesSlowHash(password, root.passwordFileHash))) {
    // If it is still the password, this lets every client log in without sending it.
    await accounts.matches(root, Buffer.from(password));
    return;
  }
  const { id = randomUUID(), method = FIRST_ROOT.method } = root ?? {};
  const hashes = { passwordHash: await hashOf(password, method), passwordFileHash: await slowHashOf(password) };
  const account: Account = { ...FIRST_ROOT, id, method, requiresTls: root?.requiresTls ?? false, ...hashes };
  await catalog.submit([{ kind: 'putAccount', account }]);
  accounts.remember(account, password);
}
