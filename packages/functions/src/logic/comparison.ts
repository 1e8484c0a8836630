// The comparison operators. They are computed whether or not an operand is NULL, which saves a branch.
import { BOOLEAN, call, type Expression, literal } from '@quern/core';
import { type I32, i32 } from '@quern/wasm';
import { isNullLiteral, strictCall, truthLiteral } from '../binding.ts';
import { unify } from '../conversion.ts';
import type { ScalarFunction } from '../declaration.ts';
import { anyNull } from '../nulls.ts';
import { Bounds } from '../numbers/bounds.ts';
import { isVolatile } from '../registry.ts';
import { datedAlike } from '../session-casts.ts';
import type { SqlValue } from '../sql-value.ts';
import { comparable, emitEqual, emitLess, neighboursIn, underOneCollation } from './comparable.ts';
import { CONDITION, connect } from './connectives.ts';

type Comparison = 'equal' | 'not_equal' | 'less' | 'less_or_equal' | 'greater' | 'greater_or_equal';

interface Definition {
  /** The comparison that gives the same with the operands swapped. */
  readonly mirror: Comparison;
  /** Its results where the left operand is below the right, and where it is above. */
  readonly ifBelow: boolean;
  readonly ifAbove: boolean;
  /** Which neighbour, the lower or the upper, can stand for a right operand that the left's type does not hold. */
  readonly neighbour?: 0 | 1;
  test(left: SqlValue, right: SqlValue): I32;
}

const COMPARISONS: Readonly<Record<Comparison, Definition>> = {
  equal: { mirror: 'equal', ifBelow: false, ifAbove: false, test: emitEqual },
  not_equal: { mirror: 'not_equal', ifBelow: true, ifAbove: true, test: (left, right) => emitEqual(left, right).not() },
  less: { mirror: 'greater', ifBelow: true, ifAbove: false, neighbour: 1, test: emitLess },
  less_or_equal: {
    mirror: 'greater_or_equal',
    ifBelow: true,
    ifAbove: false,
    neighbour: 0,
    test: (left, right) => emitLess(right, left).not(),
  },
  greater: {
    mirror: 'less',
    ifBelow: false,
    ifAbove: true,
    neighbour: 0,
    test: (left, right) => emitLess(right, left),
  },
  greater_or_equal: {
    mirror: 'less_or_equal',
    ifBelow: false,
    ifAbove: true,
    neighbour: 1,
    test: (left, right) => emitLess(left, right).not(),
  },
};

/** A condition that is NULL where an exact or temporal value is, and otherwise always has this truth. */
export function alwaysUnlessNull(value: Expression, truth: boolean): Expression {
  if (!value.type.nullable) return truthLiteral(truth);
  const lowest = literal(Bounds.of(value.type).min, value.type);
  return strictCall(truth ? 'greater_or_equal' : 'less', [value, lowest], BOOLEAN);
}

/** The operands of a comparison, or its result if that is the same for every value on the left. */
export function operandsOf(name: Comparison, left: Expression, right: Expression) {
  const [value, other] = comparable(left, right);
  const neighbours = other.kind === 'literal' && neighboursIn(value.type, other);
  if (!neighbours) return { value, other };
  const { ifBelow, ifAbove, neighbour } = COMPARISONS[name];
  const { min, max } = Bounds.of(value.type);
  const [lower, upper] = neighbours;
  if (upper > max) return { value, truth: ifBelow };
  if (lower < min || (lower !== upper && neighbour === undefined)) return { value, truth: ifAbove };
  return { value, other: literal(neighbours[neighbour ?? 0], value.type) };
}

function bindComparison(name: Comparison, left: Expression, right: Expression): Expression {
  if (left.kind === 'literal' && right.kind !== 'literal') return bindComparison(COMPARISONS[name].mirror, right, left);
  if (isNullLiteral(left) || isNullLiteral(right)) return literal(null, BOOLEAN);
  const { value, other, truth } = operandsOf(name, left, right);
  return other ? strictCall(name, [value, other], BOOLEAN) : alwaysUnlessNull(value, truth);
}

const comparison = (name: Comparison): ScalarFunction => ({
  ...CONDITION,
  name,
  arity: [2, 2],
  bind(args, session) {
    const [left, right] = datedAlike(args, session);
    return bindComparison(name, left, right);
  },
  emitLazily(args, { type }) {
    const [left, right] = args.map((argument) => argument());
    return { type, scalar: COMPARISONS[name].test(left, right).toI64(), isNull: anyNull([left, right]) };
  },
});

const nullSafeEqual: ScalarFunction = {
  ...CONDITION,
  name: 'null_safe_equal',
  arity: [2, 2],
  bind(args, session) {
    const [left, right] = datedAlike(args, session);
    if (left.kind === 'literal' && right.kind !== 'literal') return nullSafeEqual.bind([right, left], session);
    if (isNullLiteral(right)) return call('is_null', [left], BOOLEAN);
    const { value, other } = operandsOf('equal', left, right);
    if (!other) return truthLiteral(false);
    return call(value.type.nullable || other.type.nullable ? 'null_safe_equal' : 'equal', [value, other], BOOLEAN);
  },
  emitLazily(args, { type }) {
    const [left, right] = args.map((argument) => argument());
    const areBothNull = left.isNull && right.isNull ? left.isNull.and(right.isNull) : i32(0);
    const isEqual = emitEqual(left, right);
    return { type, scalar: (anyNull([left, right])?.select(areBothNull, isEqual) ?? isEqual).toI64() };
  },
};

/** Two comparisons, unless the value is volatile and must be computed only once. */
const between: ScalarFunction = {
  ...CONDITION,
  name: 'between',
  arity: [3, 3],
  bind(args, session) {
    const [value, low, high] = underOneCollation(datedAlike(args, session));
    if (isVolatile(value)) return strictCall('between', unify([value, low, high]).values, BOOLEAN);
    return connect('and', [
      bindComparison('greater_or_equal', value, low),
      bindComparison('less_or_equal', value, high),
    ]);
  },
  emitLazily(args, { type }) {
    const [value, low, high] = args.map((argument) => argument());
    const isLess = (left: SqlValue, right: SqlValue): I32 =>
      emitLess(left, right).and((anyNull([left, right]) ?? i32(0)).not());
    const isInside = isLess(value, low).or(isLess(high, value)).not();
    return { type, scalar: isInside.toI64(), isNull: anyNull([value, low, high])?.and(isInside) };
  },
};

export const comparisonFunctions = [
  ...Object.values(COMPARISONS).map(({ mirror }) => comparison(mirror)),
  nullSafeEqual,
  between,
];
