import type { Outcome } from '@quern/mysql';
import type { AccountChange, AccountStatement, Statement } from '@quern/sql';
import type { StatementContext } from '../statements/context.ts';
import { sendListing } from '../statements/listing.ts';
import { outsideTransaction } from '../transactions/control.ts';
import { changeGrants, revokeAll } from './grants.ts';
import { accountListing } from './listings.ts';
import { defineUsers, dropUsers, renameUsers } from './users.ts';

const KINDS: Readonly<Record<AccountStatement['kind'], true>> = {
  createUser: true,
  alterUser: true,
  dropUser: true,
  renameUser: true,
  grant: true,
  revoke: true,
  revokeAll: true,
  showGrants: true,
  showCreateUser: true,
  flushPrivileges: true,
};

export const isAccountStatement = (statement: Statement): statement is AccountStatement =>
  Object.hasOwn(KINDS, statement.kind);

function change(statement: AccountChange, context: StatementContext): Promise<void> {
  switch (statement.kind) {
    case 'createUser':
    case 'alterUser':
      return defineUsers(statement, context);
    case 'dropUser':
      return dropUsers(statement.accounts, statement.isLenient, context);
    case 'renameUser':
      return renameUsers(statement, context);
    case 'grant':
    case 'revoke':
      return changeGrants(statement, context);
    case 'revokeAll':
      return revokeAll(statement.accounts, statement.isLenient, context);
  }
}

export async function runAccountStatement(statement: AccountStatement, context: StatementContext): Promise<Outcome> {
  switch (statement.kind) {
    case 'showGrants':
    case 'showCreateUser':
      return sendListing(accountListing(statement, context), context.reply);
    // Every change is in force as soon as it is committed.
    case 'flushPrivileges':
      return {};
    default:
      return outsideTransaction(context, (inner) => change(statement, inner).then(() => ({})));
  }
}
