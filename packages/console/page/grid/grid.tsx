// Only the cells in sight exist as elements, so the size of a result doesn't matter to scrolling.
// biome-ignore-all lint/a11y/useSemanticElements: a table cannot place its rows and cells freely
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid has the focus, and names its active cell
import { useEffect, useId, useLayoutEffect, useMemo, useState } from 'preact/hooks';
import stringWidth from 'string-width';
import { useSize } from '../parts.tsx';
import { type Column, cellsOf, isNumeric, type Result, shownCell } from '../server/answer.ts';
import { whole } from '../units.ts';
import { boundsOf, type Place, placeAfter, type Selection, textOf } from './selection.ts';

const ROW_HEIGHT = 28;
const HEADER_HEIGHT = 44;
const CHARACTER_WIDTH = 7.6;
const CELL_PADDING = 26;
const SPARE_ROWS = 10;
const SAMPLED_ROWS = 100;
const MAX_CELL_CHARACTERS = 68;
/** The last column hides no other, so it has room for a line of EXPLAIN. */
const MAX_LAST_CELL_CHARACTERS = 250;
const MAX_INSPECTED_CHARACTERS = 100_000;

const widthOf = (characters: number): number => Math.ceil(characters * CHARACTER_WIDTH) + CELL_PADDING;

const indexes = (from: number, to: number): number[] => Array.from({ length: to - from }, (_, at) => from + at);

/** The left edge of each column, and the right edge of the last. Row numbers come before the first. */
function edgesOf({ columns, rows }: Result): number[] {
  const sampled = Math.min(rows.length, SAMPLED_ROWS);
  const sample = indexes(0, sampled).map((at) => cellsOf(rows[Math.ceil(((at + 1) * rows.length) / sampled) - 1]));
  const edges = [widthOf(whole(rows.length).length)];
  for (const [at, column] of columns.entries()) {
    const most = at === columns.length - 1 ? MAX_LAST_CELL_CHARACTERS : MAX_CELL_CHARACTERS;
    const longest = Math.max(
      6,
      stringWidth(column.name),
      Math.min(column.type.length, 14),
      ...sample.map((cells) => stringWidth(visible(cells[at], column).slice(0, most))),
    );
    edges.push(edges[at] + widthOf(Math.min(longest + 1, most)));
  }
  return edges;
}

/** The start of a cell. Control characters would be unseen, so their pictures stand in. */
const visible = (cell: string | null, column: Column): string =>
  (shownCell(cell, column, 2 * MAX_LAST_CELL_CHARACTERS) ?? 'NULL').replace(/\p{Cc}/gu, (character) => {
    const code = character.charCodeAt(0);
    return character === '\n' ? '↵' : code < 0x20 ? String.fromCharCode(0x2400 + code) : '\uFFFD';
  });

function Inspector({ result, place }: { result: Result; place: Place }) {
  const value = cellsOf(result.rows[place.row])[place.column];
  const cell = shownCell(value, result.columns[place.column], MAX_INSPECTED_CHARACTERS + 1);
  return (
    <footer class="inspector">
      <span class="muted">
        {result.columns[place.column].name}, row {whole(place.row + 1)}
      </span>
      <code class={cell ? '' : 'null'}>
        {cell === null ? 'NULL' : cell.slice(0, MAX_INSPECTED_CHARACTERS) || 'Empty text'}
        {cell && cell.length > MAX_INSPECTED_CHARACTERS && '…'}
      </code>
    </footer>
  );
}

