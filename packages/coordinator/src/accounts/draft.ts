import type { Change } from '@quern/catalog';
import { type Account, type AccountName, FIRST_ROOT, isSameAccount, QuernError } from '@quern/core';
import type { NamedAccount } from '@quern/sql';
import type { StatementContext } from '../statements/context.ts';
import { labelOf, type Rights } from './rights.ts';

/** Logins and changes take time in proportion to it. */
const MAX_ACCOUNTS = 10_000;

export const nameOf = (named: NamedAccount, { account }: Rights): AccountName =>
  named === 'current' ? account : named;

const LOCAL_ROOT = { user: FIRST_ROOT.user, host: 'localhost' };

/** MySQL's first account is 'root'@'localhost', and scripts name it. Until there is one, that name means Quern's first. */
export function meantBy(named: NamedAccount, { services, state }: StatementContext): NamedAccount {
  if (named === 'current' || !isSameAccount(named, LOCAL_ROOT)) return named;
  const exists = (name: AccountName) => services.catalog.tip.accounts.some((account) => isSameAccount(account, name));
  if (exists(LOCAL_ROOT) || !exists(FIRST_ROOT)) return named;
  const message = `There is no ${labelOf(named)}, so it stands for ${labelOf(FIRST_ROOT)}, which can log in from any host`;
  state.warnings.push({ level: 'Note', error: new QuernError('accountOperationFailed', message) });
  return { user: FIRST_ROOT.user, host: FIRST_ROOT.host };
}

export const isSuper = ({ grants }: Account): boolean => grants.some(({ privileges }) => privileges.includes('SUPER'));

/**
 * The accounts as one statement has changed them so far. It starts from the catalog's tip, so nothing may be awaited
 * between its making and its commit.
 */
export class Draft {
  private readonly context: StatementContext;
  private readonly changes = new Map<string, Change>();
  private accounts: readonly Account[];

  constructor(context: StatementContext) {
    this.context = context;
    this.accounts = context.services.catalog.tip.accounts;
  }

  find(named: NamedAccount): Account | undefined {
    const { id } = this.context.access.rights.account;
    return this.accounts.find((account) => (named === 'current' ? account.id === id : isSameAccount(account, named)));
  }

  namesakesOf({ user }: AccountName): Account[] {
    return this.accounts.filter((account) => account.user === user);
  }

  /** Whoever manages accounts could otherwise take over an administrator's. */
  findToChange(named: NamedAccount): Account | undefined {
    const account = this.find(named);
    if (account && isSuper(account)) this.context.access.rights.demand('SUPER');
    return account;
  }

  put(account: Account): void {
    this.accounts = this.accounts.filter(({ id }) => id !== account.id).concat(account);
    if (this.accounts.length > MAX_ACCOUNTS) {
      throw new QuernError('accountOperationFailed', `There can be at most ${MAX_ACCOUNTS} accounts`);
    }
    this.changes.set(account.id, { kind: 'putAccount', account });
  }

  drop({ id }: Account): void {
    this.accounts = this.accounts.filter((account) => account.id !== id);
    this.changes.set(id, { kind: 'dropAccount', id });
  }

  /** Even a statement that changes nothing has relied on the tip. */
  commit(): Promise<void> {
    const { catalog } = this.context.services;
    return this.changes.size > 0 ? catalog.submit([...this.changes.values()]) : catalog.whenDurable();
  }
}
