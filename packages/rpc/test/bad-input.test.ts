import grpc from '@grpc/grpc-js';
import { BIGINT, BYTES, chunkOf, DOUBLE, decimalType, QuernError, WORDS } from '@quern/core';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { damaged, PROPERTY_SCALE, runs } from '../../../test/support/bad-input.ts';
import { decodeChunk, encodeChunk } from '../src/chunk-codec.ts';
import { CallerCredentials } from '../src/credentials.ts';
import { Link, listen } from '../src/index.ts';

const timeout = 30_000 * PROPERTY_SCALE;
const TYPES = [BIGINT, decimalType(38, 0), DOUBLE, BYTES];
const ROWS = Array.from({ length: 20 }, (_, row) => [BigInt(row), row % 3 ? 7n : null, row / 2, Buffer.from('abc')]);

test.each([false, true])('a damaged chunk is whole or refused, compressed: %s', { timeout }, async (mayCompress) => {
  const whole = await encodeChunk(chunkOf(TYPES, ROWS), mayCompress);
  const parts = (['schema', 'header', 'body'] as const).map((part) =>
    damaged(whole[part]).map((bytes) => ({ ...whole, [part]: bytes })),
  );
  const property = fc.property(fc.oneof(...parts), (encoded) => {
    let chunk: ReturnType<typeof decodeChunk>;
    try {
      chunk = decodeChunk(encoded);
    } catch (error) {
      return error instanceof QuernError && error.kind === 'network';
    }
    const { rowCount, columns } = chunk;
    return columns.every((column) =>
      column.physical === 'string'
        ? column.offsets[rowCount] === column.bytes.length && column.offsets.toSorted().join() === column.offsets.join()
        : column.values.length === rowCount * (column.physical === 'float64' ? 1 : WORDS[column.physical]),
    );
  });
  fc.assert(property, runs(1000));
});

test('any message gives frames or closes its link, and the node goes on', { timeout }, async () => {
  let closed = Promise.withResolvers<Error>();
  const listener = await listen('Shuffle/Pull', { host: '127.0.0.1', port: 0 }, 'token', (_, connection) => {
    new Link({ onFrame() {}, onClose: closed.resolve }).attach(connection);
  });
  const client = new grpc.Client(`dns:127.0.0.1:${listener.port}`, new CallerCredentials('token'), {
    'grpc.enable_http_proxy': 0,
  });
  onTestFinished(() => {
    client.close();
    listener.close();
  });
  const asIs = (bytes: Buffer): Buffer => bytes;
  const creditFrame = Buffer.from('0a0d09000000000000f03f10025007', 'hex');
  const property = fc.asyncProperty(fc.oneof(damaged(creditFrame), fc.uint8Array()), async (bytes) => {
    closed = Promise.withResolvers();
    const stream = client.makeBidiStreamRequest('/quern.Shuffle/Pull', asIs, asIs).on('error', () => {});
    stream.resume().end(Buffer.from(bytes));
    expect(await closed.promise).not.toBeInstanceOf(TypeError);
  });
  await fc.assert(property, runs(50));
});
