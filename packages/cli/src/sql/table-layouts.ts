// Results for people.
import { styleText } from 'node:util';
import stringWidth from 'string-width';
import { printable, printableLines } from '../printable.ts';
import { bytesOf, type Cell, type Column, type Layout } from './result.ts';

/** A longer value sticks out, rather than padding every other row to its length. */
const MAX_COLUMN_WIDTH = 200;
const PLAIN = /^[ -~]*$/;

function linesOf(cell: Cell, { kind }: Column): string[] {
  if (cell === null) return [styleText('dim', 'NULL')];
  if (kind === 'binary') return [`0x${bytesOf(cell).toString('hex').toUpperCase()}`];
  return PLAIN.test(cell) ? [cell] : printableLines(bytesOf(cell).toString()).split('\n');
}

function padded(text: string, width: number, isOnRight: boolean): string {
  const padding = ' '.repeat(Math.max(0, width - stringWidth(text)));
  return isOnRight ? padding + text : text + padding;
}

/** The first batch sets the columns' widths, and a later one can only widen them. */
export function tableLayout(columns: readonly Column[]): Layout {
  const names = columns.map(({ name }) => [printable(name)]);
  const widths = columns.map(() => 0);
  let hasStarted = false;

  const widen = (cells: readonly string[][]): void => {
    for (const [index, lines] of cells.entries())
      for (const line of lines) widths[index] = Math.min(Math.max(widths[index], stringWidth(line)), MAX_COLUMN_WIDTH);
  };
  const rule = (left: string, middle: string, right: string): string =>
    `${left}${widths.map((width) => '─'.repeat(width + 2)).join(middle)}${right}\n`;
  const draw = (cells: readonly string[][]): string =>
    Array.from({ length: Math.max(...cells.map((lines) => lines.length)) }, (_, line) => {
      const texts = cells.map((lines, at) => padded(lines[line] ?? '', widths[at], columns[at].kind === 'number'));
      return `│ ${texts.join(' │ ')} │\n`;
    }).join('');

  return {
    rows(batch) {
      const rows = batch.map((row) => row.map((cell, index) => linesOf(cell, columns[index])));
      for (const cells of [names, ...rows]) widen(cells);
      const head = hasStarted ? '' : rule('┌', '┬', '┐') + draw(names) + rule('├', '┼', '┤');
      hasStarted = true;
      return Buffer.from(head + rows.map(draw).join(''));
    },
    end: () => Buffer.from(rule('└', '┴', '┘')),
  };
}

export function verticalLayout(columns: readonly Column[]): Layout {
  const names = columns.map(({ name }) => printable(name));
  const width = Math.max(...names.map((name) => stringWidth(name)));
  const labels = names.map((name) => padded(name, width, true));
  const field = (cell: Cell, index: number): string =>
    `${labels[index]}: ${linesOf(cell, columns[index]).join(`\n${' '.repeat(width + 2)}`)}\n`;
  let count = 0;
  return {
    rows: (batch) => Buffer.from(batch.map((row) => `── row ${++count} ──\n${row.map(field).join('')}`).join('')),
    end: () => Buffer.alloc(0),
  };
}
