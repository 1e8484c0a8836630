// What a failed request to S3 means.
import type { S3ServiceException } from '@aws-sdk/client-s3';
import { QuernError } from '@quern/core';

export const STATUS = { notFound: 404, preconditionFailed: 412, badRange: 416, notImplemented: 501 };

/** 409 is a race between writes, of which the other may yet fail. A completion can fail after its 200 was sent. */
const PASSING_STATUSES = [200, 206, 408, 409, 429, 500, 502, 503, 504];
/** After a wrong time, the library corrects its clock. */
const PASSING_NAMES = ['RequestTimeout', 'RequestTimeTooSkewed', 'IncompleteBody'];
const NO_KEYS = 'CredentialsProviderError';

/** The HTTP status that a request failed with, if it was answered. */
export const statusOf = (error: unknown): number | undefined =>
  (error as Partial<S3ServiceException> | undefined)?.$metadata?.httpStatusCode;

const nameOf = (error: unknown): string =>
  error instanceof Error ? String('code' in error ? error.code : error.name) : 'no answer';

/** Whether the object or upload is missing, and not its whole bucket. */
export const isAbsent = (error: unknown): boolean =>
  statusOf(error) === STATUS.notFound && nameOf(error) !== 'NoSuchBucket';

export function isPassing(error: unknown): boolean {
  if (error instanceof QuernError || [NO_KEYS, 'ERR_INVALID_URL'].includes(nameOf(error))) return false;
  const status = statusOf(error);
  return status === undefined || PASSING_STATUSES.includes(status) || PASSING_NAMES.includes(nameOf(error));
}

function adviceOn(name: string, status: number | undefined): string {
  if (status === 401 || status === 403 || name === NO_KEYS) {
    return "Check each node's AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and what they permit";
  }
  if (status === STATUS.notImplemented) return 'The store must support conditional writes (If-None-Match)';
  return "Check that the store is up, and each node's AWS_ENDPOINT_URL and AWS_REGION";
}

/** Gives only the name of the failure, since a server's own message may quote the request's credentials. */
export function s3Error(cause: unknown, label: string, kind: 'fileRead' | 'fileWrite'): QuernError {
  if (cause instanceof QuernError) return cause;
  const [name, status] = [nameOf(cause), statusOf(cause)];
  if (status === STATUS.notFound) {
    return new QuernError(
      'fileNotFound',
      `Can't find '${label}'${isAbsent(cause) ? '' : ": its bucket doesn't exist"}`,
    );
  }
  const reason = status === undefined ? name : `${name}, HTTP ${status}`;
  const action = kind === 'fileRead' ? 'reading' : 'writing';
  return new QuernError(kind, `Error ${action} '${label}' (${reason}). ${adviceOn(name, status)}`);
}
