// Functions that give the value of another row.
import { BIGINT, literal, type SqlType, withNullable } from '@quern/core';
import { type I64, when } from '@quern/wasm';
import { isNullLiteral, nullable } from '../binding.ts';
import { castTo, typeOfAny } from '../conversion.ts';
import { intOf, type SqlValue, SqlVariable } from '../sql-value.ts';
import type { RowSpan, WindowFunction, WindowRow } from './declaration.ts';
import { rowCountArgument } from './ranking.ts';

const ONE = literal(1n, BIGINT);

/** The first argument at `target`. Outside the span it is the fallback, or else NULL. */
function valueAt({ args }: WindowRow, target: I64, span: RowSpan, type: SqlType, fallback?: () => SqlValue): SqlValue {
  const result = new SqlVariable(type);
  when(
    target.ge(span.start).and(target.lt(span.end)),
    () => result.set(args[0](target)),
    fallback && (() => result.set(fallback())),
  );
  return result.get();
}

const neighbour = (name: string, direction: number, side: string): WindowFunction => ({
  name,
  doc: {
    usage: `${name.toUpperCase()}(x[, n[, default]]) OVER window`,
    summary: `x in the row that is n ${side} this one, or the default where the partition has none. n is 1 unless given.`,
  },
  arity: [1, 3],
  bind([value, distance = ONE, fallback], add) {
    const rows = rowCountArgument(name, distance, 0n);
    if (!fallback || isNullLiteral(fallback)) return add(name, [value, rows], nullable(value.type));
    const type = typeOfAny([value, fallback]);
    const [own, other] = [castTo(value, type), castTo(fallback, type)];
    return add(name, [own, rows, other], withNullable(type, own.type.nullable || other.type.nullable));
  },
  reads: 'partition',
  emit(row, type) {
    const [, distance, fallback] = row.args;
    const target = row.index.add(intOf(distance(row.index)).mul(direction));
    return valueAt(row, target, row.partition, type, fallback && (() => fallback(row.index)));
  },
});

const ofFrame = (name: string, summary: string, pick: (frame: RowSpan, row: WindowRow) => I64): WindowFunction => ({
  name,
  doc: { usage: `${name.toUpperCase()}(x) OVER window`, summary },
  arity: [1, 1],
  bind: ([value], add) => add(name, [value], nullable(value.type)),
  reads: 'frame',
  emit(row, type) {
    const frame = row.frame();
    return valueAt(row, pick(frame, row), frame, type);
  },
});

const NTH_SUMMARY = "x in the frame's n-th row, or NULL if it has fewer.";

export const navigationFunctions: readonly WindowFunction[] = [
  neighbour('lag', -1, 'before'),
  neighbour('lead', 1, 'after'),
  ofFrame('first_value', "x in the frame's first row.", ({ start }) => start),
  ofFrame('last_value', "x in the frame's last row.", ({ end }) => end.sub(1)),
  {
    ...ofFrame('nth_value', NTH_SUMMARY, ({ start }, { args }) => start.add(intOf(args[1](start))).sub(1)),
    doc: { usage: 'NTH_VALUE(x, n) OVER window', summary: NTH_SUMMARY },
    arity: [2, 2],
    bind: ([value, place], add) =>
      add('nth_value', [value, rowCountArgument('nth_value', place, 1n)], nullable(value.type)),
  },
];
