// The store that `--data` names, and a worker's cache of it.
import { statfs } from 'node:fs/promises';
import { parseS3Address } from '@quern/coordinator';
import { type CacheOptions, checkStore, type StoreLocation } from '@quern/storage';
import type { CommonFlags, ResourceFlags } from './flags.ts';
import { checkWritableFolder } from './folders.ts';
import { tempDirOf } from './temp-dir.ts';

const MAX_DEFAULT_CACHE_BYTES = 16 * 2 ** 30;
/** The rest is left for spilling. */
const DEFAULT_SHARE_OF_DISK = 1 / 4;

/** `place` is the path of a folder, or an S3 address. */
export function storeLocationOf(place: string): StoreLocation {
  const address = parseS3Address(place);
  if (!address) return { kind: 'folder', path: place };
  return { kind: 's3', bucket: address.bucket, prefix: address.key.replace(/([^/])$/, '$1/') };
}

/** Throws if the place that the flag names can't hold a database. */
export async function checkPlace(place: string, flagName: string): Promise<void> {
  const location = storeLocationOf(place);
  if (location.kind === 'folder') await checkWritableFolder(place, flagName);
  await checkStore(location);
}

/** For each of the workers that share this machine. */
export async function cacheOptionsOf(flags: CommonFlags & ResourceFlags, workers: number): Promise<CacheOptions> {
  const folder = await tempDirOf(flags);
  const { bavail, bsize } = await statfs(folder);
  const fallback = Math.min(MAX_DEFAULT_CACHE_BYTES, bavail * bsize * DEFAULT_SHARE_OF_DISK) / workers;
  return { folder, sizeBytes: flags.cacheSize ?? Math.floor(fallback) };
}
