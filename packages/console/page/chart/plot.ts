import uPlot from 'uplot';
import { seriesColor } from '../parts.tsx';
import { brief } from '../units.ts';
import type { Series } from './series.ts';

export const KINDS = ['Line', 'Bars', 'Points'] as const;

export type Kind = (typeof KINDS)[number];

const FONT = '12px system-ui, sans-serif';
const LABEL_CHARACTER_WIDTH = 7;
const MAX_LABEL_LENGTH = 18;
const SLANTED_LABEL_SPACE = 18;
/** What the y axis and the padding take of the width. */
const SIDES_WIDTH = 104;
const BARS_SHARE = 0.75;
const EXACT = new Intl.NumberFormat('en', { maximumSignificantDigits: 15 });

/** A canvas knows nothing of CSS variables. */
function resolved(color: string, element: HTMLElement): string {
  element.style.color = color;
  const value = getComputedStyle(element).color;
  element.style.color = '';
  return value;
}

const shortened = (label: string): string =>
  label.length > MAX_LABEL_LENGTH ? `${label.slice(0, MAX_LABEL_LENGTH - 1)}…` : label;

/** Labels that don't fit side by side are slanted, since a bar without its name says little. */
function categoryAxis(categories: readonly string[], width: number): uPlot.Axis {
  const labels = categories.map(shortened);
  const space = (Math.max(...labels.map(({ length }) => length)) + 1) * LABEL_CHARACTER_WIDTH;
  const slanted = { rotate: 45, space: SLANTED_LABEL_SPACE, size: space * Math.SQRT1_2 + SLANTED_LABEL_SPACE };
  return {
    incrs: [1, 2, 5, 10, 20, 50, 100],
    ...(space * labels.length > width ? slanted : { space }),
    values: (_plot, splits) => splits.map((at) => labels[at] ?? ''),
  };
}

/** Short labels, unless they would make neighbours look alike. */
function numberLabels(_plot: uPlot, splits: number[]): string[] {
  const short = splits.map((value) => brief(value));
  return new Set(short).size === splits.length ? short : splits.map((value) => EXACT.format(value));
}

/** The least distance between two xs, of which a group of bars takes a share. */
const gapOf = (xs: readonly number[]): number =>
  xs.reduce((least, x, at) => (x > xs[at - 1] ? Math.min(least, x - xs[at - 1]) : least), xs[xs.length - 1] - xs[0]) ||
  1;

function barsOf(xs: readonly number[], index: number, count: number): uPlot.Series.PathBuilder | undefined {
  const width = (gapOf(xs) * BARS_SHARE) / count;
  return uPlot.paths.bars?.({
    disp: {
      x0: { unit: 1, values: () => xs.map((x) => x + (index - count / 2) * width) },
      size: { unit: 1, values: () => [width] },
    },
  });
}

export interface Drawing {
  readonly kind: Kind;
  readonly xName: string;
  readonly series: Series;
}

export function plot(target: HTMLElement, width: number, height: number, { kind, xName, series }: Drawing): uPlot {
  const { xs, lines, isTime, categories } = series;
  const [stroke, rule] = [resolved('var(--muted)', target), { stroke: resolved('var(--line)', target), width: 1 }];
  const axis = { stroke, font: FONT, ticks: { show: false } };
  const margin = kind === 'Bars' || categories || xs.length === 1 ? gapOf(xs) / 2 : 0;
  const xValue = (_plot: uPlot, x: number | null): string => {
    if (x === null) return '–';
    if (isTime)
      return new Date(x * 1000)
        .toISOString()
        .replace(/(T00:00:00)?\.000Z|Z/, '')
        .replace('T', ' ');
    return categories ? categories[x] : EXACT.format(x);
  };
  const options: uPlot.Options = {
    width,
    height,
    padding: [16, 24, 0, 8],
    // Its own 1/11 would be November to most of the world.
    fmtDate: (template) =>
      uPlot.fmtDate(template.replace('{M}/{D}/{YY}', '{MMM} {D}, {YYYY}').replace('{M}/{D}', '{MMM} {D}')),
    tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), 'Etc/UTC'),
    // A line that lacks the x under the pointer would otherwise give its value at another.
    cursor: { dataIdx: (_plot, _line, nearest) => nearest },
    scales: {
      x: { time: isTime, range: (_plot, min, max) => [min - margin, max + margin] },
      // A bar's length means something only from zero.
      y:
        kind === 'Bars'
          ? { range: (_plot, min, max) => uPlot.rangeNum(Math.min(0, min), Math.max(0, max), 0.1, true) }
          : {},
    },
    axes: [
      {
        ...axis,
        grid: { show: false },
        ...(categories
          ? categoryAxis(categories, width - SIDES_WIDTH)
          : isTime
            ? { space: 80 }
            : { values: numberLabels }),
      },
      { ...axis, grid: rule, size: 72, values: numberLabels },
    ],
    series: [
      { label: xName, value: xValue },
      ...lines.map(({ name }, index): uPlot.Series => {
        const paint = resolved(seriesColor(index), target);
        const line = {
          label: name,
          stroke: paint,
          value: (_plot: uPlot, y?: number | null) => (typeof y === 'number' ? EXACT.format(y) : '–'),
        };
        if (kind === 'Line') return { ...line, width: 2, points: { fill: paint } };
        if (kind === 'Points') return { ...line, paths: () => null, points: { show: true, size: 5, fill: paint } };
        return { ...line, width: 0, fill: paint, paths: barsOf(xs, index, lines.length), points: { show: false } };
      }),
    ],
  };
  const chart = new uPlot(options, [xs, ...lines.map(({ values }) => values)], target);
  chart.setSize({ width, height: height - (target.querySelector('.u-legend')?.clientHeight ?? 0) });
  return chart;
}
