// Prints results. A table's rows appear as they are measured, which is also the progress display.
import { firstMs, hotMs, type Times } from './engines/engine.ts';
import type { Query } from './queries.ts';
import { type Engines, type Lap, race, type Variants } from './race.ts';
import { pairsOf, ratiosOf, speedUp } from './ratios.ts';

const MIN_COLUMN_WIDTH = 9;

export const formatRatio = (ratio: number): string => `${ratio.toFixed(2)}x`;

/** Prints the headings, and returns what prints a row. `labels` are the values that the first column will hold. */
export function startTable(headings: readonly string[], labels: readonly string[]): (cells: readonly string[]) => void {
  const labelWidth = Math.max(...[headings[0], ...labels].map(({ length }) => length));
  const pad = (cell: string, column: number): string =>
    column === 0 ? cell.padEnd(labelWidth) : cell.padStart(Math.max(headings[column].length, MIN_COLUMN_WIDTH));
  const printRow = (cells: readonly string[]): void => console.log(cells.map(pad).join('  '));
  console.log();
  printRow(headings);
  return printRow;
}

export function printFaults(lap: Lap, variants: Variants): void {
  for (const [variant, name] of Object.keys(variants).entries()) {
    const { fault } = lap.quern[variant];
    if (fault !== undefined) console.log(`  WRONG: ${lap.query} (${name}): ${fault}`);
  }
}

/** Returns what prints a lap: the first and the hot time of each engine, and each variant's hot speed-up. */
export function startLapTable(queries: readonly Query[], variants: Variants): (lap: Lap) => void {
  const timeHeadings = (name: string): string[] => [`${name} first`, 'hot'];
  const timeCells = (times: Times): string[] => [firstMs(times).toFixed(1), hotMs(times).toFixed(1)];
  const variantHeadings = Object.keys(variants).flatMap((name) => [...timeHeadings(name), 'speed-up']);
  const printRow = startTable(
    ['Milliseconds', ...timeHeadings('DuckDB'), ...variantHeadings],
    queries.map(({ name }) => name),
  );
  return (lap) => {
    const variantCells = lap.quern.flatMap(({ times }) => {
      if (!times) return ['-', '-', '-'];
      const ratio = speedUp({ query: lap.query, referenceMs: hotMs(lap.duckdb), ms: hotMs(times) });
      return [...timeCells(times), formatRatio(ratio)];
    });
    printRow([lap.query, ...timeCells(lap.duckdb), ...variantCells]);
    printFaults(lap, variants);
  };
}

/** Races the queries in order, and prints each lap as it ends. */
export async function raceAll(queries: readonly Query[], engines: Engines, variants: Variants): Promise<Lap[]> {
  const printLap = startLapTable(queries, variants);
  const laps: Lap[] = [];
  for (const query of queries) {
    const lap = await race(query, engines, variants);
    printLap(lap);
    laps.push(lap);
  }
  return laps;
}

/** Such as `43/43 right; speed-up over DuckDB: geomean 1.00x, total 1.00x, worst 1.00x (Q0)`. */
export function summaryOf(laps: readonly Lap[], variant: number, measure = hotMs): string {
  const pairs = pairsOf(laps, variant, (lap) => lap.duckdb, measure);
  const right = `${pairs.length}/${laps.length} right`;
  const ratios = ratiosOf(pairs);
  if (!ratios) return right;
  const [geomean, total, worst] = [ratios.geomean, ratios.total, speedUp(ratios.worst)].map(formatRatio);
  return `${right}; speed-up over DuckDB: geomean ${geomean}, total ${total}, worst ${worst} (${ratios.worst.query})`;
}
