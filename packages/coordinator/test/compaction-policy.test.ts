import { liveRowCountOf, rowSetOf, type Segment } from '@quern/core';
import { expect, test } from 'vitest';
import { Jobs } from '../src/compaction/jobs.ts';
import { crowdedTier, noteRewritten, untidy } from '../src/compaction/policy.ts';

let count = 0;
const segmentOf = (rowCount: number): Segment => ({ id: `s${count++}`, rowCount, sizeBytes: 0, statistics: {} });
const firstRows = (length: number) => rowSetOf(Uint32Array.from({ length }, (_, row) => row));

/** Rewrites until `choose` is content, and tells how many rows that wrote. */
function settle(segments: Segment[], choose: typeof untidy, rowsPerSegment = Infinity): number {
  let written = 0;
  for (let sources = choose(segments); sources; sources = choose(segments)) {
    const rows = sources.reduce((sum, { rowCount }) => sum + rowCount, 0);
    const output: Segment[] = [];
    for (let left = rows; left > 0; left -= rowsPerSegment) output.push(segmentOf(Math.min(left, rowsPerSegment)));
    noteRewritten(output);
    for (const source of sources) segments.splice(segments.indexOf(source), 1);
    segments.push(...output);
    written += rows;
  }
  return written;
}

test('rows that come one by one are rewritten a few times, and never lie in many segments', () => {
  const segments: Segment[] = [];
  let [written, most] = [0, 0];
  for (let row = 0; row < 20_000; row++) {
    most = Math.max(most, segments.push(segmentOf(1)));
    written += settle(segments, crowdedTier);
  }
  written += settle(segments, untidy);
  expect(most).toBeLessThan(64);
  expect(written).toBeLessThanOrEqual(4 * 20_000);
  expect(segments.length).toBeLessThanOrEqual(4);
});

test('rows so long that merging gains nothing are rewritten once', () => {
  const segments = Array.from({ length: 20 }, () => segmentOf(100));
  expect(settle(segments, untidy, 100)).toBe(2000);
});

test('a bulk load is left alone', () => {
  expect(untidy([1_000_000, 1_000_000, 300_000, 20_000].map(segmentOf))).toBeUndefined();
});

test('a bulk load of wide rows is left alone, although its segments have few', () => {
  const statistics = { ...Array.from({ length: 100 }, () => ({ nullCount: 0, sketch: new Uint8Array() })) };
  expect(untidy(Array.from({ length: 40 }, () => ({ ...segmentOf(50_000), statistics })))).toBeUndefined();
});

test('writes that fill the lowest tier during every rewrite do not keep the others waiting', () => {
  let segments: Segment[] = [];
  for (let round = 0; round < 500; round++) {
    segments.push(...Array.from({ length: 20 }, () => segmentOf(1)));
    const sources = crowdedTier(segments) ?? [];
    segments = [...segments.filter((segment) => !sources.includes(segment)), segmentOf(liveRowCountOf(sources))];
  }
  expect(segments.length).toBeLessThan(100);
});

test('a segment is rewritten when most of it, or of the file that it borrows from, is dead', () => {
  const lender = segmentOf(1000);
  const borrowed = [{ id: lender.id, columns: [0], rows: rowSetOf(Uint32Array.of(0, 999)) }];
  const borrower = { ...segmentOf(2), borrowed };
  const mostlyDeleted = { ...lender, deleted: firstRows(600) };
  expect(untidy([{ ...lender, deleted: firstRows(400) }, borrower])).toBeUndefined();
  expect(untidy([mostlyDeleted])).toEqual([mostlyDeleted]);
  expect(untidy([borrower])).toEqual([borrower]);
});

test('a long rewrite keeps its own segments from others, and leaves room for a short one', async () => {
  const [jobs, large, small] = [new Jobs(), segmentOf(1_000_000), segmentOf(1)];
  const { promise, resolve } = Promise.withResolvers<void>();
  void jobs.run(1, [large], () => promise);
  expect(jobs.unclaimed(1, [large, small])).toEqual([small]);
  expect([jobs.hasRoomFor(1, [small]), jobs.hasRoomFor(1, [segmentOf(500_000)])]).toEqual([true, false]);
  resolve();
  await jobs.ended(1);
  expect(jobs.unclaimed(1, [large, small])).toEqual([large, small]);
});
