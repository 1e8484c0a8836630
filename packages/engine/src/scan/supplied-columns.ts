// Columns of a file scan that come from where the rows are, and not from what the file holds.
import { type ChunkColumn, columnOf, type SqlType, type Value } from '@quern/core';

function tiled(pattern: ArrayBufferView, count: number): ArrayBuffer {
  const bytes = Buffer.alloc(pattern.byteLength * count);
  if (bytes.length > 0) bytes.fill(new Uint8Array(pattern.buffer, pattern.byteOffset, pattern.byteLength));
  return bytes.buffer;
}

function repeated(row: ChunkColumn, count: number): ChunkColumn {
  const nulls = row.nulls && new Uint8Array(count).fill(1);
  switch (row.physical) {
    case 'string': {
      const offsets = new Int32Array(count + 1).map((_, index) => index * row.bytes.length);
      return { ...row, nulls, offsets, bytes: new Uint8Array(tiled(row.bytes, count)) };
    }
    case 'float64':
      return { ...row, nulls, values: new Float64Array(tiled(row.values, count)) };
    default:
      return { ...row, nulls, values: new BigInt64Array(tiled(row.values, count)) };
  }
}

/** Gives each chunk a column of one value. Chunks share it, so it may have more rows than they do. */
export function constantColumn(type: SqlType, value: Value): (chunk: { readonly rowCount: number }) => ChunkColumn {
  const row = columnOf(type, [value]);
  let [column, capacity] = [row, 1];
  return ({ rowCount }) => {
    if (rowCount > capacity) [column, capacity] = [repeated(row, rowCount), rowCount];
    return column;
  };
}

/** The piece's number times 2^32, plus the row within the piece. */
export function positionColumn(piece: number, firstRow: number, rowCount: number): ChunkColumn {
  const halves = new Uint32Array(2 * rowCount);
  for (let row = 0; row < rowCount; row++) {
    halves[2 * row] = firstRow + row;
    halves[2 * row + 1] = piece;
  }
  return { physical: 'int64', values: new BigInt64Array(halves.buffer) };
}
