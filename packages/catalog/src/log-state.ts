import { QuernError } from '@quern/core';
import type { Entry } from './change.ts';
import { decodeCheckpoint, encodeCheckpoint } from './checkpoint.ts';
import { damagedCatalog } from './encoding.ts';
import { FileLedger } from './file-ledger.ts';
import { checkpointKey, entryKey } from './keys.ts';
import { Snapshot } from './snapshot.ts';
import { applyCommit, type Step } from './transition.ts';

const REMEMBERED_WRITERS = 64;
/** What opening one more file costs, as the bytes that could be decoded in that time. */
const FILE_COST_BYTES = 4096;
/** Large entries bring a checkpoint on sooner, since they stay in memory until then. */
const LARGE_ENTRY_BYTES = 32 * 1024;

const writerOf = (entryId: string): string => entryId.split('-')[0];

/** What the durable part of the log amounts to: a checkpoint, and the entries after it. */
export class LogState {
  snapshot: Snapshot;
  readonly files: FileLedger;
  /** Encoded: the checkpoint, then each entry since. */
  records: Uint8Array[];
  private replayBytes = 0;
  /** By writer. The one that wrote last comes last. */
  private readonly lastIds: Map<string, string>;

  constructor(sequence = 0, bytes = encodeCheckpoint(Snapshot.EMPTY, [])) {
    const checkpoint = decodeCheckpoint(checkpointKey(sequence), bytes);
    this.snapshot = checkpoint.snapshot;
    if (this.sequence !== sequence) throw damagedCatalog(checkpointKey(sequence), `holds entry ${this.sequence}`);
    this.files = new FileLedger(checkpoint);
    this.records = [bytes];
    this.lastIds = new Map(checkpoint.lastIds.map((id) => [writerOf(id), id]));
  }

  get sequence(): number {
    return this.snapshot.position.sequence;
  }

  /** Whether this is the last entry of its writer. Undefined if that writer has been forgotten. */
  endsWith({ id }: Entry): boolean | undefined {
    const last = this.lastIds.get(writerOf(id));
    return last === undefined && this.lastIds.size === REMEMBERED_WRITERS ? undefined : last === id;
  }

  /** Adds an entry that was read from the store. */
  replay(entry: Entry, bytes: Uint8Array): void {
    const key = entryKey(this.sequence + 1);
    if (entry.sequence !== this.sequence + 1) throw damagedCatalog(key, `holds entry ${entry.sequence}`);
    const steps: Step[] = [];
    try {
      for (const commit of entry.commits) {
        steps.push(applyCommit(steps.at(-1)?.snapshot ?? this.snapshot, entry.sequence, commit));
      }
    } catch (error) {
      throw damagedCatalog(key, `does not follow from the entries before it (${QuernError.from(error).message})`);
    }
    this.add(entry, bytes, steps);
  }

  add({ id }: Entry, bytes: Uint8Array, steps: readonly Step[]): void {
    for (const step of steps) {
      this.files.record(step);
      this.snapshot = step.snapshot;
    }
    this.records.push(bytes);
    this.replayBytes += FILE_COST_BYTES + bytes.length;
    this.lastIds.delete(writerOf(id));
    this.lastIds.set(writerOf(id), id);
    const [oldestWriter] = this.lastIds.keys();
    if (this.lastIds.size > REMEMBERED_WRITERS) this.lastIds.delete(oldestWriter);
  }

  /** A larger catalog is checkpointed more rarely, so that each commit's share of the cost stays near its own size. */
  needsCheckpoint(minimumEntries: number): boolean {
    const isLong = this.records.length > minimumEntries || this.replayBytes > minimumEntries * LARGE_ENTRY_BYTES;
    return isLong && this.replayBytes >= this.records[0].length;
  }

  /** `save` gets a checkpoint and the records that it replaces. Entries may be added while it works. */
  async checkpoint(save: (bytes: Uint8Array, replaced: readonly Uint8Array[]) => Promise<void>): Promise<void> {
    const bytes = encodeCheckpoint(this.snapshot, this.files.retired, [...this.lastIds.values()]);
    const replaced = [...this.records];
    const { replayBytes } = this;
    await save(bytes, replaced);
    this.records = [bytes, ...this.records.slice(replaced.length)];
    this.replayBytes -= replayBytes;
  }
}
