// Settles a text file's format, the names of its columns, and where its rows are.
import {
  type ExpectedField,
  type FileOptions,
  type FilePiece,
  QuernError,
  type TextFormat,
  type TextHabits,
} from '@quern/core';
import type { Input } from '../input.ts';
import { detectFormat, mysqlFormat, SEPARATOR_LINE, savedFormat } from './detection.ts';
import { HeaderSearch, namesIn } from './header.ts';
import { skipLines, trimBlankLines, WINDOW_BYTES } from './lines.ts';
import { checkLineEnding, textStart } from './preamble.ts';
import { MAX_FIELDS, Sample, type SampleRow } from './sample.ts';
import { Syntax } from './syntax.ts';

export interface Layout {
  readonly format: TextFormat;
  readonly names: readonly string[];
  readonly hasNames: boolean;
  readonly rows: FilePiece;
}

type Expected = readonly ExpectedField[] | undefined;

function headerIndex(rows: readonly SampleRow[], format: TextFormat, options: FileOptions, expected: Expected) {
  const { header, skipLines: skipped } = options;
  if (header === false || rows.length === 0) return undefined;
  if (!format.habits) return header ? 0 : undefined;
  // A statement that counts the lines above the table has left no titles, and may have skipped the header too.
  const search = new HeaderSearch(rows, expected);
  if (header) return skipped === undefined ? (search.evident() ?? search.firstFull()) : 0;
  if (expected) return skipped ? (search.named() === 0 ? 0 : undefined) : search.evident();
  return search.evident() ?? (format.dialect.escape ? undefined : search.plausible());
}

/** A spreadsheet saves a blank row as a row of empty fields. A program that quotes every name means it as NULLs. */
const keepsEmptyRows = (header: SampleRow | undefined, { keepEmptyRows }: FileOptions): boolean =>
  keepEmptyRows ?? header?.cells.every(({ isEnclosed }) => isEnclosed) ?? false;

function skippedRows({ skipped }: TextHabits, fieldCount: number, keepsEmpty: boolean): TextHabits['skipped'] {
  if (fieldCount === 1) return 'none';
  return keepsEmpty ? 'blankLines' : skipped;
}

function unnamedColumns(rows: readonly SampleRow[], expected: Expected): string[] {
  if (expected) return expected.map(({ name }) => name);
  const first = rows.find(({ cells }) => cells.length > 1 || cells[0].text) ?? rows.at(0);
  return Array.from({ length: first?.cells.length ?? 1 }, (_, column) => `column${column + 1}`);
}

export async function findLayout(input: Input, given: FileOptions, expected: Expected): Promise<Layout> {
  const { label, size } = input;
  const head = (await input.read(0, WINDOW_BYTES)).toString('latin1');
  const isMysql = given.format === undefined;
  const textAt = textStart(label, head);
  const [separatorLine = '', separator] =
    (!isMysql && !given.skipLines && SEPARATOR_LINE.exec(head.slice(textAt))) || [];
  const options = { ...given, delimiter: given.delimiter ?? separator };
  const assumed = isMysql
    ? mysqlFormat(options)
    : savedFormat('quoted', given.format === 'tsv' ? '\t' : ',', head, options);
  checkLineEnding(label, head, assumed.dialect.lineTerminator);
  const text = { start: textAt + separatorLine.length, end: size };
  const top = await skipLines(input, new Syntax(assumed), text, options.skipLines ?? 0);

  // Quotes that turn out to be plain characters must not make the sample grow.
  const bySize = { ...assumed, dialect: { ...assumed.dialect, enclosure: '' } };
  const sample =
    isMysql && expected && !options.header
      ? undefined
      : await Sample.read(input, top, given.format === 'tsv' ? bySize : assumed);
  const detected = sample && !isMysql ? detectFormat(sample, options, expected) : assumed;
  const rows = sample?.rows(detected) ?? [];
  const index = headerIndex(rows, detected, options, expected);
  const header = index === undefined ? undefined : rows[index];
  const names = header ? namesIn(header, rows.slice(rows.indexOf(header) + 1), label) : unnamedColumns(rows, expected);
  if (names.length > MAX_FIELDS)
    throw new QuernError('tooManyFields', `'${label}' has more than ${MAX_FIELDS} columns`);

  const keepsEmpty = keepsEmptyRows(header, options);
  const habits = detected.habits && {
    ...detected.habits,
    skipped: skippedRows(detected.habits, names.length, keepsEmpty),
  };
  const format = { ...detected, habits };
  const rest = { start: header?.end ?? top, end: size };
  const end = keepsEmpty && names.length === 1 ? size : await trimBlankLines(input, new Syntax(format), rest);
  return { format, names, hasNames: header !== undefined, rows: { start: rest.start, end } };
}
