// A file's bytes from first to last, unpacked as they are read.
import { pipeline } from 'node:stream';
import { createGunzip, createZstdDecompress } from 'node:zlib';
import { type Compression, QuernError, unlessAborted } from '@quern/core';
import type { Input } from './input.ts';

const LOCAL_READ_BYTES = 2 ** 20;
const REMOTE_READ_BYTES = 4 * 2 ** 20;
/** Each takes a turn through one of zlib's threads. */
const UNPACKED_BYTES = 256 * 1024;

async function* bytesOf(input: Input, signal: AbortSignal): AsyncGenerator<Uint8Array> {
  const length = input.isRemote ? REMOTE_READ_BYTES : LOCAL_READ_BYTES;
  for (let position = 0; position < input.size; position += length) {
    signal.throwIfAborted();
    yield await unlessAborted(input.read(position, length), signal);
  }
}

async function* unpacked(input: Input, compression: Compression, signal: AbortSignal): AsyncGenerator<Uint8Array> {
  const stream = (compression === 'gzip' ? createGunzip : createZstdDecompress)({ chunkSize: UNPACKED_BYTES });
  try {
    // An error on either side ends the stream with that error, so the loop sees it.
    for await (const bytes of pipeline(bytesOf(input, signal), stream, () => {})) {
      signal.throwIfAborted();
      yield bytes;
    }
    // zlib stops without a word at what doesn't look like another member.
    if (stream.bytesWritten < input.size) throw new Error(`what follows byte ${stream.bytesWritten} is something else`);
  } catch (cause) {
    if (cause instanceof QuernError || !(cause instanceof Error) || signal.aborted) throw cause;
    const problem = `'${input.label}' is damaged, cut short or not a ${compression} file: ${cause.message}`;
    throw new QuernError('damagedFile', problem, { cause });
  }
}

export function plainBytesOf(
  input: Input,
  compression: Compression | undefined,
  signal: AbortSignal,
): AsyncIterable<Uint8Array> {
  return compression && input.size > 0 ? unpacked(input, compression, signal) : bytesOf(input, signal);
}
