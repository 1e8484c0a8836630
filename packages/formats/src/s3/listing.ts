import { s3, s3Error } from './client.ts';
import type { S3Location } from './input.ts';

export async function findObject(bucket: string, key: string, label: string): Promise<S3Location> {
  const { client, sdk } = await s3();
  try {
    const { ETag = '', ContentLength = 0 } = await client.send(new sdk.HeadObjectCommand({ Bucket: bucket, Key: key }));
    return { kind: 's3', bucket, key, etag: ETag, size: ContentLength };
  } catch (error) {
    throw await s3Error(error, label, 'fileRead');
  }
}

export async function* listObjects(bucket: string, prefix: string, label: string): AsyncGenerator<S3Location> {
  const { client, sdk } = await s3();
  try {
    for await (const { Contents = [] } of sdk.paginateListObjectsV2({ client }, { Bucket: bucket, Prefix: prefix })) {
      for (const { Key = '', ETag = '', Size = 0 } of Contents) {
        yield { kind: 's3', bucket, key: Key, etag: ETag, size: Size };
      }
    }
  } catch (error) {
    throw await s3Error(error, label, 'fileRead');
  }
}
