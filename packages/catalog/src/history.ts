// Past snapshots. Each stretch of the log that a checkpoint replaces is packed into one file, with the checkpoint that
// it began from, and is named by the time of its last commit.
import { promisify } from 'node:util';
import { constants, zstdCompress, zstdDecompress } from 'node:zlib';
import type { Store } from '@quern/storage';
import type { Entry } from './change.ts';
import { decodeCheckpoint } from './checkpoint.ts';
import { damagedCatalog, decode, recordsIn, seal, unseal } from './encoding.ts';
import { HISTORY, historyKey, LOG, numberOf, numbersIn } from './keys.ts';
import type { Snapshot } from './snapshot.ts';
import { applyCommit } from './transition.ts';

const FASTEST = { params: { [constants.ZSTD_c_compressionLevel]: 1 } };

/** Undefined unless the stretch begins by that time and ends after it. */
function replayUntil(timeMicros: number, key: string, records: Iterable<Uint8Array>): Snapshot | undefined {
  const [checkpoint, ...entries] = records;
  let { snapshot } = decodeCheckpoint(key, checkpoint);
  if (snapshot.position.timeMicros > timeMicros) return undefined;
  for (const bytes of entries) {
    const { sequence, commits } = decode<Entry>(key, bytes);
    for (const commit of commits) {
      if (commit.timeMicros > timeMicros) return snapshot;
      snapshot = applyCommit(snapshot, sequence, commit).snapshot;
    }
  }
  return undefined;
}

export class History {
  private readonly store: Store;

  constructor(store: Store) {
    this.store = store;
  }

  async save(endMicros: number, records: readonly Uint8Array[]): Promise<void> {
    const packed = await promisify(zstdCompress)(Buffer.concat(records), FASTEST);
    await this.store.create(historyKey(endMicros), [seal(packed)]);
  }

  /** For a time before the last commit. `recent` is the stretch that has not been packed yet. */
  async snapshotAt(timeMicros: number, recent: readonly Uint8Array[]): Promise<Snapshot> {
    return replayUntil(timeMicros, LOG, recent) ?? this.readPacked(timeMicros);
  }

  /** The keys of the files that end at or before this time. */
  async endingBy(timeMicros: number): Promise<string[]> {
    return (await this.store.list(HISTORY)).filter((key) => numberOf(key) <= timeMicros);
  }

  async removeUpTo(horizonMicros: number): Promise<void> {
    for (const key of await this.endingBy(horizonMicros)) await this.store.remove(key);
  }

  private async readPacked(timeMicros: number): Promise<Snapshot> {
    const lack = `lacks the file for ${new Date(timeMicros / 1000).toISOString()}`;
    const end = numbersIn(await this.store.list(HISTORY), historyKey).find((end) => end > timeMicros);
    if (end === undefined) throw damagedCatalog(HISTORY, lack);
    const key = historyKey(end);
    const bytes = await this.store.read(key);
    const records = bytes && recordsIn(await promisify(zstdDecompress)(unseal(key, bytes)));
    const snapshot = records && replayUntil(timeMicros, key, records);
    if (!snapshot) throw damagedCatalog(HISTORY, `${lack}: '${key}' holds other times`);
    return snapshot;
  }
}
