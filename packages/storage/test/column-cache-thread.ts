// Reads segments through a shared cache, and reports how many came out wrong and how many bytes it read.
import { parentPort, workerData } from 'node:worker_threads';
import { BYTES } from '@quern/core';
import { Heap, Runtime } from '@quern/wasm';
import { ColumnCache } from '../src/index.ts';
import { MemoryStore, readValue, seededRandom } from './segment-rig.ts';

const { heap: sharedHeap, shared, files, segments, rounds, seed, waiting } = workerData;
const heap = new Heap(sharedHeap);
const store = new MemoryStore();
for (const [key, bytes] of files) store.files.set(key, Buffer.from(bytes));
const cache = new ColumnCache(shared, new Runtime(heap), store);
const random = seededRandom(seed);

if (Atomics.sub(waiting, 0, 1) === 1) Atomics.notify(waiting, 0);
for (let left = Atomics.load(waiting, 0); left > 0; left = Atomics.load(waiting, 0)) Atomics.wait(waiting, 0, left);

let wrongCount = 0;
for (let round = 0; round < rounds; round++) {
  const index = random(segments.length);
  const { id, rowCount } = segments[index];
  const pins = cache.pins();
  const column = cache.column({ id }, 0, BYTES, pins);
  column.load(0, rowCount);
  column.vector.dictionary?.loadAll();
  for (let row = random(100); row < rowCount; row += 100) {
    if (String(readValue(heap, column.vector, row, BYTES)) !== `${index} ${row}`) wrongCount++;
  }
  pins.release();
}
parentPort?.postMessage({ wrongCount, bytesRead: store.bytesRead });
