// `quern backup` and `quern restore`. They work on the stores, and need no server.
import { backUp, type CopyReport, listBackups, restore } from '@quern/catalog';
import { openStore, type Store } from '@quern/storage';
import { Option } from 'commander';
import { flag, place, text } from './flag-values.ts';
import { checkReadableFolder } from './folders.ts';
import { checkPlace, storeLocationOf } from './store.ts';
import { counted, megabytes } from './wording.ts';

export interface BackupFlags {
  readonly data: string;
  readonly to: string;
  readonly repair?: true;
}

export interface RestoreFlags {
  readonly data: string;
  readonly from: string;
  readonly backup?: string;
  readonly list?: true;
}

export const BACKUP_FLAGS = [
  flag('--data <place>', "the database's folder or s3://bucket/prefix", place, './quern-data'),
  flag('--to <place>', 'the folder or s3://bucket/prefix where backups are kept', place).makeOptionMandatory(),
  new Option('--repair', 'also read the files of earlier backups, and copy damaged ones again'),
];

export const RESTORE_FLAGS = [
  flag('--from <place>', 'the folder or s3://bucket/prefix where backups are kept', place).makeOptionMandatory(),
  flag('--data <place>', 'a new folder or s3://bucket/prefix for the database', place, './quern-data'),
  flag('--backup <id>', 'which one (default: the latest)', text),
  new Option('--list', 'only print the ids of the backups'),
];

const summaryOf = ({ tableCount, fileCount, copiedFiles, copiedBytes }: CopyReport): string =>
  `${counted(tableCount, 'table')}; copied ${copiedFiles} of ${counted(fileCount, 'file')} (${megabytes(copiedBytes)})`;

async function source(place: string, flagName: string): Promise<Store> {
  const location = storeLocationOf(place);
  if (location.kind === 'folder') await checkReadableFolder(place, flagName);
  return openStore(location);
}

async function target(place: string, flagName: string): Promise<Store> {
  await checkPlace(place, flagName);
  return openStore(storeLocationOf(place));
}

export async function runBackup({ data, to, repair }: BackupFlags): Promise<void> {
  const report = await backUp(await source(data, '--data'), await target(to, '--to'), repair === true);
  console.log(`Made backup ${report.id} in ${to}: ${summaryOf(report)}.`);
}

export async function runRestore({ data, from, backup, list }: RestoreFlags): Promise<void> {
  if (list) {
    for (const id of await listBackups(await source(from, '--from'))) console.log(id);
    return;
  }
  const report = await restore(await source(from, '--from'), await target(data, '--data'), backup);
  console.log(`Restored backup ${report.id} to ${data}: ${summaryOf(report)}.`);
}
