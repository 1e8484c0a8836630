// Where a RANGE frame with an offset begins or ends. An edge may lie beyond the values of its key's type.
import { BIGINT, call, DOUBLE, decimalType, type Expression, literal, notSupported, QuernError } from '@quern/core';
import { WIDEST_PRECISION } from '../aggregates/sums.ts';
import { isNullLiteral, literalText, strictCall, textLiteral } from '../binding.ts';
import { castTo } from '../conversion.ts';
import type { ScalarFunction, SessionContext } from '../declaration.ts';
import { isNumeric, scaleOf, wholeDigitsOf, withOwnDigits } from '../numbers/numeric-types.ts';
import { bindCall } from '../registry.ts';
import { floatOf } from '../sql-value.ts';
import { partsOfCompound } from '../temporal/parts.ts';

export interface FrameEdge {
  readonly key: Expression;
  readonly edge: Expression;
}

/** Further from zero than the held form of any time. */
const BEYOND_ALL_TIMES = 1n << 62n;

/** Gives an infinity where `+` fails. */
const unboundedSum: ScalarFunction = {
  name: 'unbounded_sum',
  arity: [2, 2],
  bind: (args) => strictCall('unbounded_sum', args, DOUBLE),
  emit: ([left, right]) => floatOf(left).add(floatOf(right)),
  cheap: true,
};

/** The number that holds a date or a time. */
const heldNumber: ScalarFunction = {
  name: 'held_number',
  arity: [1, 1],
  bind: (args) => strictCall('held_number', args, BIGINT),
  emit: ([value]) => value.scalar,
  cheap: true,
};

export const frameEdgeFunctions: readonly ScalarFunction[] = [unboundedSum, heldNumber];

function numericEdge(key: Expression, amount: Expression, towardsGreater: boolean, session: SessionContext): FrameEdge {
  if (key.type.kind === 'float' || amount.type.kind === 'float') {
    const [double, distance] = [castTo(key, DOUBLE), castTo(amount, DOUBLE)];
    const step = towardsGreater ? distance : bindCall('multiply', [distance, literal(-1, DOUBLE)], session);
    return { key: double, edge: unboundedSum.bind([double, step], session) };
  }
  const distance = withOwnDigits(amount);
  const scale = Math.max(scaleOf(key.type), scaleOf(distance.type));
  const precision = Math.max(wholeDigitsOf(key.type), wholeDigitsOf(distance.type)) + 1 + scale;
  if (precision > WIDEST_PRECISION) throw notSupported(`a RANGE frame whose edge has over ${WIDEST_PRECISION} digits`);
  const type = decimalType(precision, scale);
  const widened = strictCall('cast', [key], type);
  return { key: widened, edge: strictCall(towardsGreater ? 'add' : 'subtract', [key, distance], type) };
}

const isNegative = (amount: Expression): boolean =>
  amount.kind === 'literal' && (literalText(amount)?.trimStart().startsWith('-') ?? Number(amount.value) < 0);

/** Adding such an interval gives NULL, which an edge would take for a time out of range. */
function hasTooManyFields(amount: Expression, unit: string): boolean {
  const fields = literalText(amount)?.match(/\d+/g) ?? [];
  return unit.includes('_') && fields.length > partsOfCompound(unit.toLowerCase()).length;
}

/** `amount` is a folded constant, and `unit` is that of its INTERVAL. The two results have one type. */
export function frameEdge(
  key: Expression,
  amount: Expression,
  unit: string | undefined,
  towardsGreater: boolean,
  session: SessionContext,
): FrameEdge {
  if (amount.kind !== 'literal' || isNullLiteral(amount) || isNegative(amount) || !(unit || isNumeric(amount.type)))
    throw new QuernError('badFrame', "A window's frame start or end is negative, NULL or not a constant number");
  if (key.type.kind === 'null') return { key, edge: key };
  if (key.type.kind === 'string' || isNumeric(key.type) === (unit !== undefined)) {
    throw new QuernError(
      'badRangeFrame',
      'A RANGE frame with an offset needs a numeric ORDER BY expression and a number, or a temporal one and an INTERVAL',
    );
  }
  if (unit === undefined) return numericEdge(key, amount, towardsGreater, session);
  if (hasTooManyFields(amount, unit))
    throw new QuernError('badFrame', `A window's frame has an INTERVAL with too many fields for ${unit.toUpperCase()}`);
  const moved = bindCall(towardsGreater ? 'date_add' : 'date_sub', [key, amount, textLiteral(unit)], session);
  const beyond = literal(towardsGreater ? BEYOND_ALL_TIMES : -BEYOND_ALL_TIMES, BIGINT);
  return {
    key: heldNumber.bind([castTo(key, moved.type)], session),
    edge: call('coalesce', [heldNumber.bind([moved], session), beyond], BIGINT),
  };
}
