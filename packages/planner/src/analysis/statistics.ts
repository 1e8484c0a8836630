// The statistics of a table's segments, merged.
import type { ColumnStatistics, Segment, Table } from '@quern/core';
import { greatest, least } from './ranges.ts';

function merge(segments: readonly Segment[], storedId: number): ColumnStatistics {
  let nullCount = 0;
  let bounds: ColumnStatistics['bounds'];
  let isBounded = true;
  for (const { rowCount, statistics } of segments) {
    const part = statistics[storedId];
    nullCount += part.nullCount;
    if (part.bounds) {
      const { min, max } = bounds ?? part.bounds;
      bounds = {
        min: least(part.bounds.min, min),
        max: greatest(part.bounds.max, max),
      };
    } else if (part.nullCount < rowCount) {
      isBounded = false;
    }
  }
  return { nullCount, bounds: isBounded ? bounds : undefined };
}

const cache = new WeakMap<Table, ColumnStatistics[]>();

export function statisticsOf(table: Table, storedId: number): ColumnStatistics {
  const columns = cache.get(table) ?? [];
  cache.set(table, columns);
  columns[storedId] ??= merge(table.segments, storedId);
  return columns[storedId];
}
