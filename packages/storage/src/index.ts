export type { SegmentColumn } from './cache/cached-column.ts';
export { ColumnCache, type SharedColumnCache } from './cache/column-cache.ts';
export type { Pins } from './cache/directory.ts';
export type { Zones } from './format/column-layout.ts';
export { verifySegmentFile } from './format/verification.ts';
export { compressedBound, compressor } from './format/zstd.ts';
export * from './store/index.ts';
export { Growable } from './writer/growable.ts';
export { SegmentWriter } from './writer/segment-writer.ts';
