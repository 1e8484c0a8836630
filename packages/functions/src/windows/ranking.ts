// Functions of a row's place in its partition.
import { BIGINT, DOUBLE, type Expression, type Literal, literal, QuernError, type SqlType } from '@quern/core';
import { choose, f64, type I64 } from '@quern/wasm';
import { literalInteger } from '../binding.ts';
import { intOf } from '../sql-value.ts';
import type { RowSpan, WindowFunction } from './declaration.ts';

/** More than any partition has, and small enough to add to a row's number. */
const MAX_ROW_COUNT = 1n << 62n;

export const sizeOf = ({ start, end }: RowSpan): I64 => end.sub(start);

/** Checks an argument that counts rows. */
export function rowCountArgument(name: string, count: Expression, least: bigint): Literal {
  const value = literalInteger(count);
  if (value !== undefined && value >= least) return literal(value < MAX_ROW_COUNT ? value : MAX_ROW_COUNT, BIGINT);
  throw new QuernError(
    'badArguments',
    `Incorrect arguments to ${name}: it takes a constant integer of at least ${least}`,
  );
}

const ranking = (
  name: string,
  summary: string,
  type: SqlType,
  body: Pick<WindowFunction, 'reads' | 'emit'>,
): WindowFunction => ({
  name,
  doc: { usage: `${name.toUpperCase()}() OVER window`, summary },
  arity: [0, 0],
  bind: (_, add) => add(name, [], type),
  ...body,
});

const ntile: WindowFunction = {
  name: 'ntile',
  doc: {
    usage: 'NTILE(n) OVER window',
    summary: 'Which of n nearly equal parts of its partition the row is in. The first parts are the larger.',
  },
  arity: [1, 1],
  bind: ([parts], add) => add('ntile', [rowCountArgument('ntile', parts, 1n)], BIGINT),
  reads: 'partition',
  emit({ index, partition, args }) {
    const [parts, place] = [intOf(args[0](index)), index.sub(partition.start)];
    const smallSize = sizeOf(partition).div(parts);
    const largeParts = sizeOf(partition).sub(smallSize.mul(parts));
    return choose(
      place.lt(largeParts.mul(smallSize.add(1))),
      () => place.div(smallSize.add(1)),
      () => place.sub(largeParts).div(smallSize),
    ).add(1);
  },
};

export const rankingFunctions: readonly WindowFunction[] = [
  ranking('row_number', "The row's place in its partition, from 1.", BIGINT, {
    reads: 'partition',
    emit: ({ index, partition }) => index.sub(partition.start).add(1),
  }),
  ranking('rank', 'The place of the first row that ties with this one.', BIGINT, {
    reads: 'peers',
    emit: (row) => row.peers().start.sub(row.partition.start).add(1),
  }),
  ranking('dense_rank', 'Like RANK, but with no gaps after ties.', BIGINT, {
    reads: 'peers',
    emit: (row) => row.peerSetNumber(),
  }),
  ranking('percent_rank', 'The share of the other rows that come before this one and its ties.', DOUBLE, {
    reads: 'peers',
    emit({ peers, partition }) {
      const others = sizeOf(partition).sub(1);
      return others.isZero().select(f64(0), peers().start.sub(partition.start).toF64().div(others.toF64()));
    },
  }),
  ranking('cume_dist', 'The share of the rows that come before this one or tie with it.', DOUBLE, {
    reads: 'peers',
    emit: ({ peers, partition }) => peers().end.sub(partition.start).toF64().div(sizeOf(partition).toF64()),
  }),
  ntile,
];
