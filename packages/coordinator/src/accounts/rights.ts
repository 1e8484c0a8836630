import { type Account, type AccountName, PRIVILEGE_LEVELS, type Privilege, QuernError } from '@quern/core';

type Privileges = ReadonlySet<Privilege>;

interface DatabaseRights {
  own?: Privileges;
  readonly tables: Map<string, Privileges>;
}

export const labelOf = ({ user, host }: AccountName): string => `'${user}'@'${host}'`;

const holdsAny = (privileges: Privileges | undefined, level: 'database' | 'table'): boolean =>
  privileges?.values().some((name) => name !== 'GRANT OPTION' && [level, 'table'].includes(PRIVILEGE_LEVELS[name])) ??
  false;

/** What an account may do. A privilege holds for all that is within the target on which it was granted. */
export class Rights {
  readonly account: Account;
  private readonly everywhere: Privileges;
  private readonly databases = new Map<string, DatabaseRights>();

  constructor(account: Account) {
    this.account = account;
    this.everywhere = new Set(account.grants.find(({ database }) => database === undefined)?.privileges);
    for (const { database, table, privileges } of account.grants) {
      if (database === undefined) continue;
      const rights: DatabaseRights = this.databases.get(database) ?? { tables: new Map() };
      this.databases.set(database, rights);
      if (table === undefined) rights.own = new Set(privileges);
      else rights.tables.set(table, new Set(privileges));
    }
  }

  get isAdministrator(): boolean {
    return this.has('SUPER') || this.has('CONNECTION_ADMIN');
  }

  has(privilege: Privilege, database?: string, table?: string): boolean {
    if (this.everywhere.has(privilege)) return true;
    const rights = database === undefined ? undefined : this.databases.get(database);
    if (rights?.own?.has(privilege)) return true;
    return table !== undefined && (rights?.tables.get(table)?.has(privilege) ?? false);
  }

  seesDatabase(database: string): boolean {
    return holdsAny(this.everywhere, 'database') || this.databases.has(database);
  }

  /** Those that SHOW DATABASES gives. */
  listed(databases: string[]): string[] {
    return this.has('SHOW DATABASES') ? databases : databases.filter((database) => this.seesDatabase(database));
  }

  seesTable(database: string, table: string): boolean {
    const rights = this.databases.get(database);
    return [this.everywhere, rights?.own, rights?.tables.get(table)].some((held) => holdsAny(held, 'table'));
  }

  /** Any one of them will do. */
  demand(...privileges: Privilege[]): void {
    if (privileges.some((privilege) => this.has(privilege))) return;
    const message = `Access denied; you need (at least one of) the ${privileges.join(', ')} privilege(s) for this operation`;
    throw new QuernError('privilegeNeeded', message);
  }

  demandOnDatabase(privilege: Privilege, database: string): void {
    if (!this.has(privilege, database)) throw this.databaseDenied(database, ` (it needs the ${privilege} privilege)`);
  }

  demandOnTable(privilege: Privilege, database: string, table: string): void {
    if (!this.has(privilege, database, table)) throw this.tableDenied(privilege, database, table);
  }

  databaseDenied(database: string, reason = ''): QuernError {
    const message = `Access denied for user ${labelOf(this.account)} to database '${database}'${reason}`;
    return new QuernError('databaseAccessDenied', message);
  }

  tableDenied(command: string, database: string, table: string): QuernError {
    const message = `${command} command denied to user ${labelOf(this.account)} for table '${database}.${table}'`;
    return new QuernError('tableAccessDenied', message);
  }
}
