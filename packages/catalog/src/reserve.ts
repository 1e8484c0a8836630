import { randomBytes } from 'node:crypto';
import type { Store } from '@quern/storage';
import type { Commit } from './change.ts';
import { LOG } from './keys.ts';

const KEY = `${LOG}reserve`;
const RESERVE_BYTES = 256 * 1024;
/** UNDROP is the way to purge a table that was dropped without PURGE. */
const FREEING_KINDS = new Set(['takeOver', 'dropTable', 'dropDatabase', 'undropTable']);

/** Whether the commit is a step towards freeing space. One without changes moves the horizon. */
export const mayUseReserve = ({ changes }: Commit): boolean => changes.every(({ kind }) => FREEING_KINDS.has(kind));

/** A file that is given up when the disk is full, since even a drop must be logged before it frees anything. */
export class Reserve {
  isSpent = false;
  private readonly store: Store;

  constructor(store: Store) {
    this.store = store;
  }

  async fill(): Promise<void> {
    // An object store has no disk to fill.
    if (this.store.isRemote) return;
    try {
      const keys = await this.store.list(KEY);
      for (const scrap of keys.filter((key) => key !== KEY)) await this.store.remove(scrap);
      // Random bytes take their room on a file system that compresses, too.
      if (!keys.includes(KEY)) await this.store.create(KEY, [randomBytes(RESERVE_BYTES)]);
      this.isSpent = false;
    } catch (error) {
      // An earlier run of the server may have spent it.
      this.isSpent = true;
      throw error;
    }
  }

  async spend(): Promise<void> {
    this.isSpent = !this.store.isRemote;
    for (const key of await this.store.list(KEY)) await this.store.remove(key);
  }
}
