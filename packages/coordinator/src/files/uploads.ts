import { createWriteStream } from 'node:fs';
import { glob, mkdir, readlink, rm, symlink } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { epochOf } from '@quern/catalog';
import { QuernError } from '@quern/core';
import { writeError } from './write-error.ts';

/** Clients send small packets. This many bytes of them may wait, and are then written together. */
const QUEUE_BYTES = 1024 * 1024;

/** Of an export's file until it is whole. Globs skip names that start with a dot. */
export const DRAFT_PREFIX = '.export-';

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
      if (error instanceof QuernError || !(error instanceof Error)) throw error;
      throw writeError('a copy of the file to read', error);
    }
  }

  /** Leaves a link, by which `clear` finds the draft. An export must work without it, to rescue data from a full disk. */
  async noteDraft(queryId: string, draft: string): Promise<void> {
    const linked = mkdir(this.folder, { recursive: true }).then(() => symlink(draft, resolve(this.folder, queryId)));
    await Promise.allSettled([linked]);
  }

  remove(name: string): Promise<void> {
    return rm(resolve(this.folder, name), { force: true });
  }

  /** Removes what a crash left behind, and nothing that a query didn't name: the folder may have been the user's. */
  async clear(): Promise<void> {
    for await (const name of glob('*', { cwd: this.folder })) {
      if (!Number.isFinite(epochOf(name))) continue;
      const draft = await readlink(resolve(this.folder, name)).catch(() => '');
      if (basename(draft) === DRAFT_PREFIX + name) await rm(draft, { force: true });
      await this.remove(name);
    }
  }
}
