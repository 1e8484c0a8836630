import type { Checkpoint } from './checkpoint.ts';
import type { Step } from './transition.ts';

/** A file that the tables needed until a commit. */
export interface RetiredFile {
  readonly id: string;
  readonly tableId: number;
  readonly sequence: number;
  /** 0 where its table was purged. */
  readonly timeMicros: number;
}

/** Accounts for each segment file that the log has named and that may still exist. */
export class FileLedger {
  /** How many segments of the present tables need each file. */
  private readonly references = new Map<string, number>();
  /** Retired after the horizon, the oldest first. */
  private readonly retained = new Map<string, RetiredFile>();
  /** Needed only by snapshots that are held. */
  private readonly expired = new Map<string, RetiredFile>();

  constructor({ snapshot, retired }: Checkpoint) {
    for (const id of snapshot.allFiles()) this.gain(id);
    for (const file of retired) this.retained.set(file.id, file);
    this.expire(snapshot.position.horizonMicros);
  }

  get retired(): RetiredFile[] {
    return [...this.expired.values(), ...this.retained.values()];
  }

  get oldestRetainedMicros(): number {
    return this.retained.values().next().value?.timeMicros ?? Infinity;
  }

  get hasExpired(): boolean {
    return this.expired.size > 0;
  }

  has(id: string): boolean {
    return this.references.has(id) || this.retained.has(id) || this.expired.has(id);
  }

  record({ snapshot, effects }: Step): void {
    const { sequence, timeMicros, horizonMicros } = snapshot.position;
    for (const { tableId, gained, lost, isPurge } of effects) {
      for (const id of gained) this.gain(id);
      for (const id of lost) this.lose({ id, tableId, sequence, timeMicros });
      if (isPurge) this.purge(tableId);
    }
    this.expire(horizonMicros);
  }

  /** The expired files that no snapshot from this entry on has. */
  unneededFrom(sequence: number): RetiredFile[] {
    // They are nearly in order, so stopping early delays few, and keeps a long hold from slowing every commit.
    const files: RetiredFile[] = [];
    for (const file of this.expired.values()) {
      if (file.sequence > sequence) break;
      files.push(file);
    }
    return files;
  }

  forget(id: string): void {
    this.expired.delete(id);
  }

  /** UNDROP brings retired files back, and so does an update that borrows from one that has been compacted since. */
  private gain(id: string): void {
    this.references.set(id, (this.references.get(id) ?? 0) + 1);
    this.retained.delete(id);
    this.expired.delete(id);
  }

  private lose(file: RetiredFile): void {
    const left = (this.references.get(file.id) ?? 0) - 1;
    if (left > 0) this.references.set(file.id, left);
    else {
      this.references.delete(file.id);
      this.retained.set(file.id, file);
    }
  }

  private purge(tableId: number): void {
    for (const file of this.retained.values()) {
      if (file.tableId !== tableId) continue;
      this.retained.delete(file.id);
      this.expired.set(file.id, { ...file, timeMicros: 0 });
    }
  }

  private expire(horizonMicros: number): void {
    for (const file of this.retained.values()) {
      if (file.timeMicros > horizonMicros) return;
      this.retained.delete(file.id);
      this.expired.set(file.id, file);
    }
  }
}
