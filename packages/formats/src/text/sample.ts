// The first rows of a file, from which its layout is worked out.
import { isUtf8 } from 'node:buffer';
import type { TextFormat } from '@quern/core';
import type { Input } from '../input.ts';
import { type Ending, FieldScanner } from './field-scanner.ts';
import { WINDOW_BYTES } from './lines.ts';
import { MAX_LINE_BYTES, SPACE, Syntax } from './syntax.ts';

const MAX_ROWS = 200;
const ENOUGH_ROWS = 8;
/** Beyond this, a sample grows only until it has a row. */
const AMPLE_BYTES = 2 ** 20;
export const MAX_FIELDS = 4096;

export interface Cell {
  /** Without padding, and empty for NULL. */
  readonly text: string;
  readonly isEnclosed: boolean;
  readonly isPadded: boolean;
  readonly isUtf8: boolean;
  readonly hasLoneQuote: boolean;
  /** Outside any quotes. */
  readonly startsWithSpace: boolean;
}

export interface SampleRow {
  /** At most one more than `MAX_FIELDS`. */
  readonly cells: readonly Cell[];
  /** Where it ends in the file. */
  readonly end: number;
}

export const filledCount = ({ cells }: SampleRow): number => cells.filter(({ text }) => text).length;

/** As in `a, b, c`. A quote may follow its delimiter at once, since other readers need that. */
export const isSpaced = ({ cells: [, ...rest] }: SampleRow): boolean =>
  rest.some(({ startsWithSpace }) => startsWithSpace) &&
  rest.every(({ text, startsWithSpace, isEnclosed }) => startsWithSpace || isEnclosed || !text);

function cellOf(
  { block, fieldStart, fieldLength, isNull, isEnclosed, hasLoneQuote }: FieldScanner,
  startsWithSpace: boolean,
): Cell {
  const bytes = block.subarray(fieldStart, fieldStart + (isNull ? 0 : fieldLength));
  const text = bytes.toString();
  const isValid = !text.includes('\ufffd') || isUtf8(bytes);
  const trimmed = text.trim();
  return { text: trimmed, isEnclosed, isPadded: trimmed !== text, isUtf8: isValid, hasLoneQuote, startsWithSpace };
}

export class Sample {
  /** A character for each byte. */
  readonly text: string;
  private readonly start: number;
  private readonly isWhole: boolean;

  private constructor(text: string, start: number, isWhole: boolean) {
    this.text = text;
    this.start = start;
    this.isWhole = isWhole;
  }

  static async read(input: Input, start: number, format: TextFormat): Promise<Sample> {
    for (let size = WINDOW_BYTES; ; size *= 4) {
      const sample = new Sample((await input.read(start, size)).toString('latin1'), start, start + size >= input.size);
      if (sample.isWhole || size >= MAX_LINE_BYTES) return sample;
      const wanted = size < AMPLE_BYTES ? ENOUGH_ROWS : 1;
      if (sample.rows(format, wanted).length === wanted) return sample;
    }
  }

  /** The whole rows that the format finds. */
  rows(format: TextFormat, most = MAX_ROWS): SampleRow[] {
    const scanner = new FieldScanner(new Syntax(format));
    scanner.block = Buffer.from(this.text, 'latin1');
    const rows: SampleRow[] = [];
    while (rows.length < most && scanner.beginRow()) {
      const cells: Cell[] = [];
      let ending: Ending = 'field';
      while (ending === 'field') {
        const startsWithSpace = scanner.block[scanner.position] === SPACE;
        ending = scanner.readField();
        if (cells.length <= MAX_FIELDS) cells.push(cellOf(scanner, startsWithSpace));
      }
      if (ending === 'openEnclosure' || (scanner.position === scanner.block.length && !this.isWhole)) break;
      rows.push({ cells, end: this.start + scanner.position });
    }
    return rows;
  }
}

/** The count of fields that most rows have, leaving blank ones aside, and the share of the rows that have it. */
export function usualWidth(rows: readonly SampleRow[]): { readonly width: number; readonly share: number } {
  const filled = rows.filter((row) => filledCount(row) > 0);
  let [width, most] = [0, 0];
  for (const [own, { length }] of Map.groupBy(filled, ({ cells }) => cells.length)) {
    if (length > most || (length === most && own > width)) [width, most] = [own, length];
  }
  return { width, share: most / (filled.length || 1) };
}

const MONTH = '(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*';
const VALUE = new RegExp(
  [
    String.raw`^[-+−(]?[.,]?\d[-+\d\s.,:/'’)etz]*(?:[ap]m|utc)?$`,
    String.raw`^\d\d?[-/. ]*${MONTH}[-/., ]*\d\d`,
    String.raw`^${MONTH}[-/. ]\d\d?[-/, ]+\d\d`,
    '^(?:true|false)$',
  ].join('|'),
  'i',
);

/** Whether it looks like a number, a date or a truth value, as a column's name seldom does. */
export const isValue = ({ text }: Cell): boolean => VALUE.test(text);
