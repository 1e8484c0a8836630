import { nodeFileSystem } from './file-system.ts';
import { FolderStore } from './folder-store.ts';
import type { Store } from './store.ts';

export type { FileSystem } from './file-system.ts';
export { SEGMENT_PREFIX, type Store, segmentKey } from './store.ts';

/** Plain data, so that it can be sent to threads and workers. */
export type StoreLocation = { readonly kind: 'folder'; readonly path: string };

export const openStore = (location: StoreLocation, files = nodeFileSystem()): Store =>
  new FolderStore(location.path, files);
