// Writes an export to S3: a small one in one request, and a large one in parts, several at a time.
import { s3, s3Error, statusOf } from '@quern/formats';
import { alreadyExists, type Output } from './outputs.ts';

const FIRST_PART_BYTES = 8 << 20;
/** An object has at most 10,000 parts, so they grow by that size after each this many. */
const PARTS_PER_SIZE = 500;
const MAX_PARTS_IN_FLIGHT = 4;
/** Another object has the name, or is being given it. */
const TAKEN = [409, 412];

export async function s3Output(address: { bucket: string; key: string }, name: string): Promise<Output> {
  const { client, sdk } = await s3();
  const object = { Bucket: address.bucket, Key: address.key };
  const ifAbsent = { ...object, IfNoneMatch: '*' };
  const fail = async (error: unknown): Promise<never> => {
    throw TAKEN.includes((await statusOf(error)) ?? 0) ? alreadyExists(name) : await s3Error(error, name, 'fileWrite');
  };
  // This only saves a wasted query: keys that may write but not read get no answer, and the last request decides.
  const [lookUp] = await Promise.allSettled([client.send(new sdk.HeadObjectCommand(object))]);
  if (lookUp.status === 'fulfilled') throw alreadyExists(name);

  const parts: Promise<{ PartNumber: number; ETag?: string }>[] = [];
  let held: Uint8Array[] = [];
  let heldBytes = 0;
  let uploadId: string | undefined;

  function takeHeld(): Buffer {
    const bytes = Buffer.concat(held);
    [held, heldBytes] = [[], 0];
    return bytes;
  }

  async function sendPart(): Promise<void> {
    uploadId ??= (await client.send(new sdk.CreateMultipartUploadCommand(object))).UploadId;
    await parts.at(-MAX_PARTS_IN_FLIGHT);
    const PartNumber = parts.length + 1;
    const command = new sdk.UploadPartCommand({ ...object, UploadId: uploadId, PartNumber, Body: takeHeld() });
    const part = client.send(command).then(({ ETag }) => ({ PartNumber, ETag }));
    // A later part, or `publish`, reports the failure.
    part.catch(() => {});
    parts.push(part);
  }

  async function publish(): Promise<void> {
    if (parts.length === 0) {
      await client.send(new sdk.PutObjectCommand({ ...ifAbsent, Body: takeHeld() }));
      return;
    }
    if (heldBytes > 0) await sendPart();
    const MultipartUpload = { Parts: await Promise.all(parts) };
    await client.send(new sdk.CompleteMultipartUploadCommand({ ...ifAbsent, UploadId: uploadId, MultipartUpload }));
    uploadId = undefined;
  }

  return {
    async write(bytes) {
      held.push(bytes);
      heldBytes += bytes.length;
      if (heldBytes >= FIRST_PART_BYTES * Math.ceil((parts.length + 1) / PARTS_PER_SIZE)) await sendPart().catch(fail);
    },
    publish: () => publish().catch(fail),
    async [Symbol.asyncDispose]() {
      if (uploadId === undefined) return;
      await Promise.allSettled(parts);
      // The statement has failed already, and that is the error to report. Parts that stay make no object.
      await Promise.allSettled([client.send(new sdk.AbortMultipartUploadCommand({ ...object, UploadId: uploadId }))]);
    },
  };
}
