// Random tables. Each segment draws a column from its own slice of the column's values, in its own pattern, so that
// the segments of one table differ in range and encoding.
import { BLOCK_ROWS } from '@quern/wasm';
import type { Choices } from './choices.ts';
import { COLUMN_TYPES, type ColumnType } from './column-types.ts';
import { type Relation, type Row, type Sql, sql, type Term } from './terms.ts';

export interface TableColumn extends Term {
  readonly declaration: Sql;
  readonly nullable: boolean;
}

export interface Table extends Relation {
  readonly columns: readonly TableColumn[];
  /** The rows of each load. */
  readonly segments: readonly (readonly Row[])[];
}

export type Tables = Readonly<Record<'tiny' | 'vacant' | 'fragmented' | 'large', Table>>;

/** Gives each row's place in the slice, from 0 up to 1. */
function pattern(choices: Choices, rowCount: number): (row: number) => number {
  const runLength = choices.pick([3, 40, 3000]);
  let current = choices.next();
  const inRuns = (): number => {
    if (choices.chance(1 / runLength)) current = choices.next();
    return current;
  };
  return choices.weighted<(row: number) => number>([
    [3, () => choices.next],
    [3, () => () => choices.next() ** (choices.chance(0.3) ? 12 : 1)],
    [2, () => (row) => row / rowCount],
    [1, () => (row) => (rowCount - 1 - row) / rowCount],
    [2, () => inRuns],
    [1, () => () => current],
  ]);
}

function segmentValues(choices: Choices, { samples, nullable }: TableColumn, rowCount: number): (string | null)[] {
  const first = choices.chance(0.5) ? choices.integer(0, samples.length - 1) : 0;
  const count = Math.min(samples.length - first, choices.pick([Infinity, Infinity, Infinity, 256, 257, 5]));
  const [place, nullPlace] = [pattern(choices, rowCount), pattern(choices, rowCount)];
  const nullShare = nullable ? choices.pick([0, 0, 0, 0.001, 0.1, 0.1, 0.6, 1]) : 0;
  return Array.from({ length: rowCount }, (_, row) =>
    nullShare > 0 && nullPlace(row) < nullShare ? null : samples[first + Math.floor(place(row) * count)],
  );
}

function randomColumn(choices: Choices, type: ColumnType, rowCount: number): TableColumn {
  const size = Math.min(rowCount + 1, choices.pick([1, 3, 20, 20, 255, 255, 1000, 5000, 40_000, 40_000]));
  const { values, bounds } = type.domain(choices, size);
  const { name, family, declaration } = type;
  return { ...sql`${name}`, family, declaration, samples: values, bounds, nullable: choices.chance(0.65) };
}

export const sumOf = (sizes: readonly number[]): number => sizes.reduce((total, size) => total + size, 0);

/** Puts a column `id` before the others. */
export function randomTable(
  name: string,
  choices: Choices,
  columns: readonly TableColumn[],
  segmentSizes: readonly number[],
): Table {
  const rowCount = sumOf(segmentSizes);
  const id: TableColumn = {
    ...sql`id`,
    family: 'exact',
    declaration: sql`INTEGER`,
    samples: Array.from({ length: rowCount + 1 }, (_, row) => String(row)),
    bounds: { min: 0n, max: BigInt(rowCount), scale: 0, arithmetic: 'signed' },
    nullable: false,
  };
  let nextId = 0;
  const segments = segmentSizes.map((size) => {
    const values = columns.map((column) => segmentValues(choices, column, size));
    return Array.from({ length: size }, (_, row) => [id.samples[nextId++], ...values.map((column) => column[row])]);
  });
  return { ...sql`${name}`, columns: [id, ...columns], segments };
}

/** Has a column of every type. */
export function wideTable(choices: Choices, name: string, segmentSizes: readonly number[]): Table {
  const columns = COLUMN_TYPES.map((type) => randomColumn(choices, type, sumOf(segmentSizes)));
  return randomTable(name, choices, columns, segmentSizes);
}

export function randomTables(choices: Choices): Tables {
  const tiny = choices.list(1, 3, () => choices.integer(1, 20));
  const fragmented = choices.list(8, 14, () => choices.pick([1, 15, 16, 17, 64, 300, 700]));
  const large = [
    choices.integer(5 * BLOCK_ROWS, 6 * BLOCK_ROWS),
    2 * BLOCK_ROWS + choices.integer(-1, 1),
    choices.integer(1, 100),
    choices.integer(BLOCK_ROWS, 3 * BLOCK_ROWS),
  ];
  return {
    tiny: wideTable(choices, 'tiny', tiny),
    vacant: wideTable(choices, 'vacant', []),
    fragmented: wideTable(choices, 'fragmented', fragmented),
    large: wideTable(choices, 'large', choices.chance(0.5) ? large.toReversed() : large),
  };
}
