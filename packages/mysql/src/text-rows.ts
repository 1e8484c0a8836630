// The rows of a chunk in the text protocol: one packet a row, and each value a length followed by its text.
import {
  type Chunk,
  type ChunkColumn,
  formatValue,
  type IntegerArray,
  isUnsigned64,
  isYear,
  readWords,
  type SqlType,
  type StringColumn,
  WORDS,
} from '@quern/core';
import { writeDate, writeDatetime, writeDecimal, writeSigned, writeUnsigned } from './digits.ts';
import { type PacketWriter, writeLength } from './packet-writer.ts';

const NULL_CELL = 0xfb;
/** Room for a string's length, or for a whole cell of any other type: DECIMAL(65) is the longest. */
const CELL_BYTES = 72;
/** Up to this length a loop copies faster than a call into Node. */
const SHORT_STRING_BYTES = 24;

/** Writes the cell of a row that is not NULL, and gives the position after it. */
type CellWriter = (target: Buffer, at: number, row: number) => number;

/** Fills in the length of a short text that was written after it. */
function closeCell(target: Buffer, at: number, end: number): number {
  target[at] = end - at - 1;
  return end;
}

function stringCells({ offsets, bytes }: StringColumn): CellWriter {
  const source = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return (target, at, row) => {
    const start = offsets[row];
    const end = offsets[row + 1];
    let position = writeLength(target, at, end - start);
    if (end - start > SHORT_STRING_BYTES) return position + source.copy(target, position, start, end);
    for (let index = start; index < end; index++) target[position++] = source[index];
    return position;
  };
}

/**
 * MySQL never sends NaN or an infinity, and some drivers take any short cell for digits, letters included. They give a
 * cell this wide to their language's parser, which ignores the spaces.
 */
const NON_FINITE_WIDTH = 18;

function printedCells(type: SqlType, numberAt: (row: number) => bigint | number): CellWriter {
  return (target, at, row) => {
    const value = numberAt(row);
    const printed = formatValue(value, type);
    const text = typeof value === 'number' && !Number.isFinite(value) ? printed.padEnd(NON_FINITE_WIDTH) : printed;
    for (let index = 0; index < text.length; index++) target[at + 1 + index] = text.charCodeAt(index);
    return closeCell(target, at, at + 1 + text.length);
  };
}

/** The low and the high half of each value in turn. */
function halvesOf(values: IntegerArray, rowCount: number): Int32Array {
  if (values instanceof BigInt64Array) return new Int32Array(values.buffer, values.byteOffset, 2 * rowCount);
  const halves = new Int32Array(2 * rowCount);
  for (let row = 0; row < rowCount; row++) {
    halves[2 * row] = values[row];
    halves[2 * row + 1] = values[row] >> 31;
  }
  return halves;
}

function integerCells(halves: Int32Array, type: SqlType): CellWriter {
  const cells =
    (write: typeof writeSigned, digits: number): CellWriter =>
    (target, at, row) =>
      closeCell(target, at, write(target, at + 1, halves[2 * row + 1], halves[2 * row], digits));
  switch (type.kind) {
    case 'decimal':
      return cells(writeDecimal, type.scale);
    case 'date':
      return (target, at, row) => closeCell(target, at, writeDate(target, at + 1, halves[2 * row]));
    case 'datetime':
      return cells(writeDatetime, type.fractionDigits);
    default:
      return cells(isUnsigned64(type) ? writeUnsigned : writeSigned, 1);
  }
}

function cellsOf(column: ChunkColumn, type: SqlType, rowCount: number): CellWriter {
  switch (column.physical) {
    case 'string':
      return stringCells(column);
    case 'int64':
      if (type.kind === 'time' || isYear(type)) return printedCells(type, (row) => column.values[row]);
      return integerCells(halvesOf(column.values, rowCount), type);
    case 'float64':
      return printedCells(type, (row) => column.values[row]);
    default: {
      const words = WORDS[column.physical];
      return printedCells(type, (row) => readWords(column.values, row * words, words));
    }
  }
}

export class TextRows {
  private readonly cells: CellWriter[];
  private readonly nulls: (Uint8Array | undefined)[];
  private readonly stringOffsets: Int32Array[] = [];

  constructor({ columns, rowCount }: Chunk, types: readonly SqlType[]) {
    this.cells = columns.map((column, index) => cellsOf(column, types[index], rowCount));
    this.nulls = columns.map((column) => column.nulls);
    for (const column of columns) if (column.physical === 'string') this.stringOffsets.push(column.offsets);
  }

  /** Reserves room for the whole row first, so that no cell has to check for it. */
  write(writer: PacketWriter, row: number): void {
    const { cells, nulls } = this;
    let maxBytes = cells.length * CELL_BYTES;
    for (const offsets of this.stringOffsets) maxBytes += offsets[row + 1] - offsets[row];
    writer.begin().reserve(maxBytes);
    const target = writer.buffer;
    let at = writer.position;
    for (let column = 0; column < cells.length; column++) {
      if (nulls[column]?.[row]) target[at++] = NULL_CELL;
      else at = cells[column](target, at, row);
    }
    writer.position = at;
    writer.end();
  }
}
