// A backup store has the segment files of all its backups, and a checkpoint for each backup, which is written last.
// Files never change, so a later backup copies only those that are new.
import { QuernError } from '@quern/core';
import { SEGMENT_PREFIX, type Store, segmentKey, verifySegmentFile } from '@quern/storage';
import { decodeCheckpoint, encodeCheckpoint } from './checkpoint.ts';
import { CHECKPOINTS, checkpointKey, entryKey, LOG, markKey, numbersIn } from './keys.ts';
import { leaseSnapshot } from './lease.ts';
import type { Snapshot } from './snapshot.ts';

const BACKUPS = 'backups/';
const BACKUP_KEY = /^backups\/(\d{8}T\d{6}\.\d{3}Z)\.backup$/;

const backupKey = (id: string): string => `${BACKUPS}${id}.backup`;

export interface CopyReport {
  /** The time in UTC at which the backup began, such as 20270104T120000.000Z. */
  readonly id: string;
  readonly tableCount: number;
  readonly fileCount: number;
  readonly copiedFiles: number;
  readonly copiedBytes: number;
}

async function holdsDatabase(store: Store): Promise<boolean> {
  const [entries, checkpoints] = [await store.list(LOG), await store.list(CHECKPOINTS)];
  return numbersIn(entries, entryKey).length + numbersIn(checkpoints, checkpointKey).length > 0;
}

/** The oldest comes first. */
export const listBackups = async (backups: Store): Promise<string[]> =>
  (await backups.list(BACKUPS)).flatMap((key) => BACKUP_KEY.exec(key)?.[1] ?? []);

async function readVerified(store: Store, id: string): Promise<Uint8Array> {
  const bytes = await store.read(segmentKey(id));
  if (!bytes) throw new QuernError('fileNotFound', `The file '${segmentKey(id)}' is missing`);
  verifySegmentFile(id, bytes);
  return bytes;
}

async function isWhole(store: Store, id: string): Promise<boolean> {
  try {
    await readVerified(store, id);
    return true;
  } catch (error) {
    if (QuernError.from(error).kind !== 'damagedFile') throw error;
    return false;
  }
}

async function copyFiles(snapshot: Snapshot, from: Store, to: Store, distrustsCopies: boolean) {
  const ids = new Set(snapshot.allFiles());
  const present = new Set(await to.list(SEGMENT_PREFIX));
  let [copiedFiles, copiedBytes] = [0, 0];
  for (const id of ids) {
    const key = segmentKey(id);
    if (present.has(key) && (!distrustsCopies || (await isWhole(to, id)))) continue;
    const bytes = await readVerified(from, id);
    if (present.has(key)) await to.remove(key);
    await to.create(key, [bytes]);
    copiedFiles++;
    copiedBytes += bytes.length;
  }
  return { tableCount: snapshot.allTables().length, fileCount: ids.size, copiedFiles, copiedBytes };
}

/** With `repair`, the files that earlier backups copied are read too, and copied again where they are damaged. */
export async function backUp(data: Store, backups: Store, repair: boolean): Promise<CopyReport> {
  if (!(await holdsDatabase(data))) throw new QuernError('fileNotFound', 'The data folder holds no database');
  if (await holdsDatabase(backups)) {
    throw new QuernError('fileExists', 'The backup folder holds a database, which would remove the copies');
  }
  const id = new Date().toISOString().replaceAll(/[-:]/g, '');
  const { snapshot, release } = await leaseSnapshot(data);
  try {
    const copied = await copyFiles(snapshot, data, backups, repair);
    if (await backups.create(backupKey(id), [encodeCheckpoint(snapshot.withoutHistory(), [])]))
      return { id, ...copied };
    throw new QuernError('fileExists', `The backup ${id} exists already`);
  } finally {
    await release();
  }
}

/** Without an id, it takes the latest backup. One that was interrupted can be run again, and no server starts on it. */
export async function restore(backups: Store, data: Store, wanted: string | undefined): Promise<CopyReport> {
  const ids = await listBackups(backups);
  const id = wanted ?? ids.at(-1);
  const bytes = id !== undefined && ids.includes(id) && (await backups.read(backupKey(id)));
  if (!bytes) throw new QuernError('fileNotFound', `The backup folder has no backup${wanted ? ` ${wanted}` : 's'}`);
  const { snapshot } = decodeCheckpoint(backupKey(id), bytes);
  const occupied = new QuernError('fileExists', 'The data folder holds a database or backups; restore into a new one');
  if ((await holdsDatabase(data)) || (await listBackups(data)).length > 0) throw occupied;
  const copied = await copyFiles(snapshot, backups, data, true);
  if (await holdsDatabase(data)) throw occupied;
  // A checkpoint with an empty log would be taken for damage, as would the mark of a later backup.
  for (const other of numbersIn(await data.list(LOG), markKey)) await data.remove(markKey(other));
  const { sequence } = snapshot.position;
  await data.create(markKey(sequence), []);
  if (!(await data.create(checkpointKey(sequence), [bytes]))) throw occupied;
  return { id, ...copied };
}
