// The stores on which a cluster is tested. Each lasts until its test ends.
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { onTestFinished } from 'vitest';
import { BUCKET, s3Variables, startTestS3 } from '../../support/s3.ts';
import type { Host, Network } from './network.ts';

/** What an empty database keeps. */
const BOOKKEEPING = /^(cluster-key$|(log|checkpoints|history|standby)\/)/;
const PREFIX = 'quern/';

export interface Store {
  /** For `--data`. */
  readonly data: string;
  readonly variables: Record<string, string>;
  /** All but the bookkeeping, finished or not. */
  files(): Promise<string[]>;
}

export async function folderStore(): Promise<Store> {
  const data = await mkdtemp(join(tmpdir(), 'quern-store-'));
  onTestFinished(() => rm(data, { recursive: true }));
  const files = async () =>
    (await readdir(data, { recursive: true, withFileTypes: true }))
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => relative(data, join(parentPath, name)))
      .filter((key) => !BOOKKEEPING.test(key));
  return { data, variables: {}, files };
}

/** On loopback, or on a host of a network. */
export async function s3Store(place?: { network: Network; host: Host }): Promise<Store> {
  const s3 = await startTestS3();
  onTestFinished(s3.close);
  const { port, hostname } = new URL(s3.endpoint);
  await place?.network.offer(Number(port), place.host);
  return {
    data: `s3://${BUCKET}/${PREFIX}`,
    variables: s3Variables(`http://${place?.host.address ?? hostname}:${port}`),
    files: async () => (await s3.keys(PREFIX)).filter((key) => !BOOKKEEPING.test(key.slice(PREFIX.length))),
  };
}
