// Reads the arrays of a record batch: only the buffers of those that are wanted.
import { zstdDecompressSync } from 'node:zlib';
import { notSupported } from '@quern/core';
import { CompressionType, DataType, MetadataVersion, UnionMode } from 'apache-arrow';
import type { RecordBatch } from 'apache-arrow/ipc/metadata/message';
import { decompressFrameSync } from 'lz4-napi';
import { type ByteRange, readRanges } from '../columnar.ts';
import type { Input } from '../input.ts';
import type { Framed } from './layout.ts';
import type { ArrowArray } from './values.ts';

const MAX_BATCH_BYTES = 2 ** 31;
/** A compressed buffer begins with its full length, or with this if it was left as it is. */
const NOT_COMPRESSED = -1;
const LENGTH_BYTES = 8;
const MIN_OUTPUT_BYTES = 4096;
const NO_BYTES = new Uint8Array();

/** By id. */
export type Dictionaries = ReadonlyMap<number, readonly ArrowArray[]>;

/** An array whose buffers have yet to be read. */
interface Planned {
  readonly type: DataType;
  readonly length: number;
  /** Indexes among the batch's. Absent for a validity bitmap that says nothing. */
  readonly buffers: readonly (number | undefined)[];
  readonly children: readonly Planned[];
}

/** Besides the validity bitmap. */
function bufferCountOf(type: DataType, variadicCounts: Iterator<number>): number {
  if (DataType.isNull(type) || DataType.isStruct(type) || DataType.isFixedSizeList(type)) return 0;
  if (DataType.isUnion(type)) return type.mode === UnionMode.Dense ? 2 : 1;
  if (DataType.isUtf8View(type) || DataType.isBinaryView(type)) return 1 + (variadicCounts.next().value ?? 0);
  const { isUtf8, isLargeUtf8, isBinary, isLargeBinary } = DataType;
  return [isUtf8, isLargeUtf8, isBinary, isLargeBinary].some((is) => is(type)) ? 2 : 1;
}

/** A batch lists its arrays, and their buffers, in the depth-first order of the schema. */
function planArrays(header: RecordBatch, version: MetadataVersion, types: readonly DataType[]): Planned[] {
  const variadicCounts = header.variadicBufferCounts.values();
  let [nextNode, nextBuffer] = [0, 0];
  const plan = (type: DataType): Planned => {
    const node = header.nodes.at(nextNode++);
    const hasBitmap = DataType.isUnion(type) ? version < MetadataVersion.V5 : !DataType.isNull(type);
    const bitmap = hasBitmap ? nextBuffer++ : undefined;
    const count = bufferCountOf(type, variadicCounts);
    if (!node || nextBuffer + count > header.buffers.length) throw new Error('it does not match the schema');
    const buffers = [node.nullCount > 0 ? bitmap : undefined, ...Array.from({ length: count }, () => nextBuffer++)];
    const children = DataType.isDictionary(type) ? [] : (type.children ?? []).map((child) => plan(child.type));
    return { type, length: node.length, buffers, children };
  };
  return types.map(plan);
}

const buffersOf = ({ buffers, children }: Planned): number[] => [
  ...buffers.filter((index) => index !== undefined),
  ...children.flatMap(buffersOf),
];

const fullLengthOf = (stored: Buffer): number => (stored.length === 0 ? 0 : Number(stored.readBigInt64LE()));

function decompress(stored: Buffer, codec: CompressionType): Uint8Array {
  const [length, packed] = [fullLengthOf(stored), stored.subarray(LENGTH_BYTES)];
  if (length === 0 || length === NOT_COMPRESSED) return packed;
  if (codec !== CompressionType.ZSTD) return decompressFrameSync(packed);
  // Arrow's JavaScript writer records the compressed length instead, so this one only sizes the output.
  return zstdDecompressSync(packed, {
    maxOutputLength: MAX_BATCH_BYTES,
    chunkSize: Math.max(length + 1, MIN_OUTPUT_BYTES),
  });
}

const aligned = (bytes: Uint8Array): Uint8Array => (bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes));

export interface BodyRequest {
  readonly framed: Framed;
  readonly header: RecordBatch;
  /** Of all the batch's columns. */
  readonly types: readonly DataType[];
  readonly wanted: readonly number[];
  readonly dictionaries: Dictionaries;
}

export async function readArrays(
  input: Input,
  { framed, header, types, wanted, dictionaries }: BodyRequest,
): Promise<ArrowArray[]> {
  const all = planArrays(header, framed.message.version, types);
  const planned = wanted.map((index) => all[index]);
  if (planned.some(({ length }) => length !== header.length)) throw new Error('its columns differ in length');
  const indexes = planned.flatMap(buffersOf);
  const ranges = indexes.map((index): ByteRange => {
    const { offset, length } = header.buffers[index];
    const start = framed.bodyStart + offset;
    if (offset < 0 || start + length > framed.end) throw new Error('a buffer lies outside it');
    return { start, end: start + length };
  });
  const requireSize = (lengths: number[]): void => {
    if (lengths.reduce((sum, length) => sum + Math.max(0, length), 0) <= MAX_BATCH_BYTES) return;
    throw notSupported(`Arrow batches over 2 GiB, as in '${input.label}'. Write the file in smaller batches`);
  };
  requireSize(ranges.map(({ start, end }) => end - start));
  const stored = await readRanges(input, ranges);
  const { compression } = header;
  if (compression) requireSize(stored.map(fullLengthOf));
  const contents = new Map<number | undefined, Uint8Array>(
    stored.map((bytes, at) => [indexes[at], aligned(compression ? decompress(bytes, compression.type) : bytes)]),
  );
  const build = ({ type, length, buffers, children }: Planned): ArrowArray => {
    if (contents.get(buffers[0])?.length === 0) throw new Error('an array with NULLs has no bitmap');
    return {
      length,
      buffers: buffers.map((index) => contents.get(index) ?? NO_BYTES),
      children: children.map(build),
      dictionary: (DataType.isDictionary(type) && dictionaries.get(type.id)) || [],
    };
  };
  return planned.map(build);
}
