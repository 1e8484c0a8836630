import { type Account, type Collation, FIRST_ROOT, filesOf, type Table, type View } from '@quern/core';
import type { Labels } from './labels.ts';
import { NameMap } from './name-map.ts';

/** No name belongs to both a table and a view. */
export interface Database {
  /** That of its new tables, where it is not the server's. */
  readonly collation?: Collation;
  readonly tables: NameMap<Table>;
  readonly views: NameMap<View>;
  readonly labels: Labels;
}

export interface Position {
  /** The number of the entry that holds the last commit applied. */
  readonly sequence: number;
  readonly epoch: number;
  readonly nextTableId: number;
  /** These two are the last commit's. */
  readonly timeMicros: number;
  readonly horizonMicros: number;
}

/** A table that was dropped after the horizon. */
export interface Drop {
  readonly timeMicros: number;
  readonly tableId: number;
  /** Absent if it was purged. */
  readonly table?: Table;
  /** Its database's, in case that must be made again. */
  readonly collation?: Collation;
}

/** The catalog as of one commit. It shares with its predecessor whatever that commit left alone. */
export class Snapshot {
  static readonly EMPTY = new Snapshot(
    { sequence: 0, epoch: 0, nextTableId: 1, timeMicros: 0, horizonMicros: 0 },
    NameMap.of(),
    [],
    [FIRST_ROOT],
  );

  readonly position: Position;
  readonly contents: NameMap<Database>;
  /** The oldest comes first. */
  readonly drops: readonly Drop[];
  readonly accounts: readonly Account[];

  constructor(position: Position, contents: NameMap<Database>, drops: readonly Drop[], accounts: readonly Account[]) {
    this.position = position;
    this.contents = contents;
    this.drops = drops;
    this.accounts = accounts;
  }

  /** In order of name. */
  databases(): string[] {
    return this.contents.keys();
  }

  /** In order of name. Empty for an unknown database. */
  tables(database: string): Table[] {
    return this.contents.get(database)?.tables.values() ?? [];
  }

  allTables(): Table[] {
    return this.contents.values().flatMap(({ tables }) => tables.values());
  }

  /** A file is named once for each segment that needs it. */
  allFiles(): string[] {
    return this.allTables().flatMap(({ segments }) => segments.flatMap(filesOf));
  }

  views(database: string): View[] {
    return this.contents.get(database)?.views.values() ?? [];
  }

  table(database: string, name: string): Table | undefined {
    return this.contents.get(database)?.tables.get(name);
  }

  view(database: string, name: string): View | undefined {
    return this.contents.get(database)?.views.get(name);
  }

  hasLabel(database: string, label: string): boolean {
    return this.contents.get(database)?.labels.has(label) ?? false;
  }

  /** For a copy that has only the files of its present tables. */
  withoutHistory(): Snapshot {
    return new Snapshot(
      { ...this.position, horizonMicros: this.position.timeMicros },
      this.contents,
      [],
      this.accounts,
    );
  }

  /** Leaves out the tables that `later` knows to have been purged, since their files are gone. */
  withoutPurged(later: Snapshot): Snapshot {
    const purged = new Set(later.drops.filter(({ table }) => !table).map(({ tableId }) => tableId));
    if (purged.size === 0) return this;
    const databases = this.contents.entries().map(([name, database]): [string, Database] => {
      const tables = NameMap.of(database.tables.entries().filter(([, { id }]) => !purged.has(id)));
      return [name, { ...database, tables }];
    });
    return new Snapshot(this.position, NameMap.of(databases), this.drops, this.accounts);
  }
}
