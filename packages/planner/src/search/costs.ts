import type { SqlType } from '@quern/core';

/** In nanoseconds of one thread, for each row unless noted. */
export const COSTS = {
  scanColumn: 1,
  /** By one integer key, which indexes a bitmap. */
  denseProbe: 3,
  hashedProbe: 12,
  /** Added to a probe of a table that is far larger than the cache. */
  cacheMiss: 20,
  buildRow: 15,
  storeNumber: 3,
  storeString: 10,
  /** Testing or passing on one pair of rows. */
  pair: 2,
  groupRow: 5,
  /** For each group. */
  group: 30,
  windowRow: 60,
  sendRow: 60,
  /** For each shuffle, whatever its size. */
  shuffleStart: 500_000,
} as const;

/** The rows of a join's table that fit the CPU cache. */
const CACHED_ROWS = 200_000;

export const storeCost = ({ kind }: SqlType): number => (kind === 'string' ? COSTS.storeString : COSTS.storeNumber);

export const missCost = (tableRows: number): number => (COSTS.cacheMiss * tableRows) / (tableRows + 4 * CACHED_ROWS);
