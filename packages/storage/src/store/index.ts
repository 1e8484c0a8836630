export type { FileSystem } from './file-system.ts';
export * from './location.ts';
export { S3Store } from './s3/s3-store.ts';
export { storeUser } from './s3/thread-store.ts';
export { SEGMENT_PREFIX, type SegmentStore, type Store, segmentKey } from './store.ts';
