// Narrow tables whose columns draw on common pools of values, so that joins find matches. A column's type differs from
// table to table, and the pools' spacing decides which kind of index a join builds.
import { BLOCK_ROWS } from '@quern/wasm';
import type { Choices } from '../choices.ts';
import { ascending, type ColumnType, type Domain, decimal, typeNamed } from '../column-types.ts';
import { randomTable, sumOf, type Table, type TableColumn, wideTable } from '../tables.ts';
import { decimalText, differing, parseDecimal, powerOfTen, sql } from '../terms.ts';
import type { Column, Source } from './scope.ts';

export type LinkedTable = Omit<Table, 'columns'> & Source & { readonly columns: readonly (TableColumn & Column)[] };
export type LinkedTables = Readonly<
  Record<'vacancy' | 'handful' | 'dozens' | 'hundreds' | 'batches' | 'bulk' | 'assorted', LinkedTable>
>;

interface Pool {
  readonly name: string;
  /** Columns with one link hold values that are often equal. */
  readonly link: string;
  readonly types: readonly ColumnType[];
  readonly values: readonly string[];
}

const POOL_SIZE = 42_000;

function poolsOf(choices: Choices): Pool[] {
  const steps = (count: number, first: number, step: number): string[] =>
    Array.from({ length: count }, (_, index) => String(first + step * index));
  const drawn = (name: string, size: number) => [...new Set(typeNamed(name).domain(choices, size).values)];
  const pool = (name: string, link: string, types: readonly (string | ColumnType)[], values: string[]): Pool => ({
    name,
    link,
    types: types.map((type) => (typeof type === 'string' ? typeNamed(type) : type)),
    values,
  });
  const scattered = Array.from({ length: POOL_SIZE / 2 }, () => choices.bigint(-(2n ** 61n), 2n ** 63n - 1n));
  // A negative number and the unsigned one with the same bits must not match.
  const sparse = scattered.flatMap((value) => [value, value < 0n ? value + 2n ** 64n : value - 1n]);
  const days = drawn('born', 400);
  const moments = days.map((day) => `${day} 00:00:0${choices.pick([0, 0, 1])}`);
  return [
    pool('few', 'few', ['i8', 'i32', 'u16', 'i64', decimal(9, 0)], steps(10, -2, 1)),
    pool('ratio', 'few', ['f_double', 'f_float'], steps(16, -2, 0.5)),
    pool('dense', 'id', ['i32', 'i32', 'u32', 'i64', 'u64'], steps(POOL_SIZE, -3, 1)),
    pool('price', 'id', [decimal(9, 2), decimal(38, 2), decimal(20, 1)], steps(POOL_SIZE, -1, 0.5)),
    pool('stepped', 'stepped', ['i32', 'i64'], steps(POOL_SIZE, -5000, choices.pick([37, 150]))),
    pool('sparse', 'sparse', ['i64', 'i64', 'u64', 'd38_0'], sparse.map(String)),
    pool('wide', 'wide', ['d38_10'], drawn('d38_10', POOL_SIZE)),
    pool('label', 'label', ['title', 'body'], drawn('title', choices.pick([300, 20_000]))),
    pool('born', 'day', ['born'], days),
    pool('seen', 'day', ['seen'], moments),
  ];
}

/** Those of the values that the type can hold. */
function fitted({ limits, family }: ColumnType, values: readonly string[]): Domain {
  if (family === 'float') return { values, bounds: { min: -64n, max: 64n, scale: 0, arithmetic: 'signed' } };
  if (!limits) return { values };
  const numbers = values
    .map(parseDecimal)
    .map(({ unscaled, scale }) => unscaled * powerOfTen(limits.scale - scale))
    .filter((number) => number >= limits.min && number <= limits.max);
  const sorted = numbers.toSorted(ascending);
  const [min, max] = [sorted[0], sorted[sorted.length - 1]];
  return { values: numbers.map((number) => decimalText(number, limits.scale)), bounds: { ...limits, min, max } };
}

function mostRepeats(values: readonly (string | null)[]): number {
  const counts = new Map<string | null, number>();
  let most = 1;
  for (const value of values) {
    const count = (counts.get(value) ?? 0) + 1;
    counts.set(value, count);
    most = Math.max(most, count);
  }
  return most;
}

function linked(table: Table, linkOf: (position: number) => string): LinkedTable {
  const rows = table.segments.flat();
  const columns = table.columns.map((column, at): TableColumn & Column => ({
    ...column,
    link: at === 0 ? 'id' : linkOf(at - 1),
    repeats: mostRepeats(rows.map((row) => row[at])),
  }));
  return { ...table, columns, rows: rows.length };
}

/** Declares the id as the primary key. */
function keyed(table: LinkedTable): LinkedTable {
  const [id, ...others] = table.columns;
  return { ...table, columns: [{ ...id, declaration: differing('INTEGER PRIMARY KEY', 'INTEGER') }, ...others] };
}

function pooledTable(choices: Choices, pools: readonly Pool[], name: string, sizes: readonly number[]): LinkedTable {
  const columns = pools.map((pool): TableColumn => {
    const type = choices.pick(pool.types);
    const count = 8 + Math.floor(sumOf(sizes) * choices.pick([1, 0.3, 2]));
    const { values, bounds } = fitted(type, pool.values.slice(0, count));
    const { family, declaration } = type;
    return { ...sql`${pool.name}`, family, declaration, samples: values, bounds, nullable: choices.chance(0.65) };
  });
  return linked(randomTable(name, choices, columns, sizes), (position) => pools[position].link);
}

export function linkedTables(choices: Choices): LinkedTables {
  const pools = poolsOf(choices);
  const table = (name: string, sizes: readonly number[]) => pooledTable(choices, pools, name, sizes);
  const loads = (most: number, minRows: number, maxRows: number): number[] =>
    choices.list(most - 1, most, () => choices.integer(minRows, maxRows));
  return {
    vacancy: table('vacancy', []),
    handful: keyed(table('handful', loads(2, 1, 5))),
    dozens: table('dozens', loads(3, 5, 18)),
    hundreds: keyed(table('hundreds', loads(4, 110, 200))),
    batches: keyed(table('batches', [BLOCK_ROWS + choices.integer(-1, 1), choices.integer(2, 900)])),
    bulk: keyed(table('bulk', [3 * BLOCK_ROWS + choices.integer(0, 500), 2 * BLOCK_ROWS])),
    // Only its id matches other tables, but it brings every type into joins with itself, windows and set operations.
    assorted: linked(wideTable(choices, 'assorted', loads(3, 20, 90)), (position) => `assorted ${position}`),
  };
}
