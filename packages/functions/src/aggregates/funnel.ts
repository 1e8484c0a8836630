// WINDOW_FUNNEL: how far a group's events get through a chain of steps.
import { BIGINT, call, type Expression, INT, literal, QuernError, type SqlType, typeName } from '@quern/core';
import { forRange, type I32, type I64, i32, i64, variable, when } from '@quern/wasm';
import { literalInteger, nullable } from '../binding.ts';
import { asCondition } from '../conversion.ts';
import { intOf, isTrue } from '../sql-value.ts';
import { MICROS_PER_SECOND } from '../temporal/calendar.ts';
import type { WindowFunction, WindowRow } from '../windows/declaration.ts';

/** A step is a bit of a 32-bit number. */
const MAX_STEPS = 32;
const MAX_SPAN = (1n << 64n) - 1n;

const badArguments = (reason: string): QuernError =>
  new QuernError('badArguments', `Incorrect arguments to window_funnel: ${reason}`);

/** The window in the units in which the time is held, as a word without a sign. */
function spanOf(window: Expression, time: SqlType): Expression {
  const length = literalInteger(window);
  if (length === undefined || length < 0n) throw badArguments('the window must be a constant integer of at least 0');
  if (time.kind === 'float' || time.kind === 'decimal' || time.kind === 'string')
    throw badArguments(`the time must be an integer, a date, a time or a datetime, not a ${typeName(time)}`);
  const span = time.kind === 'datetime' || time.kind === 'time' ? length * MICROS_PER_SECOND : length;
  return literal(BigInt.asIntN(64, span < MAX_SPAN ? span : MAX_SPAN), BIGINT);
}

/** For each step, it keeps the latest start of a chain that has come so far: no earlier one can get further. */
function emitFunnel({ index, frame, args: [timeAt, window, ...conditions] }: WindowRow): I64 {
  const span = intOf(window(index));
  const starts = conditions.map(() => variable(i64(0)));
  const [reached, now, happened] = [variable(i32(0)), variable(i64(0)), variable(i32(0))];
  // Events at one time count in the order of their steps, so that the order of their rows doesn't matter.
  const advance = (): void => {
    for (const [step, start] of starts.entries()) {
      const began = step === 0 ? now.get() : starts[step - 1].get();
      const follows = reached.get().ge(step).and(now.get().sub(began).leUnsigned(span));
      when(follows.and(happened.get().shrUnsigned(step)), () => {
        start.set(began);
        reached.update((steps) => steps.add(steps.eq(step)));
      });
    }
    happened.set(i32(0));
  };
  forRange(frame().start, frame().end, (row, { next }) => {
    const time = timeAt(row);
    if (time.isNull) next.jumpIf(time.isNull);
    when(intOf(time).ne(now.get()).and(happened.get().ne(0)), advance);
    now.set(intOf(time));
    happened.update((seen) => conditions.reduce((bits: I32, at, step) => bits.or(isTrue(at(row)).shl(step)), seen));
  });
  advance();
  return reached.get().toI64();
}

export const windowFunnel: WindowFunction = {
  name: 'window_funnel',
  doc: {
    usage: 'WINDOW_FUNNEL(window, time, condition, ...)',
    summary:
      'How many of the conditions, up to 32, rows meet one after another within `window` of the first. It counts seconds for a datetime or time, and days for a date.',
  },
  arity: [3, 2 + MAX_STEPS],
  bind([window, time, ...conditions], add) {
    const args = [time, spanOf(window, time.type), ...conditions.map(asCondition)];
    return call('coalesce', [add('window_funnel', args, nullable(INT)), literal(0n, INT)], INT);
  },
  reads: 'frame',
  sortsFirstArgument: true,
  emit: emitFunnel,
};
