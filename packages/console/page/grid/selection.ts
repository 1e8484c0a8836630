import { cellsOf, isNumeric, type Result, shownCell } from '../server/answer.ts';

export interface Place {
  readonly row: number;
  readonly column: number;
}

export interface Selection {
  readonly anchor: Place;
  readonly focus: Place;
}

export const boundsOf = ({ anchor, focus }: Selection) => ({
  top: Math.min(anchor.row, focus.row),
  bottom: Math.max(anchor.row, focus.row),
  left: Math.min(anchor.column, focus.column),
  right: Math.max(anchor.column, focus.column),
});

/** Where a key takes the focus, if it is one that moves it. */
export function placeAfter(
  event: KeyboardEvent,
  { row, column }: Place,
  last: Place,
  pageRows: number,
): Place | undefined {
  const far = Number.POSITIVE_INFINITY;
  const isFar = event.ctrlKey || event.metaKey;
  const step = isFar ? far : 1;
  const moves: Record<string, [rows: number, columns: number] | undefined> = {
    ArrowUp: [-step, 0],
    ArrowDown: [step, 0],
    ArrowLeft: [0, -step],
    ArrowRight: [0, step],
    PageUp: [-pageRows, 0],
    PageDown: [pageRows, 0],
    Home: [isFar ? -far : 0, -far],
    End: [isFar ? far : 0, far],
  };
  const move = moves[event.key];
  const within = (index: number, most: number): number => Math.max(0, Math.min(index, most));
  return move && { row: within(row + move[0], last.row), column: within(column + move[1], last.column) };
}

/** A block of cells is most likely pasted into a spreadsheet, which must not take text for a formula. */
function fieldOf(cell: string | null, isNumber: boolean): string {
  if (cell === null || isNumber) return cell ?? '';
  const text = /^[=+\-@\t\r]/.test(cell) ? `'${cell}` : cell;
  return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** One cell as it is, or several with tabs between them. */
export function textOf(selection: Selection, { columns, rows }: Result): string {
  const { top, bottom, left, right } = boundsOf(selection);
  if (top === bottom && left === right) return shownCell(cellsOf(rows[top])[left], columns[left]) ?? '';
  const numeric = columns.map(isNumeric);
  const lineOf = (row: string): string =>
    cellsOf(row)
      .slice(left, right + 1)
      .map((cell, at) => fieldOf(shownCell(cell, columns[left + at]), numeric[left + at]))
      .join('\t');
  return rows
    .slice(top, bottom + 1)
    .map(lineOf)
    .join('\n');
}
