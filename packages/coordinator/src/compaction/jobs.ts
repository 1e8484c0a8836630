// The rewrites under way. Two of one segment at once would each take the other for a DELETE, so a job claims its
// sources. It does not claim their table, whose small segments would then pile up behind a long rewrite.
import { idsOf, liveRowCountOf, type Segment } from '@quern/core';

const LONG_JOB_ROWS = 2 ** 14;

interface Job {
  readonly tableId: number;
  readonly sourceIds: ReadonlySet<string>;
  readonly isLong: boolean;
  /** Never rejects. */
  readonly ended: Promise<unknown>;
}

const isLong = (sources: readonly Segment[]): boolean => liveRowCountOf(sources) > LONG_JOB_ROWS;

export class Jobs {
  private readonly running = new Set<Job>();

  unclaimed(tableId: number, segments: readonly Segment[]): readonly Segment[] {
    const jobs = this.on(tableId);
    return segments.filter(({ id }) => !jobs.some(({ sourceIds }) => sourceIds.has(id)));
  }

  /** In the background, a table has one short job and one long one at most. */
  hasRoomFor(tableId: number, sources: readonly Segment[]): boolean {
    return !this.on(tableId).some((job) => job.isLong === isLong(sources));
  }

  /** The sources must be unclaimed, and of the latest snapshot. */
  run(tableId: number, sources: readonly Segment[], work: () => Promise<void>): Promise<void> {
    const done = work().finally(() => this.running.delete(job));
    const job: Job = { tableId, sourceIds: idsOf(sources), isLong: isLong(sources), ended: Promise.allSettled([done]) };
    this.running.add(job);
    return done;
  }

  /** Waits for those that are running now, on one table or on all. */
  async ended(tableId?: number): Promise<void> {
    await Promise.all((tableId === undefined ? [...this.running] : this.on(tableId)).map(({ ended }) => ended));
  }

  private on(tableId: number): Job[] {
    return [...this.running].filter((job) => job.tableId === tableId);
  }
}
