// The contents of files pass through buffers outside the heap. V8 would let those pile up to several times all that is
// live before it collected them, so a long load would take far more memory than a short one.
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** A collection takes some milliseconds, which is little beside reading or writing this much. */
const MAX_PILE_BYTES = 64 * 2 ** 20;

/** Since the last collection. */
let leastBytes = Number.POSITIVE_INFINITY;
let collect: (() => void) | undefined;

export function collectPiledBuffers(): void {
  const bytes = getHeapStatistics().external_memory;
  leastBytes = Math.min(leastBytes, bytes);
  if (bytes - leastBytes < MAX_PILE_BYTES) return;
  leastBytes = bytes;
  collectGarbage();
}

export function collectGarbage(): void {
  if (!collect) setFlagsFromString('--expose-gc');
  collect ??= runInNewContext('gc') as () => void;
  collect();
}
