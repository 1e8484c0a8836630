import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  type DataFile,
  type ExpectedField,
  type FileOptions,
  type FilePiece,
  type SqlType,
  type Value,
  valueAt,
} from '@quern/core';
import { Arena, Heap, Runtime, SPAN } from '@quern/wasm';
import { afterAll } from 'vitest';
import { describeFile, type FileColumn, type PieceRequest, readPiece, type SpanColumn } from '../src/index.ts';

const folder = mkdtempSync(join(tmpdir(), 'quern-formats-'));
let fileCount = 0;
afterAll(() => rmSync(folder, { recursive: true }));

export const newPath = (): string => join(folder, String(fileCount++));

export function fileWith(contents: string | Uint8Array): string {
  const path = newPath();
  writeFileSync(path, contents);
  return path;
}

export const describePath = (
  path: string,
  options: FileOptions,
  expected?: readonly ExpectedField[],
): Promise<DataFile> => describeFile({ kind: 'local', path }, 'f', options, expected);

export const runtime = new Runtime(Heap.create(2 ** 30));

export const requestFor = (piece: FilePiece, columnIndexes: readonly number[]): PieceRequest => ({
  piece,
  columnIndexes,
  bounds: [],
  host: { runtime, memory: { pieceBytes: 2 ** 26 }, newArena: () => new Arena(runtime.heap), note() {} },
});

export type Cell = bigint | number | string | null;

export function spanAt({ text, spans }: SpanColumn, row: number): Buffer | null {
  const [start, length] = runtime.heap.view(Int32Array, spans + row * SPAN.bytes, 2);
  return length < 0 ? null : runtime.heap.read(text + start, length);
}

function cellAt(column: FileColumn, row: number, type: SqlType): Value {
  if (column.physical === 'spans') return spanAt(column, row);
  if (column.physical !== 'coded') return valueAt(column, row, type);
  return column.nulls?.[row] ? null : valueAt(column.dictionary.entries(), column.codes[row], type);
}

export async function rowsOf(
  file: DataFile,
  indexes = [...file.columns.keys()],
  request: Partial<PieceRequest> = {},
): Promise<Cell[][]> {
  const decoder = new TextDecoder();
  const rows: Cell[][] = [];
  for (const piece of file.pieces) {
    for await (const { rowCount, columns } of readPiece(file, { ...requestFor(piece, indexes), ...request })) {
      for (let row = 0; row < rowCount; row++) {
        const values = columns.map((column, at) => cellAt(column, row, file.columns[indexes[at]].type));
        rows.push(values.map((value) => (value instanceof Uint8Array ? decoder.decode(value) : value)));
      }
    }
  }
  return rows;
}
