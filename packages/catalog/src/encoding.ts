// The bytes of the catalog's files: the line `quern-catalog VERSION CRC32`, then a body.
// A record's body is a line of JSON, in which values that JSON lacks are objects with a key $integer, $float or $bytes.
import { crc32 } from 'node:zlib';
import { QuernError } from '@quern/core';

const VERSION = 1;
const HEADER = /^quern-catalog (\d+) ([0-9a-f]{8})\n/;
const MAX_HEADER_BYTES = 64;

const bufferOf = ({ buffer, byteOffset, length }: Uint8Array): Buffer => Buffer.from(buffer, byteOffset, length);

/** This and `untag` are several times faster than a replacer and a reviver. */
function tagged(value: unknown): unknown {
  if (typeof value === 'bigint') return { $integer: String(value) };
  if (Object.is(value, -0)) return { $float: '-0' };
  if (typeof value === 'number' && !Number.isFinite(value)) return { $float: String(value) };
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Uint8Array) return { $bytes: bufferOf(value).toString('base64') };
  if (Array.isArray(value)) return value.map(tagged);
  const members: Record<string, unknown> = { ...value };
  for (const key of Object.keys(members)) members[key] = tagged(members[key]);
  return members;
}

function untag(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if ('$integer' in value) return BigInt(String(value.$integer));
  if ('$float' in value) return Number(value.$float);
  if ('$bytes' in value) return new Uint8Array(Buffer.from(String(value.$bytes), 'base64'));
  const members = value as Record<string, unknown>;
  for (const key of Object.keys(members)) members[key] = untag(members[key]);
  return members;
}

export const damagedCatalog = (key: string, reason: string): QuernError =>
  new QuernError('damagedFile', `The catalog is damaged: '${key}' ${reason}`);

export function seal(body: Uint8Array): Uint8Array {
  const header = `quern-catalog ${VERSION} ${crc32(body).toString(16).padStart(8, '0')}\n`;
  return Buffer.concat([Buffer.from(header), body]);
}

export function unseal(key: string, bytes: Uint8Array): Uint8Array {
  const header = HEADER.exec(bufferOf(bytes).toString('latin1', 0, MAX_HEADER_BYTES));
  if (!header) throw damagedCatalog(key, 'has no valid header');
  if (Number(header[1]) !== VERSION) {
    throw new QuernError('notSupported', `'${key}' has catalog format ${header[1]}, and this Quern reads ${VERSION}`);
  }
  const body = bytes.subarray(header[0].length);
  if (crc32(body) !== Number.parseInt(header[2], 16)) throw damagedCatalog(key, 'fails its checksum');
  return body;
}

export const encode = (record: object): Uint8Array => seal(Buffer.from(`${JSON.stringify(tagged(record))}\n`));

/** The checksum stands in for checking the record's shape: only `encode` writes these files. */
export const decode = <T>(key: string, bytes: Uint8Array): T =>
  untag(JSON.parse(bufferOf(unseal(key, bytes)).toString())) as T;

/** Separates encoded records that lie end to end. Each is two lines. */
export function* recordsIn(bytes: Buffer): Generator<Uint8Array> {
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf('\n', bytes.indexOf('\n', start) + 1) + 1 || bytes.length;
    yield bytes.subarray(start, end);
    start = end;
  }
}
