// Random GROUP BY clauses with grouping sets, and the aggregates that need a whole group.
import { MAX_ROWS, ROW_COUNT, randomAggregates } from '../aggregates.ts';
import type { Choices } from '../choices.ts';
import { isExact, smallInteger } from '../exact-numbers.ts';
import { Expressions } from '../expressions.ts';
import { differing, joined, type Sql, sql, type Term } from '../terms.ts';
import { type Block, MAX_DEPTH, repeatsOf, type Scope, type Sized, selection } from './scope.ts';
import { subqueryCondition } from './subqueries.ts';

/** An integer that a double holds exactly, also a quarter of the way to the next. */
export const isSmallInteger = (term: Term): boolean =>
  isExact(term) && term.bounds.scale === 0 && term.bounds.min > -(2n ** 30n) && term.bounds.max < 2n ** 30n;

const digestOf = (text: Sql): Term => ({ ...sql`MD5(${text})`, family: 'text', samples: ['8', 'c4ca'] });

function wholeGroupAggregate(choices: Choices, input: Sized): Term {
  const expressions = new Expressions(choices, input.columns);
  const [term, other] = [expressions.column(), expressions.column()];
  const direction = choices.pick(['', ' DESC']);
  const fraction = choices.pick(['0.5', '0.25', '0', '1', '0.75']);
  const within = sql`(${fraction}) WITHIN GROUP (ORDER BY ${term}${direction})`;
  const double = (text: Sql): Term => ({ ...text, family: 'float', samples: ['0', '2.5'] });
  const isInteger = Number(isSmallInteger(term));
  const concatenation = (): Term => {
    const distinct = choices.pick(['', 'DISTINCT ']);
    const order = sql`ORDER BY ${distinct ? '' : sql`${other}, `}${term}${direction}`;
    const call = sql`GROUP_CONCAT(${distinct}${term} ${order} SEPARATOR '|')`;
    return digestOf(
      differing(call, sql`array_to_string(list(${distinct}${term} ${order}) FILTER (${term} IS NOT NULL), '|')`),
    );
  };
  const array = differing(
    sql`CAST(JSON_ARRAYAGG(${term} ORDER BY ${term}${direction}) AS CHAR)`,
    sql`'[' || string_agg(coalesce(${term}::VARCHAR, 'null'), ', ' ORDER BY ${term}${direction}) || ']'`,
  );
  const extremeBy = (): Term => {
    const value = repeatsOf(term, input) <= 1 ? other : expressions.functionOf(term);
    const end = choices.pick(['MIN', 'MAX']);
    return { ...value, ...sql`${differing(`${end}_BY`, `ARG_${end}_NULL`)}(${value}, ${term})` };
  };
  const error = sql`ABS(APPROX_COUNT_DISTINCT(${term}) - COUNT(DISTINCT ${term}))`;
  const isClose = differing(sql`(${error} <= 2 + COUNT(DISTINCT ${term}) DIV 15)`, sql`(COUNT(${term}) >= 0)::INTEGER`);
  return choices.weighted<Term>([
    [2, () => ({ ...term, ...sql`PERCENTILE_DISC${within}` })],
    [2, extremeBy],
    [0.5, () => smallInteger(isClose, 0, 1)],
    [term.family === 'text' ? 8 : 3 * isInteger, concatenation],
    [isInteger, () => digestOf(array)],
    [2 * isInteger, () => double(sql`MEDIAN(${differing(term, sql`${term}::DOUBLE`)})`)],
    [
      2 * isInteger,
      () =>
        double(
          sql`PERCENTILE_CONT(${fraction}) WITHIN GROUP (ORDER BY ${differing(term, sql`${term}::DOUBLE`)}${direction})`,
        ),
    ],
  ]);
}

export function groupAggregates({ choices }: Scope, input: Sized): Term[] {
  const plain = choices.chance(0.2) ? [ROW_COUNT] : randomAggregates(choices, new Expressions(choices, input.columns));
  return choices.chance(0.3) ? [...choices.list(1, 2, () => wholeGroupAggregate(choices, input)), ...plain] : plain;
}

function groupingSets({ choices, outer }: Scope, keys: readonly Term[]): Sql {
  // In a correlated subquery DuckDB mistakes the empty set, and takes a repeated one once.
  const isCorrelated = outer.length > 0;
  const subsets = choices.list(1, 3, () => keys.filter(() => choices.chance(0.5)));
  const all = [keys, ...subsets.filter((set) => set.length > 0 || !isCorrelated)].map((set) => sql`(${joined(set)})`);
  const sets = isCorrelated ? [...new Map(all.map((set) => [set.quern, set])).values()] : all;
  const listed = sql`GROUPING SETS (${joined(sets)})`;
  return isCorrelated ? listed : choices.pick([sql`ROLLUP (${joined(keys)})`, sql`CUBE (${joined(keys)})`, listed]);
}

const MAX_SETS = 8;

export function grouped(scope: Scope, input: Sized, from: Sql): Block {
  const { choices } = scope;
  const keys = [...new Set(choices.list(0, 3, () => choices.pick(input.columns)))];
  const hasSets = keys.length > 0 && input.rows * MAX_SETS <= Math.min(MAX_ROWS, scope.maxRows) && choices.chance(0.35);
  const rows = keys.length === 0 ? 1 : (input.rows + 1) * (hasSets ? MAX_SETS : 1);
  const columns = keys.map((key) => ({ ...key, repeats: keys.length === 1 && !hasSets ? 1 : undefined }));
  const levels = hasSets ? [smallInteger(sql`GROUPING(${joined(keys)})`, 0, MAX_SETS)] : [];
  const terms = [...columns, ...groupAggregates(scope, input), ...levels];
  const groupBy = keys.length > 0 ? sql` GROUP BY ${hasSets ? groupingSets(scope, keys) : joined(keys)}` : '';
  const having = choices.weighted<Sql | string>([
    [6, () => ''],
    [2, () => sql` HAVING ${new Expressions(choices, terms).condition(0)}`],
    [
      keys.length > 0 && scope.depth < MAX_DEPTH ? 1 : 0,
      () => sql` HAVING ${subqueryCondition(scope, { columns, rows })}`,
    ],
  ]);
  return selection(scope, { columns, rows }, terms, sql`${from}${groupBy}${having}`);
}
