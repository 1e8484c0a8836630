// Accounts and their grants, as MySQL's tables list them. No hash of a password is among them.
import { type Account, type GrantTarget, PRIVILEGES, type Privilege } from '@quern/core';
import { visibleAccounts } from '../accounts/listings.ts';
import { labelOf } from '../accounts/rights.ts';
import type { StatementContext } from '../statements/context.ts';
import { CATALOG, identifier, label, longText, nulls, ordinal, systemTable, text, yesOrNo } from './declaration.ts';

interface Held extends GrantTarget {
  readonly account: Account;
  readonly privilege: string;
  readonly isGrantable: boolean;
}

const serverPrivilegesOf = ({ grants }: Account): readonly Privilege[] =>
  grants.find(({ database }) => database === undefined)?.privileges ?? [];

function heldBy(account: Account): Held[] {
  const narrower = account.grants.filter(({ database }) => database !== undefined);
  return [{ privileges: serverPrivilegesOf(account) }, ...narrower].flatMap(({ privileges, ...target }) => {
    const named = privileges.filter((privilege) => privilege !== 'GRANT OPTION');
    const isGrantable = named.length < privileges.length;
    return (named.length > 0 ? named : ['USAGE']).map((privilege) => ({ ...target, account, privilege, isGrantable }));
  });
}

const listHeld = (isListed: (target: GrantTarget) => boolean) => (context: StatementContext) =>
  visibleAccounts(context).flatMap(heldBy).filter(isListed);

const GRANTEE = { GRANTEE: text<Held>(({ account }) => labelOf(account)), TABLE_CATALOG: CATALOG };
const TABLE_SCHEMA = identifier<Held>(({ database }) => database);
const TABLE_NAME = identifier<Held>(({ table }) => table);
const PRIVILEGE = {
  PRIVILEGE_TYPE: label<Held>(({ privilege }) => privilege),
  IS_GRANTABLE: yesOrNo<Held>(({ isGrantable }) => isGrantable),
};

export const userPrivileges = systemTable(
  listHeld(({ database }) => database === undefined),
  { ...GRANTEE, ...PRIVILEGE },
);

export const schemaPrivileges = systemTable(
  listHeld(({ database, table }) => database !== undefined && table === undefined),
  { ...GRANTEE, TABLE_SCHEMA, ...PRIVILEGE },
);

export const tablePrivileges = systemTable(
  listHeld(({ table }) => table !== undefined),
  { ...GRANTEE, TABLE_SCHEMA, TABLE_NAME, ...PRIVILEGE },
);

/** Nothing is granted on a column. */
export const columnPrivileges = systemTable((): Held[] => [], {
  ...GRANTEE,
  TABLE_SCHEMA,
  TABLE_NAME,
  COLUMN_NAME: label(),
  ...PRIVILEGE,
});

/** Those whose columns are not named after them. */
const ABBREVIATED: Partial<Record<Privilege, string>> = {
  'GRANT OPTION': 'grant',
  'SHOW DATABASES': 'show_db',
  'CREATE TEMPORARY TABLES': 'create_tmp_table',
  'REPLICATION SLAVE': 'repl_slave',
  'REPLICATION CLIENT': 'repl_client',
};

const flag = (isSet: (account: Account) => boolean) => label<Account>((account) => (isSet(account) ? 'Y' : 'N'));

const privilegeFlags = PRIVILEGES.filter((privilege) => privilege !== 'CONNECTION_ADMIN').map((privilege) => {
  const name = ABBREVIATED[privilege] ?? privilege.toLowerCase().replaceAll(' ', '_');
  const column = flag((account) => serverPrivilegesOf(account).includes(privilege));
  return [`${name[0].toUpperCase()}${name.slice(1)}_priv`, column] as const;
});

export const user = systemTable(visibleAccounts, {
  Host: label(({ host }) => host),
  User: identifier((account) => account.user),
  ...Object.fromEntries(privilegeFlags),
  ssl_type: label(({ requiresTls }) => (requiresTls ? 'ANY' : '')),
  ...nulls(longText, 'ssl_cipher x509_issuer x509_subject'),
  max_questions: ordinal(() => 0),
  max_updates: ordinal(() => 0),
  max_connections: ordinal(() => 0),
  max_user_connections: ordinal(() => 0),
  plugin: label(({ method }) => method),
  authentication_string: longText(),
  password_expired: flag(() => false),
  account_locked: flag(({ isLocked }) => isLocked),
});
