import { createWriteStream } from 'node:fs';
import { glob, mkdir, rm } from 'node:fs/promises';
import { resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { epochOf } from '@quern/catalog';
import { QuernError } from '@quern/core';

/** Clients send small packets. This many bytes of them may wait, and are then written together. */
const QUEUE_BYTES = 1024 * 1024;

function saveError(cause: NodeJS.ErrnoException): QuernError {
  if (cause instanceof QuernError) return cause;
  const kind = cause.code === 'ENOSPC' || cause.code === 'EDQUOT' ? 'diskFull' : 'fileWrite';
  return new QuernError(kind, `Error saving a copy of the file to read (${cause.message})`, { cause });
}

/** Clients' files and unpacked copies, while they are read. They are in the data folder, which every worker can read. */
export class Uploads {
  private readonly folder: string;

  constructor(dataDir: string) {
    this.folder = resolve(dataDir, 'uploads');
  }

  /** The name begins with a query's id. Returns the file's path. A failure may leave a part of the file, for `remove`. */
  async save(name: string, pieces: AsyncIterable<Uint8Array>): Promise<string> {
    const path = resolve(this.folder, name);
    try {
      await mkdir(this.folder, { recursive: true });
      await pipeline(pieces, createWriteStream(path, { highWaterMark: QUEUE_BYTES }));
      return path;
    } catch (error) {
      throw error instanceof Error ? saveError(error) : error;
    }
  }

  remove(name: string): Promise<void> {
    return rm(resolve(this.folder, name), { force: true });
  }

  /** Removes what a crash left behind, and nothing that a query didn't name: the folder may have been the user's. */
  async clear(): Promise<void> {
    for await (const name of glob('*', { cwd: this.folder })) {
      if (Number.isFinite(epochOf(name))) await this.remove(name);
    }
  }
}
