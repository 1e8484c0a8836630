import { type FileLocation, QuernError, unlessAborted } from '@quern/core';
import type { S3Store } from '@quern/storage';
import { isLeftover, removeDraft, UPLOADS, type Uploads } from './uploads.ts';

const DRAFT_NOTE = '.draft';

export class S3Uploads implements Uploads {
  private readonly store: S3Store;

  constructor(store: S3Store) {
    this.store = store;
  }

  async save(name: string, pieces: AsyncIterable<Uint8Array>, signal: AbortSignal): Promise<FileLocation> {
    await using writer = this.store.writerOf(UPLOADS + name, signal);
    for await (const piece of pieces) await writer.write(piece);
    const published = writer.publish();
    // A cancelled statement's own clean-up may come too early to see the file.
    published.then(() => (signal.aborted ? this.remove(name) : undefined)).catch(() => {});
    const location = await unlessAborted(published, signal);
    if (!location) throw new QuernError('fileWrite', `The file '${UPLOADS + name}' exists already`);
    return location;
  }

  remove(name: string): Promise<void> {
    return this.store.remove(UPLOADS + name);
  }

  async noteDraft(queryId: string, draft: string): Promise<void> {
    await Promise.allSettled([this.store.create(UPLOADS + queryId + DRAFT_NOTE, [Buffer.from(draft)])]);
  }

  async forgetDraft(queryId: string): Promise<void> {
    await Promise.allSettled([this.remove(queryId + DRAFT_NOTE)]);
  }

  async clear(epoch: number): Promise<void> {
    for (const key of await this.store.list(UPLOADS)) {
      const name = key.slice(UPLOADS.length);
      if (!isLeftover(name, epoch)) continue;
      const draft = name.endsWith(DRAFT_NOTE) && (await this.store.read(key));
      if (draft) await removeDraft(name.slice(0, -DRAFT_NOTE.length), Buffer.from(draft).toString());
      await this.remove(name);
    }
  }
}
