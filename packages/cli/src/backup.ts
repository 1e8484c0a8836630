// `quern backup` and `quern restore`. They work on the folders, and need no server.
import { existsSync } from 'node:fs';
import { backUp, type CopyReport, listBackups, restore } from '@quern/catalog';
import { openStore, type Store } from '@quern/storage';
import { Option } from 'commander';
import { z } from 'zod';
import { flag, folder } from './flag-values.ts';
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
  flag('--data <folder>', "the database's folder", folder, './quern-data'),
  flag('--to <folder>', 'where backups are kept', folder).makeOptionMandatory(),
  new Option('--repair', 'also read the files of earlier backups, and copy damaged ones again'),
];

export const RESTORE_FLAGS = [
  flag('--from <folder>', 'where backups are kept', folder).makeOptionMandatory(),
  flag('--data <folder>', 'a new folder for the database', folder, './quern-data'),
  flag('--backup <id>', 'which one (default: the latest)', z.string()),
  new Option('--list', 'only print the ids of the backups'),
];

const storeAt = (path: string): Store => openStore({ kind: 'folder', path });

const summaryOf = ({ tableCount, fileCount, copiedFiles, copiedBytes }: CopyReport): string =>
  `${counted(tableCount, 'table')}; copied ${copiedFiles} of ${counted(fileCount, 'file')} (${megabytes(copiedBytes)})`;

function checkExists(path: string): void {
  if (!existsSync(path)) throw new Error(`Can't find the folder '${path}'`);
}

export async function runBackup({ data, to, repair }: BackupFlags): Promise<void> {
  checkExists(data);
  const report = await backUp(storeAt(data), storeAt(to), repair === true);
  console.log(`Made backup ${report.id} in ${to}: ${summaryOf(report)}.`);
}

export async function runRestore({ data, from, backup, list }: RestoreFlags): Promise<void> {
  checkExists(from);
  if (list) {
    for (const id of await listBackups(storeAt(from))) console.log(id);
    return;
  }
  const report = await restore(storeAt(from), storeAt(data), backup);
  console.log(`Restored backup ${report.id} to ${data}: ${summaryOf(report)}.`);
}
