// Prints a result as sqllogictest's own driver does, so that its hashes match.
import { hash } from 'node:crypto';
import type { Query } from './records.ts';

export type Row = readonly (Buffer | null)[];

const HASHED = /^\d+ values hashing to [0-9a-f]{32}$/;

/** As C's `%.3f`, which rounds an exact tie to the even digit. Only odd sixteenths are such ties. */
function withThreePlaces(value: number): string {
  const isTie = Math.abs((value * 16) % 2) === 1;
  return (isTie ? Math.round(value * 500) / 500 : value).toFixed(3);
}

function printCell(cell: Buffer | null, type: string): string {
  if (cell === null) return 'NULL';
  const text = cell.toString('latin1');
  if (type === 'T') return text === '' ? '(empty)' : text.replace(/[^ -~]/g, '@');
  const number = Number.parseFloat(text) || 0;
  if (type === 'R') return withThreePlaces(number);
  return String(BigInt(/^(-?\d+)(\.\d*)?$/.exec(text)?.[1] ?? Math.trunc(number)));
}

function compareRows(left: readonly string[], right: readonly string[]): number {
  const index = left.findIndex((cell, column) => cell !== right[column]);
  if (index < 0) return 0;
  return left[index] < right[index] ? -1 : 1;
}

/** The lines to compare with the query's expected ones. */
export function printResult(rows: readonly Row[], { types, order, expected }: Query): string[] {
  const printed = rows.map((row) => row.map((cell, column) => printCell(cell, types[column])));
  if (order === 'rowsort') printed.sort(compareRows);
  const values = printed.flat();
  if (order === 'valuesort') values.sort();
  if (!HASHED.test(expected[0] ?? '')) return values;
  return [`${values.length} values hashing to ${hash('md5', values.map((value) => `${value}\n`).join(''))}`];
}
