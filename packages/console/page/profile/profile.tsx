// A query's fragments from left to right, as its rows flowed.
import type { ProfiledFragment, QueryProfile } from '@quern/core';
import { useLayoutEffect, useState } from 'preact/hooks';
import { Figure, Swatch, seriesColor, useSize } from '../parts.tsx';
import { bytes, duration, percent, sumOf } from '../units.ts';
import { fragmentTimeOf, timeOf, trafficOf } from './costs.ts';
import { FragmentCard, type Scale } from './fragment-card.tsx';

/** From a card's top or bottom to where an arrow meets it. */
const ARROW_INSET = 26;
/** Above the cards, for arrows that skip a stage. Behind a card, one would seem to come from it. */
const LANE_Y = -9;

/** Each fragment stands just left of the first that reads it, which keeps most arrows short. */
function stagesOf(fragments: readonly ProfiledFragment[]): ProfiledFragment[][] {
  const distances = new Map<number, number>();
  const stages: ProfiledFragment[][] = [];
  for (const fragment of fragments.toReversed()) {
    const distance = distances.get(fragment.id) ?? 0;
    for (const input of fragment.inputs) distances.set(input, Math.max(distances.get(input) ?? 0, distance + 1));
    stages[distance] = [fragment, ...(stages[distance] ?? [])];
  }
  return stages.reverse();
}

function arrowsOf(fragments: readonly ProfiledFragment[], graph: HTMLElement): string[] {
  const cards = new Map([...graph.querySelectorAll('article')].map((card) => [Number(card.dataset.fragment), card]));
  return fragments.flatMap(({ id, inputs }) =>
    inputs.flatMap((input) => {
      const [from, to] = [cards.get(input), cards.get(id)];
      if (!from || !to) return [];
      const [x1, y1] = [from.offsetLeft + from.offsetWidth, from.offsetTop + from.offsetHeight - ARROW_INSET];
      const [x2, y2] = [to.offsetLeft, to.offsetTop + ARROW_INSET];
      const turn = (drop: number): string => `c24 0 0 ${drop} 24 ${drop}`;
      const skipsStage = x2 - x1 > from.offsetWidth;
      const way = skipsStage ? `${turn(LANE_Y - y1)}H${x2 - 34}${turn(y2 - LANE_Y)}` : `h4${turn(y2 - y1)}`;
      return `M${x1} ${y1}${way}H${x2 - 1}m-5 -4l5 4l-5 4`;
    }),
  );
}

function Graph({ fragments, scale }: { fragments: readonly ProfiledFragment[]; scale: Scale }) {
  const [graph, size] = useSize<HTMLDivElement>();
  const [arrows, setArrows] = useState<string[]>([]);
  const measure = (): void => setArrows(graph.current ? arrowsOf(fragments, graph.current) : []);
  useLayoutEffect(measure, [fragments, size]);
  return (
    <div class="graph" ref={graph} onToggleCapture={measure}>
      <svg aria-hidden="true">
        {arrows.map((path) => (
          <path d={path} />
        ))}
      </svg>
      {stagesOf(fragments).map((stage) => (
        <div class="stage">
          {stage.map((fragment) => (
            <FragmentCard fragment={fragment} scale={scale} />
          ))}
        </div>
      ))}
    </div>
  );
}

export function Profile({ profile, elapsedMs }: { profile: QueryProfile; elapsedMs?: number }) {
  const { fragments, workers, rules } = profile;
  const steps = fragments.flatMap((fragment) => fragment.steps);
  const costs = steps.flatMap((step) => step.workers);
  const { rawBytes, sentBytes } = trafficOf(fragments.flatMap(({ exchange }) => exchange?.workers ?? []));
  const scale: Scale = {
    slowestStepMs: Math.max(...steps.map(timeOf)),
    colorOf: (name) => seriesColor(workers.findIndex(({ worker }) => worker === name)),
  };
  return (
    <div class="profile">
      <header>
        <dl class="totals">
          {elapsedMs !== undefined && <Figure label="Elapsed">{duration(elapsedMs)}</Figure>}
          <Figure label="Time on threads">{duration(sumOf(fragments, fragmentTimeOf))}</Figure>
          <Figure label="Peak memory">{bytes(sumOf(workers, (worker) => worker.peak_memory_bytes))}</Figure>
          <Figure label="Spilled">{bytes(sumOf(workers, (worker) => worker.spilled_bytes))}</Figure>
          <Figure label="Network">{bytes(sentBytes)}</Figure>
          {sentBytes < rawBytes && <Figure label="Saved by LZ4">{percent(1 - sentBytes / rawBytes)}</Figure>}
        </dl>
        <ul class="legend" aria-label="Workers">
          {workers.map(({ worker }) => (
            <li>
              <Swatch color={scale.colorOf(worker)} />
              {worker}
              <span class="muted">{duration(sumOf(costs, (cost) => (cost.worker === worker ? cost.time_ms : 0)))}</span>
            </li>
          ))}
        </ul>
      </header>
      <div class="scroller">
        <Graph fragments={fragments} scale={scale} />
        {rules.length > 0 && <p class="muted">Rules applied: {rules.join(', ')}</p>}
      </div>
    </div>
  );
}
