// The store and its cache, over HTTP, without a server above them.
import { randomBytes } from 'node:crypto';
import { closeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { checkStore, S3Store } from '@quern/storage';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { BlockCache } from '../../packages/storage/src/store/s3/block-cache.ts';
import { BLOCK_BYTES, CacheFile, type Place } from '../../packages/storage/src/store/s3/cache-file.ts';
import { Choices } from '../random/choices.ts';
import { BUCKET, startTestS3, type TestS3 } from '../support/s3.ts';
import { inTurn, randomFaults, type S3Proxy, type S3Request, startS3Proxy } from '../support/s3-proxy.ts';

const SMALL = Buffer.from('mine');
/** Two parts. */
const LARGE = randomBytes(9 * 2 ** 20);
const SIZES = [
  ['whole', SMALL],
  ['in parts', LARGE],
] as const;

let s3: TestS3;
let proxy: S3Proxy;
let store: S3Store;
let location: { kind: 's3'; bucket: string; prefix: string };
let testCount = 0;

const holds = async (key: string, bytes: Buffer) => bytes.equals((await store.read(key)) ?? Buffer.of());
const isConditional = (request: S3Request) => request.isConditional;

beforeAll(async () => {
  s3 = await startTestS3();
  proxy = await startS3Proxy(s3.endpoint);
  for (const [name, value] of Object.entries(proxy.variables)) vi.stubEnv(name, value);
});

beforeEach(() => {
  location = { kind: 's3', bucket: BUCKET, prefix: `${testCount++}/a b+ü/` };
  store = new S3Store(location);
  proxy.faultOf = () => undefined;
  proxy.requests.length = 0;
  proxy.openUploads.clear();
});

afterAll(async () => {
  await proxy.close();
  await s3.close();
  vi.unstubAllEnvs();
});

describe.each(SIZES)('a file written %s', (_, bytes) => {
  test('is created once, and leaves nothing else', async () => {
    expect(await store.create('a/file', [bytes.subarray(0, 1), bytes.subarray(1)])).toBe(true);
    expect(await store.create('a/file', [bytes, SMALL])).toBe(false);
    expect(await holds('a/file', bytes)).toBe(true);
    expect(await store.list('a/')).toEqual(['a/file']);
    expect(proxy.openUploads.size).toBe(0);
  });

  test.each(['lostReply', 'cutBody', 'conflict', 'busy'] as const)('is known for its own after %s', async (fault) => {
    proxy.faultOf = inTurn([fault], isConditional);
    expect(await store.create('file', [bytes])).toBe(true);
    expect(await holds('file', bytes)).toBe(true);
  });

  test("is not taken for another's with the same bytes", async () => {
    await store.create('file', [bytes]);
    proxy.faultOf = inTurn(['lostReply'], isConditional);
    expect(await store.create('file', [bytes])).toBe(false);
    expect(proxy.openUploads.size).toBe(0);
  });

  test('leaves nothing when it is refused', async () => {
    proxy.faultOf = inTurn(['denied'], isConditional);
    await expect(store.create('file', [bytes])).rejects.toMatchObject({ code: 1026 });
    expect([await store.list(''), proxy.openUploads.size]).toEqual([[], 0]);
  });
});

test('a silent connection is given up for another', async () => {
  proxy.faultOf = inTurn(['stall']);
  expect(await store.create('file', [SMALL])).toBe(true);
});

test("removing a dead writer's scrap aborts its upload", async () => {
  await store.writerOf('a/file').write(LARGE);
  const scraps = await store.list('a/file');
  expect([scraps.length, proxy.openUploads.size]).toEqual([1, 1]);
  await store.remove(scraps[0]);
  expect([await store.list('a/'), proxy.openUploads.size]).toEqual([[], 0]);
});

test.each([1, 2, 3])('of racing writers, exactly the one that made the file hears so: seed %i', async (seed) => {
  proxy.faultOf = randomFaults(Choices.seeded(seed), 0.2);
  const contents = ['a', 'b', 'c'].map((letter) => Buffer.from(letter));
  const keys = Array.from({ length: 20 }, (_, index) => `log/${100 + index}`);
  await Promise.all(
    keys.map(async (key) => {
      const outcomes = await Promise.all(contents.map((bytes) => store.create(key, [bytes])));
      expect(contents.filter((_, index) => outcomes[index])).toEqual([Buffer.from((await store.read(key)) ?? [])]);
    }),
  );
  expect(await store.list('log/')).toEqual(keys);
  await Promise.all([...keys, 'log/absent'].map((key) => store.remove(key)));
  expect([await store.list('log/'), await store.read(keys[0])]).toEqual([[], undefined]);
});

test('a listing goes over several pages, and not into folders', async () => {
  const keys = Array.from({ length: 1005 }, (_, index) => `many/${1000 + index}`);
  for (const key of [...keys, 'many/deeper/file', 'many-more']) await s3.put(location.prefix + key, '');
  proxy.faultOf = inTurn(['cutBody', 'busy'], ({ query }) => query.has('continuation-token'));
  expect(await store.list('many/')).toEqual(keys);
  expect(await store.list('many/200')).toEqual(keys.slice(1000));
});

describe('the check at start-up', () => {
  test('passes, and removes old probes too', async () => {
    await s3.put(`${location.prefix}probes/${Date.now() - 7_200_000}.left`, '');
    await checkStore(location);
    expect([await s3.keys(location.prefix), proxy.openUploads.size]).toEqual([[], 0]);
  });

  test.each([
    ['PUT', /ignores If-None-Match, and replaces/],
    ['POST', /completes a multipart upload/],
  ])('refuses a store that ignores the condition of a %s', async (ignored, message) => {
    proxy.faultOf = ({ method }) => (method === ignored ? 'ignoredCondition' : undefined);
    await expect(checkStore(location)).rejects.toThrow(message);
    expect([await s3.keys(location.prefix), proxy.openUploads.size]).toEqual([[], 0]);
  });

  test('names a missing bucket, and bad keys', async () => {
    await expect(checkStore({ ...location, bucket: 'absent' })).rejects.toThrow("its bucket doesn't exist");
    await expect(new S3Store({ ...location, bucket: 'absent' }).read('log/1')).rejects.toMatchObject({ code: 1017 });
    proxy.faultOf = () => 'denied';
    await expect(checkStore(location)).rejects.toThrow(/InvalidAccessKeyId, HTTP 403.*AWS_ACCESS_KEY_ID/);
  });
});

describe('the cache', () => {
  function cacheOf(blocks: number) {
    const shared = CacheFile.createShared(tmpdir(), blocks * BLOCK_BYTES);
    onTestFinished(() => closeSync(shared.descriptor));
    const file = new CacheFile(shared);
    return { file, cache: new BlockCache(store, file) };
  }

  test('evicts the block that was read longest ago, and its readers notice', async () => {
    const { file, cache } = cacheOf(2);
    const placeOf = async (key: string) => (await cache.get(key, 0, false)).content as Place;
    for (const key of ['a', 'b']) cache.add(key, Buffer.from(key));
    const [a, b, target] = [await placeOf('a'), await placeOf('b'), Buffer.alloc(1)];
    expect(file.read(a, 0, target)).toBe(true);
    cache.add('c', Buffer.from('c'));
    expect([file.read(b, 0, target), file.read(a, 0, target), target.toString()]).toEqual([false, true, 'a']);
    expect(proxy.requests).toEqual([]);
    await expect(placeOf('b')).rejects.toMatchObject({ code: 1017 });
  });

  test.each([0, 16])('with %i slots reads ahead, and fetches each block once', async (slots) => {
    await store.create('file', [LARGE]);
    const { cache } = cacheOf(slots);
    proxy.requests.length = 0;
    for (const index of [0, 1, 2]) await Promise.all([1, 2].map(() => cache.get('file', index, false)));
    await vi.waitFor(() => expect(proxy.requests).toHaveLength(6), 20_000);
    for (let index = 0; index < 9; index++) await cache.get('file', index, false);
    expect(proxy.requests).toHaveLength(9);
  });
});
