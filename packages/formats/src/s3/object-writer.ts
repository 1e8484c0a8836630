// Creates an object unless its key is taken: a small one in one request, and a large one in parts, several at a time.
import { randomUUID } from 'node:crypto';
import { GRACE_MS, unlessAborted } from '@quern/core';
import { request, type S3 } from './client.ts';
import { isAbsent, STATUS, statusOf } from './failures.ts';
import type { S3Location } from './input.ts';
import { abortUpload, ignoreAbsence, removeObject, type S3Address } from './objects.ts';

export interface WriterOptions {
  /** What errors call the object. */
  readonly label: string;
  /** Of an object that holds the id of the upload while there is one, so that it can be aborted after a crash. */
  readonly noteKey?: string;
  /** Ends the waits of `write` and of disposal, but not of `publish`, whose outcome must be known. */
  readonly signal?: AbortSignal;
}

const FIRST_PART_BYTES = 8 << 20;
/** An object has at most 10,000 parts, so they grow by that size after each this many. */
const PARTS_PER_SIZE = 500;
const MAX_PARTS_IN_FLIGHT = 4;
/** The metadata by which a writer whose reply was lost tells its own object from another's. */
const WRITE_ID = 'quern-write';

/** Disposing of one that was not published leaves nothing behind. */
export class ObjectWriter implements AsyncDisposable {
  private readonly address: S3Address;
  private readonly options: WriterOptions;
  private readonly object: { readonly Bucket: string; readonly Key: string };
  private readonly metadata = { [WRITE_ID]: randomUUID() };
  private readonly parts: Promise<{ PartNumber: number; ETag?: string }>[] = [];
  private held: Uint8Array[] = [];
  private heldBytes = 0;
  private size = 0;
  private uploadId: string | undefined;
  private isPublished = false;
  private writing: Promise<void> = Promise.resolve();

  constructor(address: S3Address, options: WriterOptions) {
    this.address = address;
    this.options = options;
    this.object = { Bucket: address.bucket, Key: address.key };
  }

  /** Resolves when there is room for more. The bytes must not change afterwards. */
  write(bytes: Uint8Array): Promise<void> {
    this.writing = this.append(bytes);
    return unlessAborted(this.writing, this.options.signal);
  }

  /** Sends what has been written as a part. Only the last may be under 5 MiB. */
  async sendPart(): Promise<void> {
    if (this.uploadId === undefined) await this.beginUpload();
    await this.parts.at(-MAX_PARTS_IN_FLIGHT);
    const PartNumber = this.parts.length + 1;
    const input = { ...this.object, UploadId: this.uploadId, PartNumber, Body: this.takeHeld() };
    const sent = this.request(({ client, sdk }) => client.send(new sdk.UploadPartCommand(input)));
    const part = sent.then(({ ETag }) => ({ PartNumber, ETag }));
    // A later part, or `publish`, reports the failure.
    part.catch(() => {});
    this.parts.push(part);
  }

  /** Gives nothing if another object has the key. After an error the object may or may not exist. */
  async publish(): Promise<S3Location | undefined> {
    const send = await this.lastRequest();
    const created = await this.request(async (s3, attempt) => {
      try {
        return await send(s3);
      } catch (error) {
        const isTaken = statusOf(error) === STATUS.preconditionFailed;
        if (isTaken && attempt === 1) return undefined;
        // An earlier attempt may have taken the key, and ended the upload.
        if (!isTaken && !isAbsent(error)) throw error;
        const found = await s3.client.send(new s3.sdk.HeadObjectCommand(this.object)).catch(ignoreAbsence);
        if (!found && !isTaken) throw error;
        return found?.Metadata?.[WRITE_ID] === this.metadata[WRITE_ID] ? found : undefined;
      }
    });
    this.isPublished = created !== undefined;
    return created && { kind: 's3', ...this.address, etag: created.ETag ?? '', size: this.size };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    // The outcome is settled, and is what to report. Parts that stay make no object.
    await Promise.allSettled([unlessAborted(this.endUpload(), this.options.signal, GRACE_MS)]);
  }

  private async append(bytes: Uint8Array): Promise<void> {
    for (let rest = bytes; rest.length > 0; ) {
      const partBytes = FIRST_PART_BYTES * Math.ceil((this.parts.length + 1) / PARTS_PER_SIZE);
      if (this.heldBytes === partBytes) {
        await this.sendPart();
        continue;
      }
      const piece = rest.subarray(0, partBytes - this.heldBytes);
      this.held.push(piece);
      this.heldBytes += piece.length;
      this.size += piece.length;
      rest = rest.subarray(piece.length);
    }
  }

  private async lastRequest(): Promise<(s3: S3) => Promise<{ ETag?: string }>> {
    const ifAbsent = { ...this.object, IfNoneMatch: '*' };
    if (this.uploadId === undefined) {
      const input = { ...ifAbsent, Metadata: this.metadata, Body: this.takeHeld() };
      return ({ client, sdk }) => client.send(new sdk.PutObjectCommand(input));
    }
    if (this.heldBytes > 0) await this.sendPart();
    const input = { ...ifAbsent, UploadId: this.uploadId, MultipartUpload: { Parts: await Promise.all(this.parts) } };
    return ({ client, sdk }) => client.send(new sdk.CompleteMultipartUploadCommand(input));
  }

  private async beginUpload(): Promise<void> {
    const input = { ...this.object, Metadata: this.metadata };
    const upload = await this.request(({ client, sdk }) => client.send(new sdk.CreateMultipartUploadCommand(input)));
    this.uploadId = upload.UploadId;
    const { noteKey } = this.options;
    if (noteKey === undefined) return;
    const note = { Bucket: this.address.bucket, Key: noteKey, Body: this.uploadId };
    await this.request(({ client, sdk }) => client.send(new sdk.PutObjectCommand(note)));
  }

  private async endUpload(): Promise<void> {
    await Promise.allSettled([this.writing]);
    if (this.uploadId === undefined) return;
    await Promise.allSettled(this.parts);
    if (!this.isPublished) await abortUpload(this.address, this.uploadId);
    const { noteKey } = this.options;
    if (noteKey !== undefined) await removeObject({ ...this.address, key: noteKey });
  }

  private takeHeld(): Uint8Array {
    const bytes = this.held.length === 1 ? this.held[0] : Buffer.concat(this.held);
    [this.held, this.heldBytes] = [[], 0];
    return bytes;
  }

  private request<T>(attempt: (s3: S3, count: number) => Promise<T>): Promise<T> {
    return request({ label: this.options.label, kind: 'fileWrite' }, attempt);
  }
}
