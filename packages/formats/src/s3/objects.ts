// Reading and removing objects that never change.
import { QuernError } from '@quern/core';
import { request } from './client.ts';
import { isAbsent, STATUS, statusOf } from './failures.ts';

export interface S3Address {
  readonly bucket: string;
  readonly key: string;
}

export interface ObjectRange {
  /** Fewer than were asked for at the end of the object. */
  readonly bytes: Uint8Array;
  readonly objectSize: number;
}

export const urlOf = ({ bucket, key }: S3Address): string => `s3://${bucket}/${key}`;

export function ignoreAbsence(error: unknown): undefined {
  if (!isAbsent(error)) throw error;
}

export function readObject(address: S3Address): Promise<Uint8Array | undefined> {
  return request({ label: urlOf(address), kind: 'fileRead' }, async ({ client, sdk }) => {
    const command = new sdk.GetObjectCommand({ Bucket: address.bucket, Key: address.key });
    const answer = await client.send(command).catch(ignoreAbsence);
    return answer?.Body?.transformToByteArray();
  });
}

/** Gives nothing if the object ends before the offset. */
export function readObjectRange(address: S3Address, offset: number, length: number): Promise<ObjectRange | undefined> {
  const label = urlOf(address);
  const range = { Bucket: address.bucket, Key: address.key, Range: `bytes=${offset}-${offset + length - 1}` };
  return request({ label, kind: 'fileRead' }, async ({ client, sdk }) => {
    const answer = await client.send(new sdk.GetObjectCommand(range)).catch((error) => {
      if (statusOf(error) !== STATUS.badRange) throw error;
    });
    if (!answer?.Body) return undefined;
    const bytes = await answer.Body.transformToByteArray();
    // A server may answer with the whole object where the range covers it.
    const [, start = 0, objectSize = bytes.length] =
      /(\d+)-\d+\/(\d+)/.exec(answer.ContentRange ?? '')?.map(Number) ?? [];
    if (start === offset && bytes.length === Math.min(length, objectSize - offset)) return { bytes, objectSize };
    throw new QuernError('fileRead', `Error reading '${label}': the store doesn't honour requests for ranges`);
  });
}

export async function removeObject(address: S3Address): Promise<void> {
  await request({ label: urlOf(address), kind: 'fileWrite' }, ({ client, sdk }) =>
    client.send(new sdk.DeleteObjectCommand({ Bucket: address.bucket, Key: address.key })).catch(ignoreAbsence),
  );
}

/** Drops the parts of an upload, unless it has ended already. */
export async function abortUpload(address: S3Address, uploadId: string): Promise<void> {
  const upload = { Bucket: address.bucket, Key: address.key, UploadId: uploadId };
  await request({ label: urlOf(address), kind: 'fileWrite' }, ({ client, sdk }) =>
    client.send(new sdk.AbortMultipartUploadCommand(upload)).catch(ignoreAbsence),
  );
}