export function Grid({ result }: { result: Result }) {
  const { columns, rows } = result;
  const id = useId();
  const edges = useMemo(() => edgesOf(result), [result]);
  const [scroller, { width, height }] = useSize<HTMLDivElement>();
  const [{ scrollTop, scrollLeft }, setScroll] = useState({ scrollTop: 0, scrollLeft: 0 });
  const [selection, setSelection] = useState<Selection>();

  // A plain effect waits for a paint, and a copy just after a key would get the earlier selection.
  useLayoutEffect(() => {
    const copy = (event: ClipboardEvent): void => {
      if (!selection || document.activeElement !== scroller.current) return;
      event.preventDefault();
      event.clipboardData?.setData('text/plain', textOf(selection, result));
    };
    document.addEventListener('copy', copy);
    return () => document.removeEventListener('copy', copy);
  }, [selection]);

  const select = (focus: Place, extend: boolean): void =>
    setSelection((old) => ({ anchor: extend && old ? old.anchor : focus, focus }));

  function reveal({ row, column }: Place): void {
    const now = scroller.current;
    now?.scrollTo(
      Math.min(Math.max(now.scrollLeft, edges[column + 1] - width), edges[column] - edges[0]),
      Math.min(Math.max(now.scrollTop, (row + 1) * ROW_HEIGHT + HEADER_HEIGHT - height), row * ROW_HEIGHT),
    );
  }

  // The inspector takes its height from the grid, and could cover the cell that it shows.
  useEffect(() => selection && reveal(selection.focus), [height]);

  function onKeyDown(event: KeyboardEvent): void {
    if (rows.length === 0) return;
    const first = { row: 0, column: 0 };
    const last = { row: rows.length - 1, column: columns.length - 1 };
    const place = placeAfter(event, selection?.focus ?? first, last, Math.floor((height - HEADER_HEIGHT) / ROW_HEIGHT));
    if (place) {
      select(place, event.shiftKey);
      reveal(place);
    } else if (event.key === 'a' && (event.ctrlKey || event.metaKey)) setSelection({ anchor: last, focus: first });
    else return;
    event.preventDefault();
  }

  const firstRow = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
  const endRow = Math.min(rows.length, Math.ceil((scrollTop + height) / ROW_HEIGHT) + SPARE_ROWS);
  const shown = indexes(0, columns.length).filter((at) => edges[at + 1] > scrollLeft && edges[at] < scrollLeft + width);
  const bounds = selection && boundsOf(selection);
  const idOf = ({ row, column }: Place): string => `${id}-${row}-${column}`;
  const focusId = selection && idOf(selection.focus);
  const placing = (column: number) => ({
    'aria-colindex': column + 1,
    style: {
      left: `${edges[column]}px`,
      width: `${edges[column + 1] - edges[column]}px`,
      textAlign: isNumeric(columns[column]) ? 'right' : 'left',
    },
  });
  const gutter = (text: string) => (
    <div class="gutter" style={{ width: `${edges[0]}px` }} aria-hidden="true">
      {text}
    </div>
  );

  function cellAt(place: Place, cell: string | null) {
    const { row, column } = place;
    const isSelected =
      !!bounds && row >= bounds.top && row <= bounds.bottom && column >= bounds.left && column <= bounds.right;
    return (
      <div
        key={column}
        id={idOf(place)}
        role="gridcell"
        class={`${cell === null ? 'null' : ''} ${idOf(place) === focusId ? 'focus' : ''}`}
        aria-selected={isSelected}
        onMouseDown={({ shiftKey }) => select(place, shiftKey)}
        onMouseEnter={({ buttons }) => buttons === 1 && select(place, true)}
        {...placing(column)}
      >
        {visible(cell, columns[column])}
      </div>
    );
  }

  return (
    <>
      <div
        ref={scroller}
        class="grid"
        role="grid"
        tabIndex={0}
        aria-label="Rows"
        aria-rowcount={rows.length + 1}
        aria-colcount={columns.length}
        aria-activedescendant={focusId}
        onKeyDown={onKeyDown}
        onScroll={({ currentTarget: { scrollTop, scrollLeft } }) => setScroll({ scrollTop, scrollLeft })}
      >
        <div style={{ width: `${edges.at(-1)}px`, height: `${HEADER_HEIGHT + rows.length * ROW_HEIGHT}px` }}>
          <div role="row" class="head" aria-rowindex={1} style={{ height: `${HEADER_HEIGHT}px` }}>
            {gutter('')}
            {shown.map((column) => (
              <div key={column} role="columnheader" title={columns[column].name} {...placing(column)}>
                <strong>{columns[column].name}</strong>
                <small>{columns[column].type}</small>
              </div>
            ))}
          </div>
          {indexes(firstRow, endRow).map((row) => {
            const cells = cellsOf(rows[row]);
            const style = { top: `${HEADER_HEIGHT + row * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` };
            return (
              <div key={row} role="row" aria-rowindex={row + 2} style={style}>
                {gutter(whole(row + 1))}
                {shown.map((column) => cellAt({ row, column }, cells[column]))}
              </div>
            );
          })}
        </div>
        {rows.length === 0 && <p class="muted">No rows</p>}
      </div>
      {selection && <Inspector result={result} place={selection.focus} />}
    </>
  );
}
