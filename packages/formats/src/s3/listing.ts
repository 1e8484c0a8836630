import { request } from './client.ts';
import type { S3Location } from './input.ts';

export async function findObject(bucket: string, key: string, label: string): Promise<S3Location> {
  const { ETag = '', ContentLength = 0 } = await request({ label, kind: 'fileRead' }, ({ client, sdk }) =>
    client.send(new sdk.HeadObjectCommand({ Bucket: bucket, Key: key })),
  );
  return { kind: 's3', bucket, key, etag: ETag, size: ContentLength };
}

/** Leaves out the keys that have the delimiter after the prefix. */
export async function* listObjects(
  bucket: string,
  prefix: string,
  label: string,
  delimiter?: string,
): AsyncGenerator<S3Location> {
  let token: string | undefined;
  do {
    const query = { Bucket: bucket, Prefix: prefix, Delimiter: delimiter, ContinuationToken: token };
    const page = await request({ label, kind: 'fileRead' }, async ({ client, sdk }) => {
      const answer = await client.send(new sdk.ListObjectsV2Command(query));
      // To take a part of a listing for the whole would hide commits.
      const isStuck = answer.IsTruncated && (!answer.NextContinuationToken || answer.NextContinuationToken === token);
      if (isStuck || answer.IsTruncated === undefined) throw Object.assign(new Error(), { code: 'IncompleteListing' });
      return answer;
    });
    for (const { Key = '', ETag = '', Size = 0 } of page.Contents ?? []) {
      yield { kind: 's3', bucket, key: Key, etag: ETag, size: Size };
    }
    token = page.IsTruncated ? page.NextContinuationToken : undefined;
  } while (token);
}
