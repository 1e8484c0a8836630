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
import { refuseTotals, withoutFooter } from './footer.ts';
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

/** A spreadsheet quotes only where it must. It saves a blank row as empty fields, by which a program means NULLs. */
const isProgramWritten = (header: SampleRow | undefined): boolean =>
  header?.cells.every(({ isEnclosed }) => isEnclosed) ?? false;

/** A program that tells NULL from an empty text leaves quotes off it, and off numbers other than R's row names. */
function enclosesAll(header: SampleRow | undefined, below: readonly SampleRow[], { clauses }: FileOptions): boolean {
  const rows = below.filter(({ cells }) => cells.length > 1);
  const firstNamed = Number(header?.cells[0].text === '');
  return (
    clauses?.enclosure === undefined &&
    rows.some(({ cells }) =>
      cells.slice(firstNamed).some(({ text, isPadded }) => !isPadded && /^-?[\d.]+$/.test(text)),
    ) &&
    rows.every(({ cells }) => cells.every(({ isEnclosed }) => isEnclosed))
  );
}

function skippedRows({ skipped }: TextHabits, fieldCount: number, keepsEmpty: boolean): TextHabits['skipped'] {
  if (fieldCount === 1) return 'none';
  return keepsEmpty ? 'blankLines' : skipped;
}

function unnamedColumns(rows: readonly SampleRow[], expected: Expected): string[] {
  if (expected) return expected.map(({ name }) => name);
  const first = rows.find(({ cells }) => cells.length > 1 || cells[0].text) ?? rows.at(0);
  return Array.from({ length: first?.cells.length ?? 1 }, (_, column) => `column${column + 1}`);
}

interface Top {
  readonly format: TextFormat;
  /** After all that the statement skips. */
  readonly start: number;
  readonly firstRows: readonly SampleRow[];
}

async function readTop(input: Input, given: FileOptions, expected: Expected): Promise<Top> {
  const head = (await input.read(0, WINDOW_BYTES)).toString('latin1');
  const [isMysql, isTsv] = [given.format === undefined, given.format === 'tsv'];
  const textAt = textStart(input.label, head);
  const hint = isMysql || given.skipLines ? null : SEPARATOR_LINE.exec(head.slice(textAt));
  const options = { ...given, delimiter: given.delimiter ?? hint?.[1] };
  // The quotes of TSV may turn out to be plain characters, and must not make the sample grow.
  const assumed = isMysql
    ? mysqlFormat(options)
    : savedFormat(isTsv ? 'escaped' : 'quoted', isTsv ? '\t' : ',', head, options);
  checkLineEnding(input.label, head, assumed.dialect.lineTerminator);
  const text = { start: textAt + (hint?.[0].length ?? 0), end: input.size };
  const start = await skipLines(input, new Syntax(assumed), text, options.skipLines ?? 0);
  if (isMysql && expected && !options.header) return { format: assumed, start, firstRows: [] };
  const sample = await Sample.read(input, start, assumed);
  const format = isMysql ? assumed : detectFormat(sample, options, expected);
  return { format, start, firstRows: sample.rows(format) };
}

export async function findLayout(input: Input, options: FileOptions, expected: Expected): Promise<Layout> {
  const { label, size } = input;
  const { format: detected, start, firstRows } = await readTop(input, options, expected);
  const index = headerIndex(firstRows, detected, options, expected);
  const [header, below] = index === undefined ? [undefined, firstRows] : [firstRows[index], firstRows.slice(index + 1)];
  const names = header ? namesIn(header, below, label) : unnamedColumns(below, expected);
  if (names.length > MAX_FIELDS)
    throw new QuernError('tooManyFields', `'${label}' has more than ${MAX_FIELDS} columns`);

  const keepsEmpty = options.keepEmptyRows ?? isProgramWritten(header);
  const habits = detected.habits && {
    ...detected.habits,
    enclosesAll: enclosesAll(header, below, options),
    skipped: skippedRows(detected.habits, names.length, keepsEmpty),
  };
  const format = { ...detected, habits };
  let rows = { start: header?.end ?? start, end: size };
  if (options.footer) rows = await withoutFooter(input, format, rows);
  else if (options.footer === undefined && header && !isProgramWritten(header))
    await refuseTotals(input, format, rows, below);
  // With escapes for NULL, an empty line is how a database writes an empty text.
  const holdsEmptyTexts = format.dialect.escape !== '' && expected?.[0]?.type?.kind === 'string';
  const end =
    (keepsEmpty || holdsEmptyTexts) && names.length === 1
      ? rows.end
      : await trimBlankLines(input, new Syntax(format), rows);
  return { format, names, hasNames: header !== undefined, rows: { start: rows.start, end } };
}
