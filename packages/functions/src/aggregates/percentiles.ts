// MEDIAN and the percentiles, which pick from the sorted values of a group.
import { DOUBLE, type Expression, type Literal, literal, notSupported, QuernError, typeName } from '@quern/core';
import { type F64, f64, type I64, i64, variable, when, whileLoop } from '@quern/wasm';
import { nullable, truthLiteral } from '../binding.ts';
import { asCondition, castTo } from '../conversion.ts';
import type { AggregateFunction } from '../declaration.ts';
import { unlessNull } from '../nulls.ts';
import { carried } from '../numbers/carried.ts';
import { isNumeric, scaleOf } from '../numbers/numeric-types.ts';
import { floatOf, isTrue, type Scalar, type SqlValue } from '../sql-value.ts';
import type { WindowFunction, WindowRow } from '../windows/declaration.ts';

const ASCENDING = truthLiteral(false);

/** Reading its digits rounds only once. */
const numberOf = ({ value, type }: Literal): number =>
  typeof value === 'number' ? value : Number(`${value}e-${scaleOf(type)}`);

function fractionOf(name: string, argument: Expression): Literal {
  const given = carried(argument);
  const isNumber = given.kind === 'literal' && given.value !== null && isNumeric(given.type);
  const fraction = isNumber ? numberOf(given) : Number.NaN;
  if (fraction >= 0 && fraction <= 1) return literal(fraction, DOUBLE);
  throw new QuernError('badArguments', `Incorrect arguments to ${name}: the fraction must be a constant from 0 to 1`);
}

/** NULLs sort first. */
function firstWithValue({ frame, args: [valueAt] }: WindowRow): I64 {
  const [low, high] = [variable(frame().start), variable(frame().end)];
  whileLoop(
    () => low.get().lt(high.get()),
    () => {
      const middle = low.get().add(high.get()).shr(1);
      const { isNull } = valueAt(middle);
      if (isNull)
        when(
          isNull,
          () => low.set(middle.add(1)),
          () => high.set(middle),
        );
      else high.set(low.get());
    },
  );
  return low.get();
}

/** `pick` gets the number of values, and reads them by their place in the order that was asked for. */
const percentile = (
  name: string,
  summary: string,
  prepare: (value: Expression) => Expression,
  pick: (fraction: F64, count: I64, valueAt: (place: I64) => SqlValue) => Scalar,
): WindowFunction => ({
  name,
  doc: { usage: `${name.toUpperCase()}(fraction) WITHIN GROUP (ORDER BY x [DESC])`, summary },
  arity: [2, 3],
  bind([argument, fraction, descending = ASCENDING], add) {
    if (descending.kind !== 'literal' || descending.type.kind !== 'integer')
      throw new QuernError('badArguments', `Incorrect arguments to ${name}: give the order in WITHIN GROUP`);
    const value = prepare(argument);
    return add(name, [value, fractionOf(name, fraction), asCondition(descending)], nullable(value.type));
  },
  reads: 'frame',
  sortsFirstArgument: true,
  emit(row, type) {
    const [valueAt, fraction, descending] = row.args;
    const [first, { end }] = [firstWithValue(row), row.frame()];
    const isDescending = isTrue(descending(row.index));
    const inOrder = (place: I64): SqlValue => valueAt(isDescending.select(end.sub(1).sub(place), first.add(place)));
    return unlessNull(first.eq(end), type, () => pick(floatOf(fraction(row.index)), end.sub(first), inOrder));
  },
});

function asInterpolable(value: Expression): Expression {
  if (isNumeric(value.type) || value.type.kind === 'null') return castTo(value, DOUBLE);
  throw notSupported(`MEDIAN or PERCENTILE_CONT of a ${typeName(value.type)}; PERCENTILE_DISC takes any type`);
}

const continuous = percentile(
  'percentile_cont',
  'The number at that fraction of the way from the first value to the last, interpolated, as a double.',
  asInterpolable,
  (fraction, count, valueAt) => {
    const place = fraction.mul(count.sub(1).toF64());
    const [below, above] = [place.floor(), place.ceil()].map((whole) => floatOf(valueAt(whole.toI64())));
    const weight = place.sub(place.floor());
    // The difference of the two might overflow.
    return below.eq(above).select(below, below.mul(f64(1).sub(weight)).add(above.mul(weight)));
  },
);

const discrete = percentile(
  'percentile_disc',
  'The first value by which at least that fraction of the values has come.',
  (value) => value,
  (fraction, count, valueAt) => {
    // The product may be rounded across a whole number, as 0.07 * 100 is, but the quotient of two counts is not.
    const nearest = fraction.mul(count.toF64()).roundToEven();
    const taken = nearest.toI64().add(nearest.div(count.toF64()).lt(fraction).toI64());
    return valueAt(taken.isZero().select(i64(0), taken.sub(1))).scalar;
  },
);

export const percentileFunctions: readonly WindowFunction[] = [continuous, discrete];

export const median: AggregateFunction = {
  name: 'median',
  doc: { usage: 'MEDIAN(x)', summary: 'The middle number, or the mean of the middle two, as a double.' },
  arity: [1, 1],
  bind: ([value], add, session) => continuous.bind([value, literal(0.5, DOUBLE)], add, session),
};
