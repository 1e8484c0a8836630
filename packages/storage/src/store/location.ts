// Where a store is, and the ways to open it.
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { nodeFileSystem } from './file-system.ts';
import { FolderStore } from './folder-store.ts';
import { CacheFile } from './s3/cache-file.ts';
import type { StoreThreadSetUp } from './s3/messages.ts';
import { probe } from './s3/probe.ts';
import { S3Store, type S3StoreLocation } from './s3/s3-store.ts';
import { type SharedS3Store, ThreadStore } from './s3/thread-store.ts';
import type { SegmentStore, Store } from './store.ts';

interface FolderLocation {
  readonly kind: 'folder';
  readonly path: string;
}

export type StoreLocation = FolderLocation | S3StoreLocation;

/** What the threads of one process need to use a store. Plain data, so that it can be sent to them. */
export type SharedStore = FolderLocation | SharedS3Store;

export interface CacheOptions {
  readonly folder: string;
  readonly sizeBytes: number;
}

export const openStore = (location: StoreLocation, files = nodeFileSystem()): Store =>
  location.kind === 's3' ? new S3Store(location) : new FolderStore(location.path, files);

/** Throws if the store can't be reached, or can't be trusted with a database. */
export async function checkStore(location: StoreLocation): Promise<void> {
  if (location.kind === 's3') await probe(new S3Store(location));
}

/** Close it only after the threads that use it have ended. */
export async function shareStore(
  location: StoreLocation,
  { folder, sizeBytes }: CacheOptions,
): Promise<{ readonly shared: SharedStore; close(): Promise<void> }> {
  if (location.kind === 'folder') return { shared: location, close: async () => {} };
  const workerData: StoreThreadSetUp = { location, cacheFile: CacheFile.createShared(folder, sizeBytes) };
  const thread = new Worker(new URL('./s3/store-thread.ts', import.meta.url), { workerData });
  await once(thread, 'message');
  return {
    shared: { kind: 's3', threadId: thread.threadId, ...workerData },
    async close() {
      await thread.terminate();
      closeSync(workerData.cacheFile.descriptor);
    },
  };
}

export const openSegmentStore = (shared: SharedStore): SegmentStore =>
  shared.kind === 's3' ? new ThreadStore(shared) : new FolderStore(shared.path, nodeFileSystem());
