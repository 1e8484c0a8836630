import { Readable } from 'node:stream';
import type { FileLocation } from '@quern/core';
import { Input } from '../input.ts';
import { request, type S3 } from './client.ts';
import { STATUS, statusOf } from './failures.ts';

export type S3Location = Extract<FileLocation, { kind: 's3' }>;

/** Every read names the ETag that the statement first saw, so two versions of an object are never mixed. */
export class S3Input extends Input {
  readonly isRemote = true;
  private readonly location: S3Location;
  private readonly closing = new AbortController();

  constructor(location: S3Location, label: string) {
    super(label, location.size, `s3://${location.bucket}/${location.key},${location.etag}`);
    this.location = location;
  }

  async fill(position: number, target: Uint8Array): Promise<void> {
    if (position + target.length > this.size) throw this.changed();
    const { signal } = this.closing;
    let filled = 0;
    await request({ label: this.label, kind: 'fileRead', signal }, async (s3) => {
      while (filled < target.length) {
        for await (const bytes of await this.bodyOf(s3, position + filled, target.length - filled)) {
          // The target's memory may have been given to another use by now.
          signal.throwIfAborted();
          target.set(bytes, filled);
          filled += bytes.length;
        }
      }
    });
  }

  [Symbol.dispose](): void {
    this.closing.abort();
  }

  private async bodyOf({ client, sdk }: S3, position: number, length: number): Promise<AsyncIterable<Uint8Array>> {
    const { bucket, key, etag } = this.location;
    const range = `bytes=${position}-${position + length - 1}`;
    const command = new sdk.GetObjectCommand({ Bucket: bucket, Key: key, IfMatch: etag, Range: range });
    const answer = await client.send(command, { abortSignal: this.closing.signal }).catch((error) => {
      throw statusOf(error) === STATUS.preconditionFailed ? this.changed() : error;
    });
    if (!(answer.Body instanceof Readable)) throw this.changed();
    if (answer.ETag === etag && answer.ContentLength === length) return answer.Body;
    answer.Body.destroy();
    throw this.changed();
  }
}
