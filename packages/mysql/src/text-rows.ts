// The rows of a chunk in the text protocol, where each value is a length followed by its text.
import {
  type ChunkColumn,
  formatValue,
  isUnsigned64,
  isYear,
  readWords,
  type SqlType,
  type WideColumn,
  WORDS,
} from '@quern/core';
import { type CellWriter, closeCell, halvesOf, type RowFormat, rowBytesBound, stringCells } from './cells.ts';
import { writeDate, writeDatetime, writeDecimal, writeShortFloat, writeSigned, writeUnsigned } from './digits.ts';
import { NULL_CELL } from './protocol.ts';

/**
 * MySQL never sends NaN or an infinity, and some drivers take any short cell for digits, letters included. They give a
 * cell this wide to their language's parser, which ignores the spaces.
 */
const NON_FINITE_WIDTH = 18;

function writePrinted(target: Buffer, at: number, value: bigint | number, type: SqlType): number {
  const printed = formatValue(value, type);
  const text = typeof value === 'number' && !Number.isFinite(value) ? printed.padEnd(NON_FINITE_WIDTH) : printed;
  for (let index = 0; index < text.length; index++) target[at + index] = text.charCodeAt(index);
  return at + text.length;
}

function integerCells(halves: Int32Array, type: SqlType): CellWriter {
  switch (type.kind) {
    case 'decimal':
      return (target, at, row) =>
        closeCell(target, at, writeDecimal(target, at + 1, halves[2 * row + 1], halves[2 * row], type.scale));
    case 'date':
      return (target, at, row) => closeCell(target, at, writeDate(target, at + 1, halves[2 * row]));
    case 'datetime':
      return (target, at, row) =>
        closeCell(target, at, writeDatetime(target, at + 1, halves[2 * row + 1], halves[2 * row], type.fractionDigits));
    default: {
      const write = isUnsigned64(type) ? writeUnsigned : writeSigned;
      return (target, at, row) => closeCell(target, at, write(target, at + 1, halves[2 * row + 1], halves[2 * row], 1));
    }
  }
}

function floatCells(values: Float64Array, type: SqlType): CellWriter {
  const isSingle = type.kind === 'float' && type.bits === 32;
  return (target, at, row) => {
    const value = values[row];
    const end = writeShortFloat(target, at + 1, value, isSingle) ?? writePrinted(target, at + 1, value, type);
    return closeCell(target, at, end);
  };
}

/** Most wide decimals, such as sums, fit one word, which needs no BigInt. */
function wideCells({ physical, values }: WideColumn, type: SqlType): CellWriter {
  const words = WORDS[physical];
  const halves = halvesOf(values);
  const scale = type.kind === 'decimal' ? type.scale : 0;
  return (target, at, row) => {
    const first = 2 * words * row;
    const high = halves[first + 1];
    let fitsWord = true;
    for (let half = 2; half < 2 * words; half++) fitsWord &&= halves[first + half] === high >> 31;
    const end = fitsWord
      ? writeDecimal(target, at + 1, high, halves[first], scale)
      : writePrinted(target, at + 1, readWords(values, row * words, words), type);
    return closeCell(target, at, end);
  };
}

export function textCells(column: ChunkColumn, type: SqlType): CellWriter {
  switch (column.physical) {
    case 'string':
      return stringCells(column);
    case 'int64':
      if (type.kind !== 'time' && !isYear(type)) return integerCells(halvesOf(column.values), type);
      return (target, at, row) => closeCell(target, at, writePrinted(target, at + 1, column.values[row], type));
    case 'float64':
      return floatCells(column.values, type);
    default:
      return wideCells(column, type);
  }
}

export const textRows: RowFormat = (chunk, definitions) => {
  const cells = chunk.columns.map((column, index) => textCells(column, definitions[index].type));
  const nulls = chunk.columns.map((column) => column.nulls);
  const maxBytesOf = rowBytesBound(chunk);
  return (writer, row) => {
    writer.begin().reserve(maxBytesOf(row));
    const target = writer.buffer;
    let at = writer.position;
    for (let column = 0; column < cells.length; column++) {
      if (nulls[column]?.[row]) target[at++] = NULL_CELL;
      else at = cells[column](target, at, row);
    }
    writer.position = at;
    writer.end();
  };
};
