// Folders are checked at the start, where a failure can name the flag that chose them.
import { access, constants, mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { reasonOf } from './wording.ts';

const refusal =
  (verb: string, path: string, flagName: string) =>
  (cause: Error): never => {
    throw new Error(`Cannot ${verb} the folder '${path}' (see ${flagName}): ${reasonOf(cause)}`, { cause });
  };

/** The final dot fails on a file. */
const accessFolder = (path: string, mode: number): Promise<void> => access(`${path}/.`, mode);

const accessNearest = (path: string): Promise<void> =>
  accessFolder(path, constants.W_OK).catch((error) => {
    if (error.code !== 'ENOENT' || dirname(path) === path) throw error;
    return accessNearest(dirname(path));
  });

/** It need not exist, if it can be made. */
export const checkWritableFolder = (path: string, flagName: string): Promise<void> =>
  accessNearest(path).catch(refusal('write to', path, flagName));

export const checkReadableFolder = (path: string, flagName: string): Promise<void> =>
  accessFolder(path, constants.R_OK).catch(refusal('read', path, flagName));

export async function makeFolder(path: string, flagName: string): Promise<void> {
  await mkdir(path, { recursive: true }).catch(refusal('make', path, flagName));
}
