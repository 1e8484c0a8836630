// When a statement's operators must move rows to disk, and how much of them they may bring back at once.
import { QuernError } from '@quern/core';
import type { Account, Dictionary } from '@quern/wasm';

/** Of the heap. Beyond it operators spill, which leaves room for the columns being scanned and for pieces read back. */
const SPILL_SHARE = 0.6;
/** Of a thread's part of the heap. */
const PIECE_SHARE = 1 / 16;
/** Of a piece. Spilling less would free little, and so short statements never wait for the disk. */
const LEAST_SPILLED_SHARE = 1 / 4;
/** Of the heap. Where others hold more when a statement runs out of memory, it may fit once they have ended. */
const CROWDED_SHARE = 1 / 8;
/** So that all threads together copy at most a quarter of the heap. */
const MAX_COPIED_PIECES = 4;
const MIN_PIECE_BYTES = 64 * 1024;

export interface MemoryLimits {
  readonly threads: number;
  /** Where it is set, the statement spills once it holds this much, even if the heap has room. */
  readonly spillThresholdBytes?: number;
  /** Where spilled rows go. */
  readonly tempDir: string;
}

export class QueryMemory {
  readonly account: Account;
  readonly tempDir: string;
  /** What one thread may load at once of rows that were spilled, however short memory is. */
  readonly pieceBytes: number;
  private readonly thresholdBytes: number;

  constructor(account: Account, { threads, spillThresholdBytes, tempDir }: MemoryLimits) {
    this.account = account;
    this.tempDir = tempDir;
    this.thresholdBytes = spillThresholdBytes ?? Number.POSITIVE_INFINITY;
    const bytes = Math.min(account.heap.sizeBytes * PIECE_SHARE, this.thresholdBytes) / threads;
    this.pieceBytes = Math.max(MIN_PIECE_BYTES, Math.floor(bytes));
  }

  /** Whether the statement may take this much more, and keep it. Cached columns that nobody has pinned count as room. */
  hasRoomFor(bytes: number): boolean {
    const { heap, heldBytes } = this.account;
    return heap.neededBytes + bytes <= heap.sizeBytes * SPILL_SHARE && heldBytes + bytes <= this.thresholdBytes;
  }

  /** For work that makes a new string of each stored one at once, and can't spill them. Every thread may be doing it. */
  hasRoomToCopy({ sorted }: Dictionary): boolean {
    return (sorted?.byteLength ?? 0) <= MAX_COPIED_PIECES * this.pieceBytes;
  }

  /** Tells a lack of memory that others caused from the statement's own. */
  explained(error: QuernError): QuernError {
    const { heap, heldBytes } = this.account;
    if (error.kind !== 'outOfMemory' || heap.neededBytes - heldBytes <= heap.sizeBytes * CROWDED_SHARE) return error;
    return new QuernError('crowdedOut', `${error.message}, beside the others that are running`);
  }

  /** Whether an operator that could free this much by spilling should do so now. Cheap enough for every batch. */
  mustSpill(ownBytes: number): boolean {
    return ownBytes >= this.pieceBytes * LEAST_SPILLED_SHARE && !this.hasRoomFor(0);
  }
}
