// The whole catalog as one record.
import type { Account, Collation, Table, View } from '@quern/core';
import { damagedCatalog, decode, encode } from './encoding.ts';
import type { RetiredFile } from './file-ledger.ts';
import { Labels, type StoredLabels } from './labels.ts';
import { NameMap } from './name-map.ts';
import { type Database, type Drop, type Position, Snapshot } from './snapshot.ts';

export interface Checkpoint {
  readonly snapshot: Snapshot;
  readonly retired: readonly RetiredFile[];
  /** The id of each recent writer's last entry. */
  readonly lastIds: readonly string[];
}

interface StoredCheckpoint extends Position, Omit<Checkpoint, 'snapshot'> {
  readonly databases: readonly {
    readonly name: string;
    readonly collation?: Collation;
    readonly tables: readonly Table[];
    readonly views: readonly View[];
    readonly labels: StoredLabels;
  }[];
  readonly drops: readonly Drop[];
  /** Absent until they are first changed. */
  readonly accounts?: readonly Account[];
}

const byName = <T extends Table | View>(objects: readonly T[]): NameMap<T> =>
  NameMap.of(objects.map((object) => [object.name, object]));

export function encodeCheckpoint(
  { position, contents, drops, accounts }: Snapshot,
  retired: readonly RetiredFile[],
  lastIds: readonly string[] = [],
): Uint8Array {
  const databases = contents.entries().map(([name, { collation, tables, views, labels }]) => ({
    name,
    collation,
    tables: tables.values(),
    views: views.values(),
    labels: labels.toStored(),
  }));
  const changed = accounts !== Snapshot.EMPTY.accounts && { accounts };
  return encode({ ...position, databases, drops, ...changed, retired, lastIds } satisfies StoredCheckpoint);
}

export function decodeCheckpoint(key: string, bytes: Uint8Array): Checkpoint {
  const stored = decode<StoredCheckpoint>(key, bytes);
  const { databases, drops, accounts = Snapshot.EMPTY.accounts, retired, lastIds, ...position } = stored;
  if (!databases) throw damagedCatalog(key, 'is not a checkpoint');
  const contents = databases.map(({ name, collation, tables, views, labels }): [string, Database] => [
    name,
    { collation, tables: byName(tables), views: byName(views), labels: Labels.from(labels) },
  ]);
  return { snapshot: new Snapshot(position, NameMap.of(contents), drops, accounts), retired, lastIds };
}
