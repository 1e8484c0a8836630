// Random window calls whose results do not depend on the order of ties.
import { extremeOf, MAX_ROWS, ROW_COUNT } from '../aggregates.ts';
import type { Choices } from '../choices.ts';
import { isExact, quotient, smallInteger, total } from '../exact-numbers.ts';
import { Expressions } from '../expressions.ts';
import { differing, joined, type Sql, sql, type Term } from '../terms.ts';
import { isSmallInteger } from './grouping.ts';
import { type Block, type Scope, type Sized, selection } from './scope.ts';

function frame(choices: Choices, unit: string, amount?: () => string): string {
  const offsets = (side: string): string[] => (amount ? [`${amount()} ${side}`] : []);
  const starts = ['UNBOUNDED PRECEDING', ...offsets('PRECEDING'), 'CURRENT ROW', ...offsets('FOLLOWING')];
  const ends = [...offsets('PRECEDING'), 'CURRENT ROW', ...offsets('FOLLOWING'), 'UNBOUNDED FOLLOWING'];
  const start = choices.integer(0, starts.length - 1);
  return ` ${unit} BETWEEN ${starts[start]} AND ${choices.pick(ends.slice(Math.max(0, start - 1)))}`;
}

function aggregateOver(choices: Choices, term: Term, over: Sql): Term {
  const windowed = <Call extends Term>(call: Call): Call => ({ ...call, ...sql`${call} ${over}` });
  const count = windowed({ ...ROW_COUNT, ...sql`COUNT(${term})` });
  const sum = isExact(term) ? total(term, '', MAX_ROWS) : undefined;
  return choices.weighted<Term>([
    [1, () => windowed(ROW_COUNT)],
    [1, () => count],
    [3, () => windowed(extremeOf(choices, term))],
    [sum ? 4 : 0, () => windowed(sum ?? ROW_COUNT)],
    [sum ? 1 : 0, () => (sum && quotient(sql`AVG(${term}) ${over}`, windowed(sum), count)) ?? count],
  ]);
}

const directed = (choices: Choices, key: Sql): Sql => sql`${key}${choices.pick(['', ' DESC'])}`;

function partitionBy(choices: Choices, columns: readonly Term[]): Sql {
  const keys = choices.list(0, 2, () => choices.pick(columns));
  return sql`${keys.length > 0 ? sql`PARTITION BY ${joined(keys)} ` : ''}`;
}

/** Gives peers one result. */
function callOverPeers(choices: Choices, columns: readonly Term[]): Term {
  const [key, term, partition] = [choices.pick(columns), choices.pick(columns), partitionBy(choices, columns)];
  const isTime = key.family === 'date' || key.family === 'datetime';
  const distance = (): string => {
    const amount = choices.pick([1, 0, 2, 40, 5000]);
    return isTime ? `INTERVAL ${amount} DAY` : String(amount);
  };
  // In DuckDB an edge may overflow the key's type.
  const wideKey = isSmallInteger(key) ? differing(key, sql`${key}::BIGINT`) : key;
  const ordered = sql`${partition}ORDER BY ${directed(choices, wideKey)}`;
  const range = frame(choices, 'RANGE', isTime || isSmallInteger(key) ? distance : undefined);
  const share = sql`${choices.pick(['PERCENT_RANK', 'CUME_DIST'])}() OVER (${ordered})`;
  return choices.weighted<Term>([
    [2, () => smallInteger(sql`${choices.pick(['RANK', 'DENSE_RANK'])}() OVER (${ordered})`, 1, MAX_ROWS)],
    [1, () => ({ ...share, family: 'float', samples: ['0', '0.5', '1'] })],
    [1, () => aggregateOver(choices, term, sql`OVER (${partition})`)],
    [1, () => aggregateOver(choices, term, sql`OVER (${ordered})`)],
    [4, () => aggregateOver(choices, term, sql`OVER (${ordered}${range})`)],
    [
      0.5,
      () => ({
        ...term,
        ...differing(
          sql`PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY ${term}) OVER (${partition})`,
          sql`quantile_disc(${term}, 0.5) OVER (${partition})`,
        ),
      }),
    ],
  ]);
}

/** `ordered` sorts by all the columns, so that only rows that look the same tie. */
function callOverRows(choices: Choices, columns: readonly Term[], ordered: Sql): Term {
  const term = choices.pick(columns);
  const amount = (): string => String(choices.pick([1, 0, 2, 3, 100, 9000]));
  const framed = sql`OVER (${ordered}${frame(choices, 'ROWS', amount)})`;
  const value = (call: Sql): Term => ({ ...term, ...call });
  const fallback = choices.chance(0.3) ? sql`, ${term}` : '';
  return choices.weighted<Term>([
    [2, () => smallInteger(sql`ROW_NUMBER() OVER (${ordered})`, 1, MAX_ROWS)],
    [1, () => smallInteger(sql`NTILE(${choices.pick([2, 1, 7, 1000])}) OVER (${ordered})`, 1, 1000)],
    [2, () => value(sql`${choices.pick(['LAG', 'LEAD'])}(${term}, ${amount()}${fallback}) OVER (${ordered})`)],
    [2, () => value(sql`${choices.pick(['FIRST_VALUE', 'LAST_VALUE'])}(${term}) ${framed}`)],
    [1, () => value(sql`NTH_VALUE(${term}, ${choices.pick([2, 1, 5])}) ${framed}`)],
    [5, () => aggregateOver(choices, term, framed)],
  ]);
}

export function windowed(scope: Scope, input: Sized, from: Sql): Block {
  const { choices } = scope;
  const columns = [...new Set(choices.list(1, 4, () => choices.pick(input.columns)))];
  const order = joined(columns.map((column) => directed(choices, column)));
  const ordered = sql`${partitionBy(choices, columns)}ORDER BY ${order}`;
  const call = (): Term =>
    choices.chance(0.5) ? callOverPeers(choices, columns) : callOverRows(choices, columns, ordered);
  const calls = choices.list(1, 3, call);
  const tested = choices.chance(0.25) && call();
  const qualify = tested ? sql` QUALIFY ${new Expressions(choices, columns).range(tested)}` : '';
  return selection(scope, input, [...columns, ...calls], sql`${from}${qualify}`);
}
