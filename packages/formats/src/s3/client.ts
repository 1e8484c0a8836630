// Each thread's connection to S3. Keys, region and endpoint come from the standard AWS variables and files.
import type * as Sdk from '@aws-sdk/client-s3';
import { QuernError } from '@quern/core';

export interface S3 {
  readonly client: Sdk.S3Client;
  readonly sdk: typeof Sdk;
}

const CONNECT_TIMEOUT_MS = 10_000;
const SILENCE_TIMEOUT_MS = 60_000;

async function connect(): Promise<S3> {
  const { env } = process;
  // Without keys, the library would ask the instance metadata address. Only the operator may allow that.
  env.AWS_EC2_METADATA_DISABLED ||= 'true';
  const sdk = await import('@aws-sdk/client-s3');
  const client = new sdk.S3Client({
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || 'us-east-1',
    followRegionRedirects: true,
    // The mode `auto` also asks the metadata address.
    defaultsMode: 'standard',
    // Other servers than Amazon's seldom have a host name for each bucket.
    forcePathStyle: Boolean(env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL),
    // A stored checksum is of the whole object, and reads are of ranges.
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: { connectionTimeout: CONNECT_TIMEOUT_MS, socketTimeout: SILENCE_TIMEOUT_MS },
  });
  return { client, sdk };
}

let connection: Promise<S3> | undefined;

export function s3(): Promise<S3> {
  connection ??= connect();
  return connection;
}

/** The HTTP status that a request failed with, if it was answered. */
export async function statusOf(error: unknown): Promise<number | undefined> {
  return error instanceof (await s3()).sdk.S3ServiceException ? error.$metadata.httpStatusCode : undefined;
}

/** Gives only the name of the failure, since a server's own message may quote the request's credentials. */
export async function s3Error(cause: unknown, label: string, kind: 'fileRead' | 'fileWrite'): Promise<QuernError> {
  if (cause instanceof QuernError) return cause;
  const status = await statusOf(cause);
  if (status === 404) return new QuernError('fileNotFound', `Can't find '${label}'`);
  const name = cause instanceof Error ? String('code' in cause ? cause.code : cause.name) : 'no answer';
  const isRefused = status === 401 || status === 403 || name === 'CredentialsProviderError';
  const advice = isRefused
    ? 'AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and what they permit'
    : 'AWS_ENDPOINT_URL and AWS_REGION';
  const reason = status === undefined ? name : `${name}, HTTP ${status}`;
  const action = kind === 'fileRead' ? 'reading' : 'writing';
  return new QuernError(kind, `Error ${action} '${label}' (${reason}). Check each node's ${advice}`);
}
