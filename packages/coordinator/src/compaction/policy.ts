// Which of a table's segments are worth rewriting. Each rule bounds how often one row can be rewritten.
import { isExact, liveRowCountOf, type RowSet, rowsOf, type Segment } from '@quern/core';

/** This many segments of like size become one, so a row that came alone is rewritten five times at most. */
const TIER_WIDTH = 16;
/** From any of these sizes up, a segment costs a scan nothing for being separate. A load of wide rows makes no larger. */
const LARGE_ROWS = 2 ** 18;
const LARGE_VALUES = 2 ** 21;
const LARGE_BYTES = 2 ** 23;
/** A quiet table keeps `SETTLED_COUNT` segments below this size. */
const SMALL_ROWS = 2 ** 16;
const SETTLED_COUNT = 4;
/** Rewriting this many rows costs hardly more than rewriting one. */
const TRIVIAL_ROWS = 2 ** 13;
/** Bound the time and memory of one rewrite. */
const JOB_ROWS = 2 ** 21;
const JOB_SEGMENTS = 1024;

const sizeOf = (segment: Segment): number => liveRowCountOf([segment]);

/** Segments that ended because their rows are long. Known by their statistics, which deleting rows leaves alone. */
const cutShort = new WeakSet<Segment['statistics']>();

/** Call it with the output of every rewrite, or one that cannot make fewer segments would be repeated for ever. */
export function noteRewritten(output: readonly Segment[]): void {
  const allButSmallest = output.toSorted((left, right) => left.rowCount - right.rowCount).slice(1);
  for (const { statistics } of allButSmallest) cutShort.add(statistics);
}

/** Those that merging could improve, and that have fewer rows than this. */
function below(segments: readonly Segment[], rows: number): Segment[] {
  const limit = Math.min(rows, LARGE_VALUES / Object.keys(segments.at(0)?.statistics ?? {}).length);
  return segments.filter(
    (segment) => sizeOf(segment) < limit && segment.sizeBytes < LARGE_BYTES && !cutShort.has(segment.statistics),
  );
}

/** Cuts segments into runs that can each be rewritten at once. */
function jobsOf(segments: readonly Segment[]): Segment[][] {
  const jobs: Segment[][] = [];
  let rows = Infinity;
  for (const segment of segments) {
    if (rows + sizeOf(segment) > JOB_ROWS || jobs[jobs.length - 1].length === JOB_SEGMENTS) {
      jobs.push([]);
      rows = 0;
    }
    jobs[jobs.length - 1].push(segment);
    rows += sizeOf(segment);
  }
  return jobs;
}

/** The fullest tier, if it is full. Under constant writes the lowest always is, and must not keep the others waiting. */
export function crowdedTier(segments: readonly Segment[]): Segment[] | undefined {
  if (segments.length < TIER_WIDTH) return undefined;
  const tiers: Segment[][] = [];
  for (const segment of below(segments, LARGE_ROWS)) {
    const tier = Math.floor(Math.log2(sizeOf(segment)) / Math.log2(TIER_WIDTH));
    tiers[tier] ??= [];
    tiers[tier].push(segment);
  }
  const fullest = tiers.reduce((most, tier) => (tier.length > most.length ? tier : most), []);
  return fullest.length >= TIER_WIDTH ? jobsOf(fullest)[0] : undefined;
}

/** Small segments, but none that is much larger than the others together. */
function leftOvers(segments: readonly Segment[]): Segment[] | undefined {
  const small = below(segments, SMALL_ROWS);
  if (small.length <= SETTLED_COUNT) return undefined;
  let [smallerRows, limit] = [0, 0];
  for (const size of small.map(sizeOf).sort((left, right) => left - right)) {
    if (size <= Math.max(TRIVIAL_ROWS, 4 * smallerRows)) limit = size;
    smallerRows += size;
  }
  const chosen = small.filter((segment) => sizeOf(segment) <= limit);
  return chosen.length > 1 ? jobsOf(chosen)[0] : undefined;
}

const rowsSpannedBy = (set: RowSet): number =>
  set.form === 'bitmap' ? 8 * (set.bytes.length - 4) : rowsOf(set)[set.count - 1] + 1;

/** Those that are mostly deleted, or that keep a file of which most is read by nobody. */
function wasteful(segments: readonly Segment[]): Segment[] | undefined {
  const files = new Map<string, { leastRows: number; usedRows: number }>();
  const noteUse = (id: string, leastRows: number, usedRows: number): void => {
    const known = files.get(id) ?? { leastRows, usedRows: 0 };
    files.set(id, { leastRows: Math.max(leastRows, known.leastRows), usedRows: known.usedRows + usedRows });
  };
  for (const segment of segments) {
    noteUse(segment.id, segment.rowCount, sizeOf(segment));
    for (const { id, rows } of segment.borrowed ?? []) {
      noteUse(id, rows ? rowsSpannedBy(rows) : segment.rowCount, sizeOf(segment));
    }
  }
  const isMostlyDead = ({ id }: { id: string }): boolean => {
    const file = files.get(id);
    return file !== undefined && 2 * file.usedRows < file.leastRows;
  };
  const chosen = segments.filter(
    (segment) => 2 * sizeOf(segment) < segment.rowCount || segment.borrowed?.some(isMostlyDead),
  );
  return jobsOf(chosen).at(0);
}

/** What a table needs once its writes pause. */
export const untidy = (segments: readonly Segment[]): Segment[] | undefined =>
  wasteful(segments) ?? leftOvers(segments) ?? crowdedTier(segments);

/** The rewrites that leave no deleted row, no borrowed column and few segments. */
export function optimizingJobs(segments: readonly Segment[]): Segment[][] {
  const small = new Set(below(segments, LARGE_ROWS));
  const jobs = jobsOf(segments.filter((segment) => !isExact(segment) || small.has(segment)));
  return jobs.filter((job) => job.length > 1 || !isExact(job[0]));
}
