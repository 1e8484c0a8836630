// Snapshot isolation. A transaction reads one snapshot, keeps its edits to itself, and takes no lock: of two that
// change the same row or add the same key, the first to commit wins.
import type { Change, HeldSnapshot, Snapshot } from '@quern/catalog';
import { edited, QuernError, type RowEdit, type Segment, type Table } from '@quern/core';
import { crowdedTier, noteRewritten } from '../compaction/policy.ts';
import type { MoveMark } from '../compaction/row-moves.ts';
import type { SessionState } from '../session-state.ts';
import type { Services, StatementContext } from '../statements/context.ts';
import { moveRows } from '../statements/row-edits.ts';
import { checkKeys } from '../statements/unique-keys.ts';
import { commit, type Writes } from './commit.ts';
import type { Guard } from './guards.ts';
import {
  checkConcurrentKeys,
  isEmpty,
  laterVersion,
  type PendingTable,
  rebased,
  unchanged,
  withEdit,
  withMerged,
} from './pending-table.ts';
import { checkMayWrite } from './session-turns.ts';

export interface TableEdit {
  readonly table: Table;
  readonly edit: RowEdit;
  /** Set where the edit is known to repeat no key of the table as the statement saw it. */
  readonly keysAreChecked?: boolean;
}

export interface Characteristics {
  readonly isReadOnly: boolean;
  /** As READ COMMITTED asks. */
  readonly takesSnapshotPerStatement: boolean;
}

interface Basis {
  readonly snapshot: Snapshot;
  readonly mark: MoveMark;
  readonly since: Guard['since'];
}

export const readOnlyTransaction = (): QuernError =>
  new QuernError('readOnlyTransaction', 'Cannot execute statement in a READ ONLY transaction.');

const NO_WRITES: Writes = { tables: new Map(), temporaryTables: new Map(), changes: [] };

export class Transaction {
  readonly characteristics: Characteristics;
  private readonly services: Services;
  private readonly state: SessionState;
  private basis?: Basis;
  /** Its first snapshot, which keeps the files of all later ones too. */
  private held?: HeldSnapshot;
  private writes = NO_WRITES;
  /** By table id. */
  private readonly guards = new Map<number, Guard>();
  /** Oldest first. */
  private savepoints: { readonly name: string; readonly writes: Writes }[] = [];

  constructor(services: Services, state: SessionState, characteristics: Characteristics) {
    this.services = services;
    this.state = state;
    this.characteristics = characteristics;
  }

  get hasSnapshot(): boolean {
    return this.basis !== undefined;
  }

  get changes(): readonly Change[] {
    return this.writes.changes;
  }

  /** Those that it may yet commit, or return to. */
  get ownSegments(): Segment[] {
    return [this.writes, ...this.savepoints.map(({ writes }) => writes)]
      .flatMap(({ tables, temporaryTables }) => [...tables.values(), ...temporaryTables.values()])
      .flatMap(({ edit }) => edit.added);
  }

  /** The first call takes it. */
  snapshot(): Snapshot {
    return this.currentBasis().snapshot;
  }

  table(database: string, name: string): Table | undefined {
    const table = this.snapshot().table(database, name);
    return table && (this.writes.tables.get(table.id)?.view ?? table);
  }

  temporaryView(table: Table): Table {
    return this.writes.temporaryTables.get(table)?.view ?? table;
  }

  /** The first read of a table counts, unless a later one guards more of it. */
  guard(tables: Iterable<Table>, extent: Guard['extent']): void {
    const { snapshot, since } = this.currentBasis();
    for (const { database, name, id } of tables) {
      const table = snapshot.table(database, name);
      const earlier = this.guards.get(id)?.extent;
      if (table?.id === id && earlier !== 'table' && earlier !== extent) this.guards.set(id, { table, since, extent });
    }
  }

  /** Moves on to the latest snapshot, where the isolation level asks for that. */
  async beginStatement(context: StatementContext): Promise<void> {
    if (!this.basis || !this.characteristics.takesSnapshotPerStatement) return;
    this.basis = undefined;
    const { snapshot, mark } = this.currentBasis();
    const tables = new Map(this.writes.tables);
    for (const [id, pending] of tables) {
      const later = laterVersion(snapshot, pending.base);
      if (later === pending.base) continue;
      await checkConcurrentKeys(pending, later, context);
      tables.set(id, rebased(pending, later, mark));
    }
    this.writes = { ...this.writes, tables };
  }

