// The entry point of the thread that talks to S3 for a worker's engine threads. They block while they read, and are
// too busy to keep an upload going, and the main thread must stay free for small queries and heartbeats.
import { parentPort, workerData } from 'node:worker_threads';
import { QuernError } from '@quern/core';
import { BlockCache } from './block-cache.ts';
import { CacheFile } from './cache-file.ts';
import type { Answer, Greeting, ReadRequest, StoreThreadSetUp, WriteRequest } from './messages.ts';
import { S3Store } from './s3-store.ts';

const { location, cacheFile }: StoreThreadSetUp = workerData;
const store = new S3Store(location);
const cache = new BlockCache(store, new CacheFile(cacheFile));

const answerOf = <Value>(id: number, outcome: Promise<Value>): Promise<Answer<Value>> =>
  outcome.then(
    (value) => ({ id, value }),
    (error) => ({ id, error: QuernError.from(error).toReport() }),
  );

async function write({ key, bytes }: WriteRequest): Promise<boolean> {
  if (!bytes) return store.remove(key).then(() => true);
  const isCreated = await store.create(key, [bytes]);
  if (isCreated) cache.add(key, bytes);
  return isCreated;
}

process.on('workerMessage', ({ reads, writes, answerCount }: Greeting) => {
  reads.on('message', async ({ id, key, index, isFresh }: ReadRequest) => {
    reads.postMessage(await answerOf(id, cache.get(key, index, isFresh)));
    Atomics.add(answerCount, 0, 1);
    Atomics.notify(answerCount, 0);
  });
  writes.on('message', async (request: WriteRequest) => writes.postMessage(await answerOf(request.id, write(request))));
});
parentPort?.ref();
parentPort?.postMessage('ready');
// Loads the library now, rather than during the first query.
void import('@aws-sdk/client-s3');
