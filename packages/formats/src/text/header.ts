// Finds the row that names a file's columns, below any titles.
import { type ExpectedField, QuernError } from '@quern/core';
import { distinctNames } from '../field-names.ts';
import { type Cell, filledCount, isValue, type SampleRow, usualWidth } from './sample.ts';

const MAX_TITLE_ROWS = 30;
const MAX_NAME_LENGTH = 64;
/** Words that a column of numbers or truth values may hold. */
const VALUE_WORD = /^(|na|#?n\/a|null|none|\\N|[-+]?(nan|inf|infinity)|yes|no)$/i;

const keyOf = (name: string): string => name.normalize().toLowerCase();
const isWord = (cell: Cell): boolean => !isValue(cell) && !VALUE_WORD.test(cell.text);

/** As in `country,2019,2020`. */
function countYears(cells: readonly Cell[]): number {
  const years = cells.filter(({ text }) => /^(19|20)\d\d$/.test(text)).map(({ text }) => Number(text));
  return years.length > 1 && years.every((year, at) => at === 0 || Math.abs(year - years[at - 1]) === 1)
    ? years.length
    : 0;
}

export class HeaderSearch {
  private readonly rows: readonly SampleRow[];
  private readonly expected: readonly ExpectedField[] | undefined;
  private readonly expectedKeys: ReadonlySet<string>;
  private readonly width: number;

  constructor(rows: readonly SampleRow[], expected: readonly ExpectedField[] | undefined) {
    this.rows = rows;
    this.expected = expected;
    this.expectedKeys = new Set(expected?.map(({ name }) => keyOf(name.replace(/^@/, ''))));
    this.width = usualWidth(rows).width;
  }

  /** The index of a row that has the expected names. */
  named(): number | undefined {
    const candidates = this.rows.slice(0, MAX_TITLE_ROWS + 1);
    let [best, most] = [0, 0];
    for (const [index, row] of candidates.entries()) {
      const matches = this.matchesIn(row);
      const isHeader =
        2 * matches > filledCount(row) || (!row.cells.some(isValue) && this.hasOnlyTitlesAbove(index, false));
      if (isHeader && matches > most && this.hasOnlyTitlesAbove(index, true)) [best, most] = [index, matches];
    }
    return most > 0 ? best : undefined;
  }

  /** The index of a row that has the expected names, or has words above columns of numbers or dates. */
  evident(): number | undefined {
    const named = this.named();
    if (named !== undefined) return named;
    const candidates = [...this.rows.keys()].slice(0, MAX_TITLE_ROWS + 1);
    const headers = candidates.filter((index) => this.hasOnlyTitlesAbove(index, true) && this.standsOut(index));
    // Names of groups above it, and units below it, leave cells empty.
    return headers.toSorted((left, right) => filledCount(this.rows[right]) - filledCount(this.rows[left]))[0];
  }

  /** The index of the first row that is no title. */
  firstFull(): number | undefined {
    const index = this.rows.findIndex((row, at) => this.isFull(row) && this.hasOnlyTitlesAbove(at, false));
    const first = index < 0 ? this.rows.findIndex((row) => filledCount(row) > 0) : index;
    return first < 0 ? undefined : first;
  }

  /** For a file of only text, where nothing is certain: the first full row, if it could be a list of names. */
  plausible(): number | undefined {
    const index = this.firstFull();
    if (index === undefined) return undefined;
    const below = this.rows.slice(index + 1);
    const couldBeName = (cell: Cell, column: number): boolean =>
      cell.text === '' ||
      (isWord(cell) &&
        cell.text.length <= MAX_NAME_LENGTH &&
        !/:\/\/|\w@\w/.test(cell.text) &&
        !below.some(({ cells }) => cells[column]?.text === cell.text));
    const isAboveValues = (cell: Cell, column: number): boolean => !cell.text && this.holdsValues(column, index);
    const { cells } = this.rows[index];
    return cells.every(couldBeName) && !cells.some(isAboveValues) ? index : undefined;
  }

  private matchesIn({ cells }: SampleRow): number {
    return new Set(cells.map(({ text }) => keyOf(text)).filter((key) => this.expectedKeys.has(key))).size;
  }

  private isFull(row: SampleRow): boolean {
    return row.cells.length >= this.width - 1 && filledCount(row) >= Math.min(2, this.width);
  }

  /**
   * Rows above a header are dropped, so none may be data. A title has one cell, or a blank row after it. Above a row
   * that is surely a header, it is enough that it has fewer cells, and more words than values.
   */
  private hasOnlyTitlesAbove(index: number, isSure: boolean): boolean {
    const above = this.rows.slice(0, index);
    const lastBlank = above.findLastIndex((row) => filledCount(row) === 0);
    const names = filledCount(this.rows[index]);
    return above.every((row, at) => {
      const filled = filledCount(row);
      if (filled === 0) return true;
      const isLabelled = isWord(row.cells.find(({ text }) => text) ?? row.cells[0]);
      if (isSure) return isLabelled && (filled < names || (at < lastBlank && filled <= 2));
      return isLabelled && filled < names && (at < lastBlank || (filled === 1 && row.cells.length > 1));
    });
  }

  private holdsValues(column: number, headerIndex: number): boolean {
    const type = this.expected?.[column]?.type;
    if (type) return type.kind !== 'string';
    const cells = this.rows.slice(headerIndex + 1).flatMap(({ cells }) => cells[column] ?? []);
    return cells.filter(isValue).length > cells.filter(isWord).length;
  }

  private standsOut(index: number): boolean {
    const { cells } = this.rows[index];
    if (!this.isFull(this.rows[index])) return false;
    const years = this.expected || !isWord(cells[0]) ? 0 : countYears(cells);
    const isTruthWord = ({ text }: Cell, column: number): boolean =>
      this.expected?.[column]?.type?.kind === 'integer' && /^([ytnf]|on|off)$/i.test(text);
    const words = cells.filter(
      (cell, column) => isWord(cell) && !isTruthWord(cell, column) && this.holdsValues(column, index),
    );
    const values = cells.filter(isValue).length;
    return words.length > values - years || (years > 0 && years === values && !this.hasYears(index + 1));
  }

  private hasYears(index: number): boolean {
    return this.rows[index]?.cells.some(({ text }) => /^(19|20)\d\d$/.test(text)) ?? true;
  }
}

/** Columns at the end that have neither a name nor a value come from trailing delimiters. */
export function namesIn(header: SampleRow, below: readonly SampleRow[], label: string): string[] {
  if (header.cells.some(({ isUtf8 }) => !isUtf8)) {
    const advice = 'name its encoding, such as latin1, with CHARACTER SET or the option character_set';
    throw new QuernError('badColumnValue', `The header of '${label}' is not UTF-8: ${advice}`);
  }
  const isUsed = ({ text }: Cell, column: number): boolean =>
    text !== '' || below.some(({ cells }) => cells[column]?.text);
  const cells = header.cells.slice(0, Math.max(1, header.cells.findLastIndex(isUsed) + 1));
  return distinctNames(cells.map(({ text }) => text.normalize().replace(/[\r\n]+/g, ' ')));
}
