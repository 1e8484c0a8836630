// Keys for grouping by a weekday, a month or an hour of any day: one date or datetime stands for all that share it.
import { DATE, datetimeType, type Expression, type SqlType } from '@quern/core';
import { strictCall } from '../binding.ts';
import type { ScalarFunction } from '../declaration.ts';
import { MICROS_PER_SECOND } from './calendar.ts';
import { PARTS } from './parts.ts';

interface Cycle {
  readonly part: 'weekday' | 'month' | 'hour';
  /** The specifiers of DATE_FORMAT that each tell all its places apart. */
  readonly letters: string;
  readonly type: SqlType;
  /** The held form of the first place's stand-in, and how far each is from the next. */
  readonly first: bigint;
  readonly step: bigint;
}

/** The first Monday of 1970 is day 4. Steps of 31 days from its start meet each month once. */
const CYCLES: readonly Cycle[] = [
  { part: 'weekday', letters: 'aWw', type: DATE, first: 4n, step: 1n },
  { part: 'month', letters: 'bcMm', type: DATE, first: 0n, step: 31n },
  { part: 'hour', letters: 'Hk', type: datetimeType(), first: 0n, step: 3600n * MICROS_PER_SECOND },
];

const bindCycle = ({ part, type }: Cycle, value: Expression): Expression => strictCall(`same_${part}`, [value], type);

export function cyclePlaceShownBy(letters: ReadonlySet<string>, value: Expression): Expression | undefined {
  const cycle = CYCLES.find((own) => letters.size > 0 && letters.isSubsetOf(new Set(own.letters)));
  return cycle && bindCycle(cycle, value);
}

export const cycleFunctions = CYCLES.map((cycle): ScalarFunction => {
  const { part, first, step } = cycle;
  return {
    name: `same_${part}`,
    arity: [1, 1],
    bind: ([value]) => bindCycle(cycle, value),
    emit: ([value]) => PARTS[part].of(value).sub(PARTS[part].bounds[0]).toI64().mul(step).add(first),
    range: () => ({ min: first, max: first + step * BigInt(PARTS[part].bounds[1] - PARTS[part].bounds[0]) }),
  };
});
