// A result as the client holds it.
import { type FieldPacket, Types } from 'mysql2';

export interface Column {
  readonly name: string;
  readonly kind: 'number' | 'temporal' | 'text' | 'binary' | 'json';
}

/** The server's own digits and bytes, a character for each byte, so that nothing is rounded or replaced. */
export type Cell = string | null;

export type Row = readonly Cell[];

/** Gives a result's bytes, a batch of rows at a time. */
export interface Layout {
  rows(batch: readonly Row[]): Buffer;
  end(): Buffer;
}

const BINARY_CHARACTER_SET = 63;
const { TINY, SHORT, INT24, LONG, LONGLONG, FLOAT, DOUBLE, NEWDECIMAL, YEAR, DATE, TIME, DATETIME, TIMESTAMP } = Types;
const NUMBERS = [TINY, SHORT, INT24, LONG, LONGLONG, FLOAT, DOUBLE, NEWDECIMAL, YEAR];
const TEMPORALS = [DATE, TIME, DATETIME, TIMESTAMP];

export function columnOf({ name, columnType = Types.NULL, characterSet }: FieldPacket): Column {
  if (NUMBERS.includes(columnType)) return { name, kind: 'number' };
  if (TEMPORALS.includes(columnType)) return { name, kind: 'temporal' };
  if (columnType === Types.JSON) return { name, kind: 'json' };
  return { name, kind: characterSet === BINARY_CHARACTER_SET ? 'binary' : 'text' };
}

export const cellOf = (text: string): string => Buffer.from(text).toString('latin1');

export const bytesOf = (cell: string): Buffer => Buffer.from(cell, 'latin1');
