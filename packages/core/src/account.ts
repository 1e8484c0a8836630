// Accounts, as the catalog stores them, and MySQL's privileges.

export const NATIVE_PASSWORD = 'mysql_native_password';
export const CACHING_SHA2_PASSWORD = 'caching_sha2_password';

export type AuthMethod = typeof NATIVE_PASSWORD | typeof CACHING_SHA2_PASSWORD;

/**
 * The narrowest level at which each can be granted, in the order in which SHOW GRANTS lists them. Those of features
 * that Quern lacks guard nothing, and are kept so that scripts which grant them run.
 */
export const PRIVILEGE_LEVELS = {
  SELECT: 'table',
  INSERT: 'table',
  UPDATE: 'table',
  DELETE: 'table',
  CREATE: 'table',
  DROP: 'table',
  RELOAD: 'server',
  SHUTDOWN: 'server',
  PROCESS: 'server',
  FILE: 'server',
  REFERENCES: 'table',
  INDEX: 'table',
  ALTER: 'table',
  'SHOW DATABASES': 'server',
  SUPER: 'server',
  'CREATE TEMPORARY TABLES': 'database',
  'LOCK TABLES': 'database',
  EXECUTE: 'database',
  'REPLICATION SLAVE': 'server',
  'REPLICATION CLIENT': 'server',
  'CREATE VIEW': 'table',
  'SHOW VIEW': 'table',
  'CREATE ROUTINE': 'database',
  'ALTER ROUTINE': 'database',
  'CREATE USER': 'server',
  EVENT: 'database',
  TRIGGER: 'table',
  CONNECTION_ADMIN: 'server',
  'GRANT OPTION': 'table',
} as const;

export type Privilege = keyof typeof PRIVILEGE_LEVELS;

export const isPrivilege = (name: string): name is Privilege => Object.hasOwn(PRIVILEGE_LEVELS, name);

export const PRIVILEGES: readonly Privilege[] = Object.keys(PRIVILEGE_LEVELS).filter(isPrivilege);

export interface AccountName {
  readonly user: string;
  /** A pattern of the addresses from which it may log in, in lower case. */
  readonly host: string;
}

/** A table, or without one a database, or without either the server. It need not exist. */
export interface GrantTarget {
  readonly database?: string;
  readonly table?: string;
}

export interface Grant extends GrantTarget {
  readonly privileges: readonly Privilege[];
}

export interface Account extends AccountName {
  /** Outlasts a renaming, and is not that of an earlier account of the same name. */
  readonly id: string;
  readonly method: AuthMethod;
  /** In the form of its method. Empty where there is no password. */
  readonly passwordHash: string;
  /** What the file with root's password held when it was last applied, and when that was read, since 1970. */
  readonly passwordFile?: { readonly hash: string; readonly readMs: number };
  readonly isLocked: boolean;
  readonly requiresTls: boolean;
  /** At most one for each target. */
  readonly grants: readonly Grant[];
}

/** The one account of a new database. */
export const FIRST_ROOT: Account = {
  id: 'root',
  user: 'root',
  host: '%',
  method: NATIVE_PASSWORD,
  passwordHash: '',
  isLocked: false,
  requiresTls: false,
  grants: [{ privileges: PRIVILEGES }],
};

export const isSameAccount = (left: AccountName, right: AccountName): boolean =>
  left.user === right.user && left.host === right.host;
