import { useContext, useEffect, useMemo, useState } from 'preact/hooks';
import { Choice, Notice, seriesColor, useSize } from '../parts.tsx';
import { isNumeric, type Result } from '../server/answer.ts';
import { ThemeContext } from '../theme.ts';
import { type Drawing, KINDS, type Kind, plot } from './plot.ts';
import { isTemporal, MAX_CATEGORIES, ROW_NUMBER, seriesOf } from './series.ts';

const LEGEND_HEIGHT = 36;

function Canvas({ drawing }: { drawing: Drawing }) {
  const [target, { width, height }] = useSize<HTMLDivElement>();
  const theme = useContext(ThemeContext);
  useEffect(() => {
    if (!target.current || width === 0) return undefined;
    const chart = plot(target.current, width, height - LEGEND_HEIGHT, drawing);
    return () => chart.destroy();
  }, [drawing, width, height, theme]);
  const label = `${drawing.lines.map(({ name }) => name).join(', ')} by ${drawing.xName}`;
  return <div ref={target} class="canvas" role="img" aria-label={label} />;
}

/** A time if there is one, or else text, or else the first of several numbers. */
function likelyX({ columns }: Result): number {
  const candidates = [columns.findIndex(isTemporal), columns.findIndex((column) => !isNumeric(column))];
  return candidates.find((index) => index >= 0) ?? (columns.length > 1 ? 0 : ROW_NUMBER);
}

export function Chart({ result }: { result: Result }) {
  const { columns, rows } = result;
  const [x, setX] = useState(() => likelyX(result));
  const numeric = [...columns.keys()].filter((index) => isNumeric(columns[index]));
  const [ys, setYs] = useState(numeric.filter((index) => index !== x).slice(0, 1));
  const [chosenKind, setKind] = useState<Kind>();
  const series = useMemo(() => seriesOf(result, x, ys), [result, x, ys]);
  const kind = chosenKind ?? (series.categories ? 'Bars' : 'Line');
  const drawing = useMemo(() => {
    const lines = ys.map((y, index) => ({ name: columns[y].name, color: seriesColor(index) }));
    return { kind, xName: columns[x]?.name ?? 'row', lines, series };
  }, [kind, series]);

  if (numeric.length === 0 || rows.length === 0) {
    return <Notice title="Nothing to draw">A chart needs rows, and a column of numbers.</Notice>;
  }
  const toggle = (y: number): void => setYs(ys.includes(y) ? ys.filter((other) => other !== y) : [...ys, y]);
  return (
    <div class="chart">
      <div class="row">
        <Choice label="Kind of chart" names={KINDS} chosen={kind} onChoose={setKind} />
        <label>
          X
          <select value={x} onChange={({ currentTarget }) => setX(Number(currentTarget.value))}>
            <option value={ROW_NUMBER}>Row number</option>
            {columns.map(({ name }, index) => (
              <option value={index}>{name}</option>
            ))}
          </select>
        </label>
        <fieldset class="ys" aria-label="Y">
          <span class="muted">Y</span>
          {numeric.map((y) => (
            <label>
              <input type="checkbox" checked={ys.includes(y)} onChange={() => toggle(y)} />
              {columns[y].name}
            </label>
          ))}
        </fieldset>
        {series.categories && rows.length > MAX_CATEGORIES && (
          <span class="muted">The first {MAX_CATEGORIES} rows</span>
        )}
      </div>
      {ys.length > 0 && series.xs.length > 0 ? (
        <Canvas drawing={drawing} />
      ) : (
        <Notice title="Choose columns that have values" />
      )}
    </div>
  );
}
