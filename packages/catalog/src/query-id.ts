// A query id is EPOCH-WRITER-COUNTER, and begins the ids of the segments that the query writes.
import { randomBytes } from 'node:crypto';

/** A fixed width keeps one id from being a prefix of another. */
const COUNTER_DIGITS = 9;

export class QueryIds {
  /** Tells apart coordinators that write in the same epoch. */
  private readonly writer = randomBytes(5).toString('hex');
  private count = 0;

  next(epoch: number): string {
    return `${epoch}-${this.writer}-${(++this.count).toString(36).padStart(COUNTER_DIGITS, '0')}`;
  }
}

/** The id of the query that wrote a segment. */
export const queryIdOf = (segmentId: string): string =>
  segmentId.slice(0, segmentId.indexOf('-', segmentId.indexOf('-') + 1) + 1 + COUNTER_DIGITS);

/** Infinity for a name that no query made, so that such a file is never taken for an orphan. */
export const epochOf = (segmentId: string): number => Number(/^(\d+)-[0-9a-f]{10}-/.exec(segmentId)?.[1] ?? Infinity);
