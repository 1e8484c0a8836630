// A column that was added to a table after a segment was written reads as a made-up file of one repeated value.
import { type ChunkColumn, columnOf, type SqlType, typeKey, type Value } from '@quern/core';
import {
  Arena,
  BLOCK_ROWS,
  CELL,
  codedVector,
  loadedDictionary,
  PLAIN_WIDTH,
  plainVector,
  type Runtime,
  type Vector,
} from '@quern/wasm';
import { SegmentWriter } from '../writer/segment-writer.ts';

export const FILLER_COLUMN_ID = 0;

/** The same for all columns that read alike, which then share a place in the cache. */
export const fillerFileId = (type: SqlType, value: Value, rowCount: number): string =>
  `${rowCount} ${typeKey(type)} ${value instanceof Uint8Array ? `x${Buffer.from(value).toString('hex')}` : Object.is(value, -0) ? '-0' : value}`;

function repeated(column: ChunkColumn, arena: Arena): Vector {
  const { physical } = column;
  const nulls = column.nulls ? arena.store(new Uint8Array(BLOCK_ROWS).fill(1)) : 0;
  if (column.physical === 'string') {
    const cell = Buffer.alloc(CELL.bytes);
    cell.writeUInt32LE(column.bytes.length, CELL.length);
    cell.writeBigUInt64LE(BigInt(arena.store(column.bytes)), CELL.address);
    return codedVector(0, 0, loadedDictionary(plainVector(physical, arena.store(cell), nulls), 1));
  }
  const block = Buffer.alloc(BLOCK_ROWS * PLAIN_WIDTH[physical], new Uint8Array(column.values.buffer));
  return plainVector(physical, arena.store(block), nulls);
}

export function fillerFile(runtime: Runtime, type: SqlType, value: Value, rowCount: number): Uint8Array {
  const arena = new Arena(runtime.heap);
  const writer = new SegmentWriter(runtime, [{ id: FILLER_COLUMN_ID, name: 'filler', type }]);
  try {
    const vector = repeated(columnOf(type, [value]), arena);
    for (let row = 0; row < rowCount; row += BLOCK_ROWS) writer.append([vector], Math.min(BLOCK_ROWS, rowCount - row));
    return Buffer.concat(writer.encode(fillerFileId(type, value, rowCount)).parts);
  } finally {
    writer.release();
    arena.release();
  }
}
