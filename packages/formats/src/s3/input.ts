import { Readable } from 'node:stream';
import type { FileLocation } from '@quern/core';
import { Input } from '../input.ts';
import { s3, s3Error, statusOf } from './client.ts';

export type S3Location = Extract<FileLocation, { kind: 's3' }>;

/** The library retries a request that fails, but not an answer that breaks off. */
const MAX_BROKEN_ANSWERS = 3;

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
    let filled = 0;
    for (let attempt = 1; filled < target.length; attempt++) {
      const body = await this.request(position + filled, target.length - filled);
      try {
        for await (const bytes of body) {
          // The target's memory may have been given to another use by now.
          this.closing.signal.throwIfAborted();
          target.set(bytes, filled);
          filled += bytes.length;
        }
      } catch (error) {
        if (attempt >= MAX_BROKEN_ANSWERS) throw await s3Error(error, this.label, 'fileRead');
      }
    }
  }

  [Symbol.dispose](): void {
    this.closing.abort();
  }

  private async request(position: number, length: number): Promise<AsyncIterable<Uint8Array>> {
    const { client, sdk } = await s3();
    const { bucket, key, etag } = this.location;
    const range = `bytes=${position}-${position + length - 1}`;
    const command = new sdk.GetObjectCommand({ Bucket: bucket, Key: key, IfMatch: etag, Range: range });
    const answer = await client.send(command, { abortSignal: this.closing.signal }).catch(async (error) => {
      throw (await statusOf(error)) === 412 ? this.changed() : await s3Error(error, this.label, 'fileRead');
    });
    if (!(answer.Body instanceof Readable)) throw this.changed();
    if (answer.ETag === etag && answer.ContentLength === length) return answer.Body;
    answer.Body.destroy();
    throw this.changed();
  }
}
