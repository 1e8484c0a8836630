// Some stores take a conditional write and ignore its condition. Two coordinators on one would lose commits silently.
import { randomUUID } from 'node:crypto';
import { urlOf } from '@quern/formats';
import type { S3Store } from './s3-store.ts';

const PROBES = 'probes/';
/** A probe of this age was left by a node that died while it started. */
const ABANDONED_MS = 3_600_000;
const [FIRST, SECOND] = [Buffer.from('first'), Buffer.from('second')];

const timeOf = (key: string): number => Number(/^probes\/(\d{13})\./.exec(key)?.[1]);

async function createInParts(store: S3Store, key: string, bytes: Uint8Array): Promise<boolean> {
  await using writer = store.writerOf(key);
  await writer.write(bytes);
  await writer.sendPart();
  return (await writer.publish()) !== undefined;
}

async function faultOf(store: S3Store, key: string): Promise<string | undefined> {
  if (await store.create(key, [SECOND])) return 'it ignores If-None-Match, and replaces an object that exists';
  if (await createInParts(store, key, SECOND)) return 'it ignores If-None-Match when it completes a multipart upload';
  const kept = await store.read(key);
  if (!kept || !FIRST.equals(kept)) return 'a write that it refused changed the object';
  const keys = await store.list(PROBES);
  for (const old of keys) if (timeOf(old) < Date.now() - ABANDONED_MS) await store.remove(old);
  return keys.includes(key) ? undefined : "its listings don't show a new object at once";
}

/** Throws unless the store keeps the promises that the commit log rests on. */
export async function probe(store: S3Store): Promise<void> {
  const key = `${PROBES}${Date.now()}.${randomUUID()}`;
  let fault: string | undefined = 'it refuses a conditional write of a new object';
  if (await store.create(key, [FIRST])) {
    try {
      fault = await faultOf(store, key);
    } finally {
      await store.remove(key);
    }
  }
  if (!fault) return;
  const need = 'Use a store with conditional writes (create-if-absent) and consistent listings';
  throw new Error(`The store at '${urlOf(store.addressOf(''))}' could lose commits: ${fault}. ${need}`);
}
