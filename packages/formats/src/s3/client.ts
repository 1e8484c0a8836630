// Each thread's connection to S3. Keys, region and endpoint come from the standard AWS variables and files.
import { setTimeout } from 'node:timers/promises';
import type * as Sdk from '@aws-sdk/client-s3';
import { isPassing, s3Error } from './failures.ts';

export interface S3 {
  readonly client: Sdk.S3Client;
  readonly sdk: typeof Sdk;
}

export interface RequestOptions {
  /** What errors call the object. */
  readonly label: string;
  readonly kind: 'fileRead' | 'fileWrite';
  readonly signal?: AbortSignal;
}

/** A silent connection is most often a dead one, and another does better. Later attempts allow for a slow server. */
const SILENCE_MS = { hasty: 4_000, patient: 15_000 };
const HASTY_FOR_MS = 6_000;
const GIVE_UP_MS = 20_000;
/** The time may have gone by in this process, while it was busy or stopped. */
const MIN_ATTEMPTS = 3;
const MAX_ATTEMPTS = 12;
const FIRST_BACK_OFF_MS = 10;
const MAX_BACK_OFF_MS = 2_000;

async function connect(): Promise<{ hasty: S3; patient: S3 }> {
  const { env } = process;
  // Without keys, the library would ask the instance metadata address. Only the operator may allow that.
  env.AWS_EC2_METADATA_DISABLED ||= 'true';
  const sdk = await import('@aws-sdk/client-s3');
  const withTimeout = (silenceMs: number): S3 => ({
    sdk,
    client: new sdk.S3Client({
      region: env.AWS_REGION || env.AWS_DEFAULT_REGION || 'us-east-1',
      followRegionRedirects: true,
      // The mode `auto` also asks the metadata address.
      defaultsMode: 'standard',
      // Other servers than Amazon's seldom have a host name for each bucket.
      forcePathStyle: Boolean(env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL),
      // The signature covers a request's body already, and not every server knows the newer checksums.
      requestChecksumCalculation: 'WHEN_REQUIRED',
      // A stored checksum is of the whole object, and reads are of ranges.
      responseChecksumValidation: 'WHEN_REQUIRED',
      // Asking leave to send a body costs a new connection and a round trip.
      expectContinueHeader: false,
      // The library's retries don't cover an answer that breaks off, and hide that a write may have been made already.
      maxAttempts: 1,
      requestHandler: { connectionTimeout: silenceMs, socketTimeout: silenceMs },
    }),
  });
  return { hasty: withTimeout(SILENCE_MS.hasty), patient: withTimeout(SILENCE_MS.patient) };
}

let connections: ReturnType<typeof connect> | undefined;

/** Repeats `attempt`, which counts from 1, while it fails in a way that may pass. Throws coded errors. */
export async function request<T>(options: RequestOptions, attempt: (s3: S3, count: number) => Promise<T>): Promise<T> {
  const { label, kind, signal } = options;
  connections ??= connect();
  const { hasty, patient } = await connections;
  const startMs = performance.now();
  for (let count = 1; ; count++) {
    try {
      return await attempt(performance.now() - startMs < HASTY_FOR_MS ? hasty : patient, count);
    } catch (error) {
      const isLate = count >= MIN_ATTEMPTS && performance.now() - startMs > GIVE_UP_MS;
      if (isLate || count === MAX_ATTEMPTS || signal?.aborted || !isPassing(error)) throw s3Error(error, label, kind);
    }
    // The random part keeps nodes that failed together from coming back together.
    await setTimeout((Math.min(FIRST_BACK_OFF_MS * 2 ** count, MAX_BACK_OFF_MS) * (1 + Math.random())) / 2);
  }
}
