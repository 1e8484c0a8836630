export type * from './file-chunk.ts';
export * from './files.ts';
export type * from './format-reader.ts';
export type * from './input.ts';
export * from './plain-bytes.ts';
export * from './s3/client.ts';
export * from './s3/listing.ts';
export * from './text/character-set.ts';
export * from './writers/index.ts';
