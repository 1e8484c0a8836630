import { randomUUID } from 'node:crypto';
import {
  abortUpload,
  listObjects,
  ObjectWriter,
  readObject,
  removeObject,
  type S3Address,
  urlOf,
} from '@quern/formats';
import type { Store } from '../store.ts';

export interface S3StoreLocation {
  readonly kind: 's3';
  readonly bucket: string;
  /** Empty, or ends with `/`. */
  readonly prefix: string;
}

/** The note of an upload in parts. Not every store can list uploads, and whoever may remove a file may remove its scraps. */
const SCRAP = /^(.*)\.[\da-f-]{36}\.partial$/;

export class S3Store implements Store {
  readonly isRemote = true;
  private readonly location: S3StoreLocation;

  constructor(location: S3StoreLocation) {
    this.location = location;
  }

  addressOf(key: string): S3Address {
    return { bucket: this.location.bucket, key: this.location.prefix + key };
  }

  /** For a file whose bytes come bit by bit. */
  writerOf(key: string, signal?: AbortSignal): ObjectWriter {
    const address = this.addressOf(key);
    return new ObjectWriter(address, {
      label: urlOf(address),
      noteKey: `${address.key}.${randomUUID()}.partial`,
      signal,
    });
  }

  async create(key: string, parts: readonly Uint8Array[]): Promise<boolean> {
    await using writer = this.writerOf(key);
    for (const part of parts) await writer.write(part);
    return (await writer.publish()) !== undefined;
  }

  read(key: string): Promise<Uint8Array | undefined> {
    return readObject(this.addressOf(key));
  }

  async list(prefix: string): Promise<string[]> {
    const address = this.addressOf(prefix);
    const keys: string[] = [];
    for await (const { key } of listObjects(address.bucket, address.key, urlOf(address), '/')) {
      // Consoles and some servers show a folder as an empty object.
      if (!key.endsWith('/')) keys.push(key.slice(this.location.prefix.length));
    }
    return keys.sort();
  }

  async remove(key: string): Promise<void> {
    const unfinished = SCRAP.exec(key)?.[1];
    const uploadId = unfinished && (await this.read(key));
    if (uploadId) await abortUpload(this.addressOf(unfinished), Buffer.from(uploadId).toString());
    await removeObject(this.addressOf(key));
  }
}
