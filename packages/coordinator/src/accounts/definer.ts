import { type AccountName, isSameAccount } from '@quern/core';
import type { NamedAccount } from '@quern/sql';
import type { StatementContext } from '../statements/context.ts';
import { unknownDefiner } from './access.ts';
import { nameOf } from './draft.ts';
import { accountFor } from './hosts.ts';

/**
 * The account whose rights a new view has. A name that is no account's stands for the one as which its user would log
 * in from its host, so that the 'root'@'localhost' of other servers' dumps means root.
 */
export function definerOf(named: NamedAccount, { access: { rights }, snapshot, state }: StatementContext): AccountName {
  const name = nameOf(named, rights);
  const address = name.host === 'localhost' ? '127.0.0.1' : name.host;
  const account =
    snapshot.accounts.find((other) => isSameAccount(other, name)) ?? accountFor(snapshot.accounts, name.user, address);
  if (account?.id !== rights.account.id) rights.demand('SUPER');
  if (!account) state.warnings.push({ level: 'Note', error: unknownDefiner(name) });
  const { user, host } = account ?? name;
  return { user, host };
}
