// Reads the JSON of POST /query as it arrives. It has a line for its start, for each row, and for its end.
import type { QueryProfile } from '@quern/core';
import { ServerError } from './server.ts';

const MAX_ROWS = 250_000;
const MAX_CHARACTERS = 200_000_000;

export interface Column {
  readonly name: string;
  readonly type: string;
}

export interface Summary {
  readonly affected_rows?: number;
  readonly info?: string;
  readonly warnings?: readonly { readonly level: string; readonly code: number; readonly message: string }[];
  readonly elapsed_ms?: number;
  readonly profile?: QueryProfile;
}

export interface Result {
  readonly columns: readonly Column[];
  /** Each is the text of a JSON object. Few are ever shown, so they are taken apart only then. */
  readonly rows: readonly string[];
  readonly isCut: boolean;
}

export interface Answer extends Summary {
  readonly result?: Result;
}

export const isNumeric = ({ type }: Column): boolean => /^(\w*int|decimal|float|double)\b/.test(type);

/** A number keeps the digits that the server wrote, which JSON.parse would round, and so does a nested document. */
export function cellsOf(row: string): (string | null)[] {
  const cells: (string | null)[] = [];
  let [depth, start] = [0, 0];
  for (let at = 0; at < row.length; at++) {
    const character = row[at];
    if (character === '"') {
      for (at++; at < row.length && row[at] !== '"'; at++) if (row[at] === '\\') at++;
    } else if (depth === 1 && character === ':') {
      start = at + 1;
    } else if (depth === 1 && (character === ',' || character === '}')) {
      const text = row.slice(start, at);
      cells.push(text === 'null' ? null : text[0] === '"' ? JSON.parse(text) : text);
      if (character === '}') break;
    } else if (character === '{' || character === '[') depth++;
    else if (character === '}' || character === ']') depth--;
  }
  return cells;
}

const BINARY_PREFIX = 'base64:type15:';

/** Up to `limit` characters of a cell. A binary value is given in hexadecimal, as SQL takes it. */
export function shownCell(cell: string | null, { type }: Column, limit = Number.POSITIVE_INFINITY): string | null {
  if (cell === null) return null;
  if (!/^\w*(binary|blob)\b/.test(type)) return cell.slice(0, limit);
  const bytes = atob(cell.slice(BINARY_PREFIX.length, BINARY_PREFIX.length + 4 * limit));
  const digits = Array.from(bytes, (byte) => byte.charCodeAt(0).toString(16).padStart(2, '0'));
  return `0x${digits.join('').toUpperCase()}`.slice(0, limit);
}

/** Stops at the limits, which cancels the query. */
export async function readAnswer({ body }: Response, onRows: (count: number) => void): Promise<Answer> {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  const lines: string[] = [];
  let [partial, characters] = ['', 0];
  const resultOf = (rows: string[], isCut: boolean): Result => ({
    columns: JSON.parse(`${lines[0]}]}`).columns,
    rows,
    isCut,
  });
  const brokenOff = (): never => {
    const last = lines.at(-1);
    if (last?.startsWith('{"error":{"code":') && last.endsWith('}')) throw new ServerError(JSON.parse(last).error);
    throw new Error('The result broke off. If the server stopped the statement, Activity tells why');
  };
  for (;;) {
    const text = (await reader?.read().catch(brokenOff))?.value;
    if (text === undefined) break;
    const pieces = text.split('\n');
    pieces[0] = partial + pieces[0];
    partial = pieces.pop() ?? '';
    for (const line of pieces) lines.push(line);
    characters += text.length;
    // The first and the last line are no rows.
    if (lines.length > MAX_ROWS + 2 || characters > MAX_CHARACTERS) {
      await reader?.cancel();
      return {
        result: resultOf(
          lines.slice(1, MAX_ROWS + 1).filter((line) => line[0] === '{'),
          true,
        ),
      };
    }
    onRows(Math.max(0, lines.length - 1));
  }
  if (lines.length === 1) return JSON.parse(lines[0]);
  const summary: Summary = JSON.parse(`{${lines[lines.length - 1].slice('],'.length)}`);
  return { ...summary, result: resultOf(lines.slice(1, -1), false) };
}
