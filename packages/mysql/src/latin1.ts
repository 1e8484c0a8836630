// For a client that opened as latin1 or ASCII, and has not asked for UTF-8 since.
import { isAscii } from 'node:buffer';
import { type Chunk, columnOf, notSupported, type SqlType, valueAt } from '@quern/core';
import { toLatin1 } from '@quern/formats';
import type { ColumnDefinition } from './handler.ts';

const REMEDY = 'Connect with utf8mb4 (--default-character-set=utf8mb4), or send SET NAMES utf8mb4';

/** Nothing tells whether other bytes are latin1, binary, or UTF-8 from a C client that has no locale. */
export function requireAscii(bytes: Uint8Array): void {
  if (!isAscii(bytes)) throw notSupported(`text outside ASCII from a latin1 client. ${REMEDY}`);
}

export function asLatin1(utf8: Uint8Array): Buffer {
  try {
    return toLatin1(Buffer.from(utf8));
  } catch {
    throw notSupported(`sending a latin1 client a character that latin1 lacks. ${REMEDY}`);
  }
}

export const isText = (type: SqlType): boolean => type.kind === 'string' && !type.binary && !type.json;

export function chunkAsLatin1({ rowCount, columns }: Chunk, definitions: readonly ColumnDefinition[]): Chunk {
  const converted = columns.map((column, index) => {
    const { type } = definitions[index];
    if (column.physical !== 'string' || !isText(type) || isAscii(column.bytes)) return column;
    const values = Array.from({ length: rowCount }, (_, row) => valueAt(column, row, type));
    return columnOf(
      type,
      values.map((value) => (value instanceof Uint8Array ? asLatin1(value) : value)),
    );
  });
  return { rowCount, columns: converted };
}
