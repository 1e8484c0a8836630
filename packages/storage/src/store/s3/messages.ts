// What engine threads and their worker's store thread say to each other.
import type { MessagePort } from 'node:worker_threads';
import type { ErrorReport } from '@quern/core';
import type { Block } from './block-cache.ts';
import type { SharedCacheFile } from './cache-file.ts';
import type { S3StoreLocation } from './s3-store.ts';

export interface StoreThreadSetUp {
  readonly location: S3StoreLocation;
  readonly cacheFile: SharedCacheFile;
}

/** An engine thread's first message. */
export interface Greeting {
  /** Its answers are waited for without the event loop, which is why writes have another port. */
  readonly reads: MessagePort;
  readonly writes: MessagePort;
  /** One word, which rises with each answer on `reads`. */
  readonly answerCount: Int32Array;
}

export interface ReadRequest {
  readonly id: number;
  readonly key: string;
  readonly index: number;
  readonly isFresh: boolean;
}

/** Without bytes, it removes the file. */
export interface WriteRequest {
  readonly id: number;
  readonly key: string;
  readonly bytes?: Uint8Array;
}

export type Answer<Value> = { readonly id: number } & ({ readonly value: Value } | { readonly error: ErrorReport });
export type ReadAnswer = Answer<Block>;
export type WriteAnswer = Answer<boolean>;
