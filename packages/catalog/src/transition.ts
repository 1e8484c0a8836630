import { QuernError, type Segment, type Table, type View } from '@quern/core';
import type { Change, Entry } from './change.ts';
import { epochOf } from './query-id.ts';
import { type Database, Snapshot } from './snapshot.ts';

interface CopiedDatabase extends Database {
  readonly tables: Map<string, Table>;
  readonly views: Map<string, View>;
}

const nameTaken = (name: string): QuernError => new QuernError('tableExists', `Table '${name}' already exists`);

const notAView = (database: string, name: string): QuernError =>
  new QuernError('wrongObject', `'${database}.${name}' is not VIEW`);

/**
 * Applies entries to a snapshot without altering it, and throws where a change does not apply. A map or a list is
 * copied the first time that it changes, so replaying many entries in one transition takes linear time.
 */
export class Transition {
  readonly dropped: Table[] = [];
  private readonly position: { sequence: number; epoch: number; nextTableId: number };
  private readonly databases: Map<string, Database>;
  private readonly copiedDatabases = new Map<string, CopiedDatabase>();
  private readonly copiedSegments = new Map<number, Segment[]>();

  constructor(from: Snapshot) {
    this.position = { ...from.position };
    this.databases = new Map(from.contents);
  }

  apply(entry: Entry): void {
    this.position.sequence = entry.sequence;
    for (const change of entry.changes) {
      if (change.kind === 'takeOver') this.position.epoch = entry.sequence;
      else this.change(change);
    }
  }

  /** Ends the transition. */
  finish(): Snapshot {
    return new Snapshot(this.position, this.databases);
  }

  private change(change: Change): void {
    switch (change.kind) {
      case 'createDatabase':
        this.createDatabase(change);
        break;
      case 'dropDatabase':
        this.dropDatabase(change.database);
        break;
      case 'createTable':
        this.createTable(change);
        break;
      case 'dropTable':
        this.dropTable(change.database, change.name);
        break;
      case 'setIndexes':
        this.setIndexes(change);
        break;
      case 'createView':
        this.createView(change);
        break;
      case 'dropView':
        this.dropView(change.database, change.name);
        break;
      case 'addSegments':
        this.addSegments(change);
        break;
      default:
        throw new Error(`unknown change ${JSON.stringify(change satisfies never)}`);
    }
  }

  private createDatabase({ database, collation }: Change & { kind: 'createDatabase' }): void {
    if (this.databases.has(database)) {
      throw new QuernError('databaseExists', `Can't create database '${database}'; database exists`);
    }
    this.databases.set(database, { collation, tables: new Map(), views: new Map() });
  }

  private dropDatabase(database: string): void {
    const tables = this.databases.get(database)?.tables;
    if (!tables) {
      throw new QuernError('cannotDropDatabase', `Can't drop database '${database}'; database doesn't exist`);
    }
    for (const table of tables.values()) this.dropped.push(table);
    this.databases.delete(database);
    this.copiedDatabases.delete(database);
  }

  private createTable({ database, name, schema, segments = [] }: Change & { kind: 'createTable' }): void {
    const { tables, views } = this.toChange(database);
    if (tables.has(name) || views.has(name)) throw nameTaken(name);
    this.checkEpoch(segments);
    tables.set(name, { ...schema, id: this.position.nextTableId++, database, name, segments });
  }

  private dropTable(database: string, name: string): void {
    const table = this.databases.get(database)?.tables.get(name);
    if (!table) throw new QuernError('cannotDropTable', `Unknown table '${database}.${name}'`);
    this.dropped.push(table);
    this.toChange(database).tables.delete(name);
  }

  private setIndexes({ database, name, indexes, columns }: Change & { kind: 'setIndexes' }): void {
    const { tables } = this.toChange(database);
    const table = tables.get(name);
    if (!table) throw new QuernError('unknownTable', `Table '${database}.${name}' doesn't exist`);
    tables.set(name, { ...table, indexes, columns });
  }

  private createView({ view, replace }: Change & { kind: 'createView' }): void {
    const { database, name } = view;
    const { tables, views } = this.toChange(database);
    if (tables.has(name)) throw replace ? notAView(database, name) : nameTaken(name);
    if (views.has(name) && !replace) throw nameTaken(name);
    views.set(name, view);
  }

  private dropView(database: string, name: string): void {
    const found = this.databases.get(database);
    if (found?.tables.has(name)) throw notAView(database, name);
    if (!found?.views.has(name)) throw new QuernError('cannotDropTable', `Unknown table '${database}.${name}'`);
    this.toChange(database).views.delete(name);
  }

  private addSegments({ database, name, tableId, segments }: Change & { kind: 'addSegments' }): void {
    const table = this.databases.get(database)?.tables.get(name);
    if (table?.id !== tableId) {
      throw new QuernError('unknownTable', `Table '${database}.${name}' was dropped while rows were being added`);
    }
    this.checkEpoch(segments);
    const all = this.copiedSegments.get(tableId) ?? [...table.segments];
    this.copiedSegments.set(tableId, all);
    for (const segment of segments) all.push(segment);
    this.toChange(database).tables.set(name, { ...table, segments: all });
  }

  /** The epoch's holder removes every uncommitted segment of earlier epochs. */
  private checkEpoch(segments: readonly Segment[]): void {
    if (segments.some((segment) => epochOf(segment.id) < this.position.epoch)) {
      throw new QuernError(
        'writeConflict',
        'Another coordinator opened this data folder, so the rows were not added; try the statement again',
      );
    }
  }

  private toChange(database: string): CopiedDatabase {
    const current = this.databases.get(database);
    if (!current) throw new QuernError('unknownDatabase', `Unknown database '${database}'`);
    const copy = this.copiedDatabases.get(database) ?? {
      ...current,
      tables: new Map(current.tables),
      views: new Map(current.views),
    };
    this.copiedDatabases.set(database, copy);
    this.databases.set(database, copy);
    return copy;
  }
}
