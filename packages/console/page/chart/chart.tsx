import { useContext, useEffect, useMemo, useState } from 'preact/hooks';
import { Choice, Notice, useSize } from '../parts.tsx';
import { type Column, isNumeric, type Result } from '../server/answer.ts';
import { ThemeContext } from '../theme.ts';
import { type Drawing, KINDS, type Kind, plot } from './plot.ts';
import { likelyRoles, NO_COLUMN, seriesOf } from './series.ts';

function Canvas({ kind, xName, series }: Drawing) {
  const [target, { width, height }] = useSize<HTMLDivElement>();
  const theme = useContext(ThemeContext);
  useEffect(() => {
    if (!target.current || width === 0) return undefined;
    const chart = plot(target.current, width, height, { kind, xName, series });
    return () => chart.destroy();
  }, [kind, series, width, height, theme]);
  const label = `${series.lines.map(({ name }) => name).join(', ')} by ${xName}`;
  return <div ref={target} class="canvas" role="img" aria-label={label} />;
}

interface ColumnChoiceProps {
  readonly label: string;
  readonly whenNone: string;
  readonly columns: readonly Column[];
  readonly chosen: number;
  readonly onChoose: (column: number) => void;
}

const ColumnChoice = ({ label, whenNone, columns, chosen, onChoose }: ColumnChoiceProps) => (
  <label>
    {label}
    <select value={chosen} onChange={({ currentTarget }) => onChoose(Number(currentTarget.value))}>
      <option value={NO_COLUMN}>{whenNone}</option>
      {columns.map(({ name }, index) => (
        <option value={index}>{name}</option>
      ))}
    </select>
  </label>
);

export function Chart({ result }: { result: Result }) {
  const { columns, rows } = result;
  const [roles, setRoles] = useState(() => likelyRoles(result));
  const [chosenKind, setKind] = useState<Kind>();
  const series = useMemo(() => seriesOf(result, roles), [result, roles]);
  const { x, ys, split } = roles;
  const numeric = [...columns.keys()].filter((index) => isNumeric(columns[index]));
  const kind = chosenKind ?? (series.categories ? 'Bars' : 'Line');

  if (numeric.length === 0 || rows.length === 0) {
    return <Notice title="Nothing to draw">A chart needs rows, and a column of numbers.</Notice>;
  }
  const toggle = (y: number): void =>
    setRoles({ ...roles, ys: ys.includes(y) ? ys.filter((other) => other !== y) : [...ys, y] });
  const choosing = (role: 'x' | 'split') => (column: number) => setRoles({ ...roles, [role]: column });
  return (
    <div class="chart">
      <div class="row">
        <Choice label="Kind of chart" names={KINDS} chosen={kind} onChoose={setKind} />
        <ColumnChoice label="X" whenNone="Row number" columns={columns} chosen={x} onChoose={choosing('x')} />
        <fieldset class="ys" aria-label="Y">
          <span class="muted">Y</span>
          {numeric.map((y) => (
            <label>
              <input type="checkbox" checked={ys.includes(y)} onChange={() => toggle(y)} />
              {columns[y].name}
            </label>
          ))}
        </fieldset>
        <ColumnChoice
          label="Split by"
          whenNone="Nothing"
          columns={columns}
          chosen={split}
          onChoose={choosing('split')}
        />
        {series.limits.map((limit) => (
          <span class="badge warning">{limit}</span>
        ))}
      </div>
      {series.lines.length > 0 ? (
        <Canvas kind={kind} xName={columns[x]?.name ?? 'row'} series={series} />
      ) : (
        <Notice title="Choose columns that have values" />
      )}
    </div>
  );
}
