// A guess at the memory that a plan needs on one worker however much it spills. It decides only when a query starts.
import { type Fragment, rowCountOf, type Source, segmentBytesOf } from '@quern/core';

/** For a row that an operator keeps. */
const KEPT_ROW_BYTES = 32;
/** A batch's buffers, for each step of a pipeline. */
const STEP_BYTES = 128 * 1024;
/** Of the heap: what spilling operators work in. */
const WORKSPACE_SHARE = 1 / 16;

function rowsOf(source: Source): number {
  switch (source.kind) {
    case 'scan':
      return rowCountOf(source.segments);
    case 'numbers':
      return source.count;
    case 'values':
      return source.chunk.rowCount;
    case 'file':
    case 'recursion':
      return Number.POSITIVE_INFINITY;
    default:
      return 0;
  }
}

/** Each thread pins the columns of the segment that it reads. */
function pinnedBytes({ source }: Fragment, threads: number): number {
  return source.kind === 'scan' ? segmentBytesOf(source) * Math.min(threads, source.segments.length) : 0;
}

function keepsRows({ sink }: Fragment): boolean {
  if (sink.kind === 'aggregate') return sink.keys.length > 0;
  return ['build', 'sort', 'partition', 'store', 'write'].includes(sink.kind);
}

export function demandOf(fragments: readonly Fragment[], threads: number, heapBytes: number): number {
  let [pinned, buffers, rows] = [0, 0, 0];
  for (const fragment of fragments) {
    pinned = Math.max(pinned, pinnedBytes(fragment, threads));
    buffers += STEP_BYTES * (2 + fragment.operators.length);
    rows += rowsOf(fragment.source);
  }
  const kept = fragments.some(keepsRows) || rows === Number.POSITIVE_INFINITY ? rows * KEPT_ROW_BYTES : 0;
  return pinned + buffers + Math.min(kept, heapBytes * WORKSPACE_SHARE);
}
