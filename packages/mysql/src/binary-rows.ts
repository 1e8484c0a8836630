// The rows of a chunk in the binary protocol: a zero, a bitmap of NULLs, then the other values in their own forms.
import type { ChunkColumn, SqlType } from '@quern/core';
import { type CellWriter, closeCell, halvesOf, type RowFormat, rowBytesBound } from './cells.ts';
import { integerCodeOf } from './column-definition.ts';
import { divideByMillion, packedDate, SECONDS_PER_DAY } from './digits.ts';
import { INTEGER_BYTES } from './protocol.ts';
import { textCells } from './text-rows.ts';

/** The bitmap's first bits are unused. */
const FIRST_NULL_BIT = 2;

function writeHalf(target: Buffer, at: number, value: number): number {
  target[at] = value;
  target[at + 1] = value >> 8;
  target[at + 2] = value >> 16;
  target[at + 3] = value >> 24;
  return at + 4;
}

/** All eight bytes are written, and the next cell overwrites those that a narrower type lacks. */
const wordCells =
  (halves: Int32Array, byteCount: number): CellWriter =>
  (target, at, row) => {
    writeHalf(target, writeHalf(target, at, halves[2 * row]), halves[2 * row + 1]);
    return at + byteCount;
  };

function writeClock(target: Buffer, at: number, seconds: number, micros: number): number {
  target[at] = seconds / 3600;
  target[at + 1] = (seconds / 60) % 60;
  target[at + 2] = seconds % 60;
  return micros === 0 ? at + 3 : writeHalf(target, at + 3, micros);
}

const datetimeCells =
  (halves: Int32Array): CellWriter =>
  (target, at, row) => {
    const { quotient: seconds, remainder: micros } = divideByMillion(halves[2 * row + 1], halves[2 * row]);
    const days = Math.floor(seconds / SECONDS_PER_DAY);
    const time = seconds - days * SECONDS_PER_DAY;
    const end = writeHalf(target, at + 1, packedDate(days | 0));
    return closeCell(target, at, time === 0 && micros === 0 ? end : writeClock(target, end, time, micros));
  };

function writeTime(target: Buffer, at: number, micros: number): number {
  if (micros === 0) return at;
  const seconds = Math.floor(Math.abs(micros) / 1e6);
  target[at] = Number(micros < 0);
  const end = writeHalf(target, at + 1, Math.floor(seconds / SECONDS_PER_DAY));
  return writeClock(target, end, seconds % SECONDS_PER_DAY, Math.abs(micros) % 1e6);
}

function binaryCells(column: ChunkColumn, type: SqlType, isStored: boolean): CellWriter {
  if (column.physical === 'string' || type.kind === 'decimal') return textCells(column, type);
  const { values } = column;
  const halves = halvesOf(values);
  switch (type.kind) {
    case 'integer':
      return wordCells(halves, INTEGER_BYTES.get(integerCodeOf(type, isStored)) ?? 8);
    case 'date':
      return (target, at, row) => closeCell(target, at, writeHalf(target, at + 1, packedDate(halves[2 * row])));
    case 'datetime':
      return datetimeCells(halves);
    case 'time':
      return (target, at, row) => closeCell(target, at, writeTime(target, at + 1, Number(values[row])));
    default:
      if (type.kind === 'float' && type.bits === 32)
        return (target, at, row) => target.writeFloatLE(Number(values[row]), at);
      return wordCells(halves, 8);
  }
}

export const binaryRows: RowFormat = (chunk, definitions) => {
  const cells = definitions.map(({ type, origin }, index) =>
    binaryCells(chunk.columns[index], type, origin !== undefined),
  );
  const nulls = chunk.columns.map((column) => column.nulls);
  const headBytes = 1 + ((cells.length + FIRST_NULL_BIT + 7) >> 3);
  const maxBytesOf = rowBytesBound(chunk);
  return (writer, row) => {
    writer.begin().reserve(headBytes + maxBytesOf(row));
    const { buffer: target, position: start } = writer;
    let at = start;
    while (at < start + headBytes) target[at++] = 0;
    for (let column = 0, bit = FIRST_NULL_BIT; column < cells.length; column++, bit++) {
      if (nulls[column]?.[row]) target[start + 1 + (bit >> 3)] |= 1 << (bit & 7);
      else at = cells[column](target, at, row);
    }
    writer.position = at;
    writer.end();
  };
};
