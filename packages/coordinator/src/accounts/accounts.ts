// Who may log in, and with what rights. The catalog has the accounts, and this only what follows from them.
import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import type { Catalog } from '@quern/catalog';
import {
  type Account,
  type AccountName,
  CACHING_SHA2_PASSWORD,
  FIRST_ROOT,
  isSameAccount,
  NATIVE_PASSWORD,
  QuernError,
} from '@quern/core';
import { type Applicant, accessDenied, type Credentials, digestOf, type Identity } from '@quern/mysql';
import { accountFor, isLoopbackAddress } from './hosts.ts';
import { matchesSlowHash, nativeDigestIn } from './passwords.ts';
import { labelOf, Rights } from './rights.ts';

/** That of the server's own statements. No client can log in as it. */
export const SERVER_ACCOUNT_ID = 'server';
export const SERVER_RIGHTS = new Rights({ ...FIRST_ROOT, id: SERVER_ACCOUNT_ID });
const NO_RIGHTS = new Rights({ ...FIRST_ROOT, id: '', user: '', grants: [] });

const lockedError = (account: AccountName): QuernError =>
  new QuernError('accountLocked', `Access denied for user ${labelOf(account)}. Account is locked.`);

export class Accounts {
  private readonly catalog: Catalog;
  private readonly decoyKey = randomBytes(16);
  /** By account id. What the quick form of caching_sha2_password checks, which is never stored. */
  private readonly digests = new Map<string, { readonly passwordHash: string; readonly digest: Buffer }>();
  private readonly rights = new WeakMap<Account, Rights>();
  private indexed?: readonly Account[];
  private byId = new Map<string, Account>();

  constructor(catalog: Catalog) {
    this.catalog = catalog;
  }

  /** As they are now. An account that has been dropped has none. */
  rightsOf(accountId: string): Rights {
    if (accountId === SERVER_ACCOUNT_ID) return SERVER_RIGHTS;
    const account = this.index().get(accountId);
    if (!account) return NO_RIGHTS;
    const rights = this.rights.get(account) ?? new Rights(account);
    this.rights.set(account, rights);
    return rights;
  }

  rightsOfName(name: AccountName): Rights | undefined {
    const account = this.catalog.snapshot.accounts.find((other) => isSameAccount(other, name));
    return account && this.rightsOf(account.id);
  }

  /** For a session, which can do no more once its account is dropped or locked. */
  activeRightsOf(accountId: string): Rights {
    const rights = this.rightsOf(accountId);
    if (rights === NO_RIGHTS) throw new QuernError('accessDenied', "Access denied: this session's account was dropped");
    if (rights.account.isLocked) throw lockedError(rights.account);
    return rights;
  }

  /** A stranger goes through the steps of some real account, always the same one, so that they don't give it away. */
  credentialsOf({ user, host, isSecure }: Applicant): Credentials {
    const { accounts } = this.catalog.snapshot;
    const own = accountFor(accounts, user, host);
    const decoy = createHmac('sha256', this.decoyKey).update(user).digest().readUInt32LE();
    const account = own ?? accounts[decoy % accounts.length] ?? FIRST_ROOT;
    const { method, passwordHash } = account;
    const hasPassword = passwordHash !== '';
    const admit = (): Identity | undefined => {
      if (!own || (own.requiresTls && !isSecure) || (!hasPassword && !isLoopbackAddress(host))) return undefined;
      if (own.isLocked) throw lockedError(own);
      return { accountId: own.id, isAdministrator: this.rightsOf(own.id).isAdministrator };
    };
    const digests = {
      [NATIVE_PASSWORD]: hasPassword && method === NATIVE_PASSWORD ? nativeDigestIn(passwordHash) : undefined,
      [CACHING_SHA2_PASSWORD]: this.rememberedDigestOf(account),
    };
    return { method, hasPassword, digests, matches: (password) => this.matches(account, password), admit };
  }

  /** For a client that sends the password itself. */
  async authenticate({ password, ...applicant }: Applicant & { readonly password: string }): Promise<Identity> {
    const { matches, admit } = this.credentialsOf(applicant);
    const identity = (await matches(Buffer.from(password))) && admit();
    if (!identity) throw accessDenied(applicant, password !== '');
    return identity;
  }

  async matches(account: Account, password: Buffer): Promise<boolean> {
    const { method, passwordHash } = account;
    if (passwordHash === '' || password.length === 0) return passwordHash === '' && password.length === 0;
    const remembered = this.rememberedDigestOf(account);
    if (remembered) return timingSafeEqual(remembered, digestOf(password, CACHING_SHA2_PASSWORD));
    const isRight =
      method === NATIVE_PASSWORD
        ? timingSafeEqual(nativeDigestIn(passwordHash), digestOf(password, method))
        : await matchesSlowHash(password, passwordHash);
    if (isRight) this.remember(account, password);
    return isRight;
  }

  /** Spares the account's next login the slow hash, and the need to send its password. */
  remember({ id, passwordHash }: Account, password: string | Buffer): void {
    if (passwordHash !== '') this.digests.set(id, { passwordHash, digest: digestOf(password, CACHING_SHA2_PASSWORD) });
  }

  private rememberedDigestOf({ id, passwordHash }: Account): Buffer | undefined {
    const remembered = this.digests.get(id);
    return remembered?.passwordHash === passwordHash ? remembered.digest : undefined;
  }

  private index(): ReadonlyMap<string, Account> {
    const { accounts } = this.catalog.snapshot;
    if (accounts === this.indexed) return this.byId;
    this.indexed = accounts;
    this.byId = new Map(accounts.map((account) => [account.id, account]));
    for (const id of this.digests.keys()) if (!this.byId.has(id)) this.digests.delete(id);
    return this.byId;
  }
}
