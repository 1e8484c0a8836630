import { type Privilege, QuernError, type View } from '@quern/core';
import type { Accounts } from './accounts.ts';
import { labelOf, type Rights } from './rights.ts';

const keyOf = (database: string, name: string): string => `${database}\0${name}`;

/** Why a statement reads, where that takes more than SELECT. */
export type Purpose = 'explain' | 'lock';

/**
 * Guards every look-up of a table, view or file within a statement, or within a view that it reads. Each takes SELECT,
 * unless `authorize` has found that the statement only changes or describes that table.
 */
export class Access {
  readonly rights: Rights;
  purpose: Purpose | undefined;
  /** The view that is being read. */
  private readonly view: View | undefined;
  private unread?: Set<string>;

  constructor(rights: Rights, purpose?: Purpose, view?: View) {
    this.rights = rights;
    this.purpose = purpose;
    this.view = view;
  }

  allowUnread(database: string, name: string): void {
    this.unread ??= new Set();
    this.unread.add(keyOf(database, name));
  }

  checkRead(database: string, name: string): void {
    if (this.purpose === 'lock') this.demand('LOCK TABLES', database, name);
    // A plan shows the statistics of the table that it changes.
    if (this.purpose === 'explain' || !this.unread?.has(keyOf(database, name))) this.demand('SELECT', database, name);
  }

  checkServerFile(): void {
    if (this.view && !this.rights.has('FILE')) throw this.viewDenied(this.view);
    this.rights.demand('FILE');
  }

  /** A plan shows the view's query and its tables' statistics, so the definer's rights don't count for EXPLAIN. */
  withinView(view: View, accounts: Accounts): Access {
    const { purpose } = this;
    if (purpose === 'explain' && !this.rights.has('SHOW VIEW', view.database, view.name)) throw this.viewDenied(view);
    if (purpose === 'explain' || !view.definer) return new Access(this.rights, purpose, view);
    const rights = accounts.rightsOfName(view.definer);
    if (!rights) throw unknownDefiner(view.definer);
    return new Access(rights, purpose, view);
  }

  private demand(privilege: Privilege, database: string, name: string): void {
    if (this.rights.has(privilege, database, name)) return;
    if (this.view) throw this.viewDenied(this.view);
    if (privilege === 'LOCK TABLES') this.rights.demandOnDatabase(privilege, database);
    throw this.rights.tableDenied(privilege, database, name);
  }

  /** Doesn't tell what the view reads. */
  private viewDenied({ database, name }: View): QuernError {
    if (this.purpose === 'explain') {
      const needs = `SHOW VIEW on '${database}.${name}', and SELECT on what it reads`;
      return new QuernError('viewNotExplainable', `EXPLAIN can not be issued; it needs ${needs}`);
    }
    const cause = 'references invalid table(s) or column(s), or its definer or invoker lacks rights to use them';
    return new QuernError('invalidView', `View '${database}.${name}' ${cause}`);
  }
}

export const unknownDefiner = (definer: NonNullable<View['definer']>): QuernError =>
  new QuernError('unknownDefiner', `The user specified as a definer (${labelOf(definer)}) does not exist`);
