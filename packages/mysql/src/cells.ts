// What text rows and binary rows share: a row is a packet, and each column has a function that writes its cell.
import type { Chunk, IntegerArray, StringColumn } from '@quern/core';
import type { ColumnDefinition } from './handler.ts';
import { type PacketWriter, writeLength } from './packet-writer.ts';

/** Room for a string's length, or for a whole cell of any other type: DECIMAL(65) is the longest. */
const CELL_BYTES = 72;
/** Up to this length a loop copies faster than a call into Node. */
const SHORT_STRING_BYTES = 128;

/** Writes the cell of a row that is not NULL, and gives the position after it. */
export type CellWriter = (target: Buffer, at: number, row: number) => number;

/** Gives the function that writes one of a chunk's rows. */
export type RowFormat = (
  chunk: Chunk,
  definitions: readonly ColumnDefinition[],
) => (writer: PacketWriter, row: number) => void;

/** Fills in the length of a short value that was written after it. */
export function closeCell(target: Buffer, at: number, end: number): number {
  target[at] = end - at - 1;
  return end;
}

const viewOf = ({ buffer, byteOffset, length }: Uint8Array): DataView => new DataView(buffer, byteOffset, length);

/** Short strings go four bytes at a time, which may write past their end, into the room that the cell has to spare. */
export function stringCells({ offsets, bytes }: StringColumn): CellWriter {
  const source = viewOf(bytes);
  const lastWord = bytes.length - 4;
  let viewed: Uint8Array = bytes;
  let view = source;
  return (target, at, row) => {
    const start = offsets[row];
    const end = offsets[row + 1];
    const position = writeLength(target, at, end - start);
    if (end - start > SHORT_STRING_BYTES || end > lastWord) {
      target.set(bytes.subarray(start, end), position);
    } else {
      if (target !== viewed) [viewed, view] = [target, viewOf(target)];
      for (let from = start, to = position; from < end; from += 4, to += 4)
        view.setInt32(to, source.getInt32(from, true), true);
    }
    return position + end - start;
  };
}

/** The low and the high half of each 64-bit word in turn. Narrower integers count as a word each. */
export function halvesOf(values: IntegerArray | Float64Array): Int32Array {
  const { length } = values;
  if (values.BYTES_PER_ELEMENT === 8) return new Int32Array(values.buffer, values.byteOffset, 2 * length);
  const halves = new Int32Array(2 * length);
  for (let row = 0; row < length; row++) {
    const value = Number(values[row]);
    halves[2 * row] = value;
    halves[2 * row + 1] = value >> 31;
  }
  return halves;
}

/** Room for a whole row is reserved first, so that no cell has to check for it. */
export function rowBytesBound({ columns }: Chunk): (row: number) => number {
  const stringOffsets = columns.flatMap((column) => (column.physical === 'string' ? [column.offsets] : []));
  return (row) => {
    let bytes = columns.length * CELL_BYTES;
    for (let index = 0; index < stringOffsets.length; index++) {
      bytes += stringOffsets[index][row + 1] - stringOffsets[index][row];
    }
    return bytes;
  };
}
