// The bytes of a log entry or a checkpoint: the line `quern-catalog VERSION CRC32`, then a line of JSON.
// Values that JSON lacks are objects with one of the keys $integer, $float and $bytes.
import { crc32 } from 'node:zlib';
import { QuernError } from '@quern/core';

const VERSION = 1;
const HEADER = /^quern-catalog (\d+) ([0-9a-f]{8})\n/;
const MAX_HEADER_BYTES = 64;

function tag(this: Record<string, unknown>, key: string, converted: unknown): unknown {
  // A Buffer has already been through its own toJSON by the time that it is passed here.
  const value = this[key];
  if (typeof value === 'bigint') return { $integer: String(value) };
  if (value instanceof Uint8Array) return { $bytes: Buffer.from(value).toString('base64') };
  if (Object.is(value, -0)) return { $float: '-0' };
  return typeof value === 'number' && !Number.isFinite(value) ? { $float: String(value) } : converted;
}

/** Several times faster than a reviver, which shows on a large checkpoint. */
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

export function encode(record: object): Uint8Array {
  const body = `${JSON.stringify(record, tag)}\n`;
  return Buffer.from(`quern-catalog ${VERSION} ${crc32(body).toString(16).padStart(8, '0')}\n${body}`);
}

/** The checksum stands in for checking the record's shape: only `encode` writes these files. */
export function decode<T extends { sequence: number }>(key: string, sequence: number, bytes: Uint8Array): T {
  const decoder = new TextDecoder();
  const header = HEADER.exec(decoder.decode(bytes.subarray(0, MAX_HEADER_BYTES)));
  if (!header) throw damagedCatalog(key, 'has no valid header');
  if (Number(header[1]) !== VERSION) {
    throw new QuernError('notSupported', `'${key}' has catalog format ${header[1]}, and this Quern reads ${VERSION}`);
  }
  const body = bytes.subarray(header[0].length);
  if (crc32(body) !== Number.parseInt(header[2], 16)) throw damagedCatalog(key, 'fails its checksum');
  const record = untag(JSON.parse(decoder.decode(body))) as T;
  if (record.sequence !== sequence) throw damagedCatalog(key, `holds entry ${record.sequence}`);
  return record;
}
