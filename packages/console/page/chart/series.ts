// From a result's text to the numbers of a chart.
import { type Column, cellsOf, isNumeric, type Result } from '../server/answer.ts';

export const MAX_CATEGORIES = 100;
/** In place of a column's index: each row's number. */
export const ROW_NUMBER = -1;

export const isTemporal = ({ type }: Column): boolean => /^(date|timestamp)/.test(type);

export interface Series {
  readonly isTime: boolean;
  /** Where the x column is text, the name of each x from 0. */
  readonly categories?: readonly string[];
  /** Ascending. Times are in seconds, and read as UTC so that they are shown as they were written. */
  readonly xs: number[];
  readonly ys: (number | null)[][];
}

function numberOf(cell: string | null): number | null {
  return cell !== null && Number.isFinite(Number(cell)) ? Number(cell) : null;
}

const secondsOf = (cell: string | null): number =>
  cell === null ? Number.NaN : Date.parse(cell.length > 10 ? `${cell.replace(' ', 'T')}Z` : cell) / 1000;

export function seriesOf({ columns, rows }: Result, x: number, ys: readonly number[]): Series {
  const isTime = x !== ROW_NUMBER && isTemporal(columns[x]);
  const isText = x !== ROW_NUMBER && !isTime && !isNumeric(columns[x]);
  const points = (isText ? rows.slice(0, MAX_CATEGORIES) : rows)
    .map((row, index) => {
      const cells = cellsOf(row);
      const label = x === ROW_NUMBER ? `${index + 1}` : cells[x];
      const at = isText ? index : isTime ? secondsOf(label) : (numberOf(label) ?? Number.NaN);
      return { at, label, values: ys.map((y) => numberOf(cells[y])) };
    })
    .filter(({ at }) => !Number.isNaN(at))
    .sort((left, right) => left.at - right.at);
  return {
    isTime,
    categories: isText ? points.map(({ label }) => label ?? 'NULL') : undefined,
    xs: points.map(({ at }) => at),
    ys: ys.map((_, index) => points.map(({ values }) => values[index])),
  };
}