  /** Takes all of one statement's edits, or none. */
  async apply(edits: readonly TableEdit[], changes: readonly Change[], context: StatementContext): Promise<void> {
    const { snapshot, mark } = this.currentBasis();
    const [tables, temporaryTables] = [new Map(this.writes.tables), new Map(this.writes.temporaryTables)];
    for (const tableEdit of edits) {
      const { id, database, name } = tableEdit.table;
      const temporary = this.state.temporaryTables.find(
        (table) => table.id === id && table.name === name && table.database === database,
      );
      if (!temporary && this.characteristics.isReadOnly) throw readOnlyTransaction();
      if (!temporary) checkMayWrite(tableEdit.table, this.state.turns);
      if (isEmpty(tableEdit.edit)) continue;
      if (temporary) {
        const pending = await checked(temporaryTables.get(temporary) ?? unchanged(temporary, mark), tableEdit, context);
        temporaryTables.set(temporary, await merged(pending, ({ view }) => view.segments, context));
        continue;
      }
      const earlier = tables.get(id) ?? unchanged(laterVersion(snapshot, tableEdit.table), mark);
      const pending = await checked(earlier, tableEdit, context);
      const isFirstEdit = !tables.has(id);
      tables.set(id, isFirstEdit ? pending : await merged(pending, ({ edit }) => edit.added, context));
    }
    this.writes = { tables, temporaryTables, changes: this.writes.changes.concat(changes) };
  }

  /** Fails where the commit is already sure to, because of rows of this table that it deletes. */
  checkDeletions(tableId: number): void {
    const pending = this.writes.tables.get(tableId);
    if (!pending) return;
    const later = laterVersion(this.services.catalog.snapshot, pending.base);
    if (later !== pending.base) rebased(pending, later, pending.mark);
  }

  setSavepoint(name: string): void {
    const others = this.savepoints.filter((savepoint) => savepoint.name !== name.toLowerCase());
    this.savepoints = [...others, { name: name.toLowerCase(), writes: this.writes }];
  }

  rollBackTo(name: string): void {
    const index = this.savepointIndex(name);
    this.writes = this.savepoints[index].writes;
    this.savepoints.length = index + 1;
  }

  releaseSavepoint(name: string): void {
    this.savepoints.length = this.savepointIndex(name);
  }

  commit(context: StatementContext): Promise<void> {
    return commit(this.writes, [...this.guards.values()], context);
  }

  /** Whatever has not been committed is lost. */
  end(): void {
    this.held?.release();
  }

  private currentBasis(): Basis {
    const { catalog, moves, guardedCommits } = this.services;
    this.held ??= catalog.hold();
    this.basis ??= { snapshot: catalog.snapshot, mark: moves.mark, since: guardedCommits.count };
    return this.basis;
  }

  private savepointIndex(name: string): number {
    const index = this.savepoints.findLastIndex((savepoint) => savepoint.name === name.toLowerCase());
    if (index < 0) throw unknownSavepoint(name);
    return index;
  }
}

export const unknownSavepoint = (name: string): QuernError =>
  new QuernError('unknownSavepoint', `SAVEPOINT ${name} does not exist`);

async function checked(pending: PendingTable, tableEdit: TableEdit, context: StatementContext): Promise<PendingTable> {
  const { edit, keysAreChecked } = tableEdit;
  const { view } = pending;
  if (!keysAreChecked) await checkKeys(edit.added, edited(view.segments, { ...edit, added: [] }), view, context);
  return withEdit(pending, edit, context.services.autoIncrements.after(view, edit.added));
}

/** Background compaction cannot see private segments, and without this each small write would slow the next. */
async function merged(
  pending: PendingTable,
  privateSegmentsOf: (pending: PendingTable) => readonly Segment[],
  context: StatementContext,
): Promise<PendingTable> {
  const sources = crowdedTier(privateSegmentsOf(pending));
  if (!sources) return pending;
  const { added } = await moveRows(pending.view, sources, context);
  noteRewritten(added);
  return merged(withMerged(pending, sources, added), privateSegmentsOf, context);
}
