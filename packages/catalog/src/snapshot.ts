import type { Collation, Table, View } from '@quern/core';

/** No name belongs to both a table and a view. */
export interface Database {
  /** That of its new tables, where it is not the server's. */
  readonly collation?: Collation;
  readonly tables: ReadonlyMap<string, Table>;
  readonly views: ReadonlyMap<string, View>;
}

export type Databases = ReadonlyMap<string, Database>;

export interface Position {
  /** The number of the last entry applied. */
  readonly sequence: number;
  readonly epoch: number;
  readonly nextTableId: number;
}

export interface Checkpoint extends Position {
  readonly databases: readonly {
    readonly name: string;
    readonly collation?: Collation;
    readonly tables: readonly Table[];
    readonly views: readonly View[];
  }[];
}

const byName = <T extends Table | View>(objects: readonly T[]): Map<string, T> =>
  new Map(objects.map((object) => [object.name, object]));

const inOrder = <T extends Table | View>(objects: ReadonlyMap<string, T> | undefined): T[] =>
  [...(objects?.values() ?? [])].sort((a, b) => (a.name < b.name ? -1 : 1));

/** The catalog as of one entry of the log. It shares with its predecessor whatever that entry left alone. */
export class Snapshot {
  static readonly EMPTY = new Snapshot({ sequence: 0, epoch: 0, nextTableId: 1 }, new Map());

  readonly position: Position;
  readonly contents: Databases;

  constructor(position: Position, contents: Databases) {
    this.position = position;
    this.contents = contents;
  }

  static fromCheckpoint({ databases, ...position }: Checkpoint): Snapshot {
    const entries = databases.map(({ name, collation, tables, views }): [string, Database] => [
      name,
      { collation, tables: byName(tables), views: byName(views) },
    ]);
    return new Snapshot(position, new Map(entries));
  }

  toCheckpoint(): Checkpoint {
    const databases = this.databases().map((name) => ({
      name,
      collation: this.contents.get(name)?.collation,
      tables: this.tables(name),
      views: this.views(name),
    }));
    return { ...this.position, databases };
  }

  /** In order of name. */
  databases(): string[] {
    return [...this.contents.keys()].sort();
  }

  /** In order of name. Empty for an unknown database. */
  tables(database: string): Table[] {
    return inOrder(this.contents.get(database)?.tables);
  }

  views(database: string): View[] {
    return inOrder(this.contents.get(database)?.views);
  }

  table(database: string, name: string): Table | undefined {
    return this.contents.get(database)?.tables.get(name);
  }

  view(database: string, name: string): View | undefined {
    return this.contents.get(database)?.views.get(name);
  }
}
