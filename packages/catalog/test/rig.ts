import { BIGINT, type Segment, type TableSchema } from '@quern/core';
import { segmentKey } from '@quern/storage';
import { expect } from 'vitest';
import type { CatalogOptions } from '../src/catalog.ts';
import { Catalog, type Change, type CreateTable, type EditRows, versionOf } from '../src/index.ts';
import { FaultyStore } from './faulty-store.ts';

export const SCHEMA: TableSchema = { columns: [{ id: 0, name: 'a', type: BIGINT }], sortKey: [] };
export const TABLE = { database: 'd', name: 't' };
export const DROP_TABLE = { kind: 'dropTable', ...TABLE } as const satisfies Change;

export const createTable = (name: string, schema = SCHEMA): CreateTable => ({
  kind: 'createTable',
  database: 'd',
  name,
  schema,
});
export const tableOf = (catalog: Catalog) => catalog.tip.table('d', 't') ?? expect.unreachable();
export const segmentIds = (catalog: Catalog) => catalog.snapshot.table('d', 't')?.segments.map(({ id }) => id) ?? [];
export const tableNames = (catalog: Catalog) => catalog.snapshot.tables('d').map(({ name }) => name);

export const edit = (catalog: Catalog, parts: Partial<EditRows>): EditRows => ({
  kind: 'editRows',
  ...versionOf(tableOf(catalog)),
  added: [],
  deleted: {},
  ...parts,
});

export async function setUp(options: CatalogOptions = { retentionMs: 0 }) {
  const store = new FaultyStore();
  const catalog = await Catalog.open(store, options);
  await catalog.submit([{ kind: 'createDatabase', database: 'd' }, createTable('t')]);
  return { store, catalog };
}

/** Writes a segment's file, as a worker does, and gives the change that would commit it. */
export function stage(store: FaultyStore, catalog: Catalog, parts: Partial<Segment> = {}) {
  const queryId = catalog.newQueryId();
  const segment = { id: `${queryId}-0`, rowCount: 2, sizeBytes: 1, statistics: {}, ...parts };
  const key = segmentKey(segment.id);
  store.files.set(key, new Uint8Array(1));
  return { queryId, id: segment.id, key, change: edit(catalog, { added: [segment] }) };
}

/** Opens a catalog and waits for its collection of files. */
export async function reopen(store: FaultyStore, options: CatalogOptions = { retentionMs: 0 }): Promise<Catalog> {
  const catalog = await Catalog.open(store, options);
  await catalog.close();
  return catalog;
}
