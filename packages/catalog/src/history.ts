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

/** Undefined if the stretch begins after that time. */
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
  return snapshot;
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

  /** `recent` is the stretch that has not been packed yet. */
  async snapshotAt(timeMicros: number, recent: readonly Uint8Array[]): Promise<Snapshot> {
    const snapshot = replayUntil(timeMicros, LOG, recent) ?? (await this.readPacked(timeMicros));
    if (snapshot) return snapshot;
    throw damagedCatalog(HISTORY, `lacks the file for ${new Date(timeMicros / 1000).toISOString()}`);
  }

  /** The keys of the files that end at or before this time. */
  async endingBy(timeMicros: number): Promise<string[]> {
    return (await this.store.list(HISTORY)).filter((key) => numberOf(key) <= timeMicros);
  }

  async removeUpTo(horizonMicros: number): Promise<void> {
    for (const key of await this.endingBy(horizonMicros)) await this.store.remove(key);
  }

  private async readPacked(timeMicros: number): Promise<Snapshot | undefined> {
    const end = numbersIn(await this.store.list(HISTORY), historyKey).find((end) => end > timeMicros);
    if (end === undefined) return undefined;
    const key = historyKey(end);
    const bytes = await this.store.read(key);
    return bytes && replayUntil(timeMicros, key, recordsIn(await promisify(zstdDecompress)(unseal(key, bytes))));
  }
}
