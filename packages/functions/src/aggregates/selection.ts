// A group's numbers as one string of words, in no order, and finding the one at some place without sorting them.
import { BYTES, physicalOf, type SqlType } from '@quern/core';
import { forRange, type I32, type I64, i32, i64, loop, variable, when } from '@quern/wasm';
import { nullable } from '../binding.ts';
import type { AggregateFunction } from '../declaration.ts';
import { allocateString, lessThan, loadScalar, type Scalar, storeScalar, Text, textOf } from '../sql-value.ts';
import { append } from '../text/results.ts';

const WORD_BYTES = 8;
/** Spreads the pivots, so that no common order of the words makes them all bad. */
const PIVOT_MULTIPLIER = 0x1e3779b97f4a7c15n;

/** A longer list has its pivot chosen from a sample, some ranks nearer the middle than the wanted place would be. */
const MIN_SAMPLED_WORDS = 8192;
const SAMPLES = 48;
const SAMPLE_MARGIN = 2;

export const WORD_LIST = 'word_list';

function listOf(scalar: Scalar): Text {
  if (scalar instanceof Text) return scalar;
  const address = allocateString(i32(WORD_BYTES));
  storeScalar(scalar, address);
  return new Text(address, i32(WORD_BYTES));
}

/** Takes numbers of one word, or lists of them. */
export const wordList: AggregateFunction = {
  name: WORD_LIST,
  arity: [1, 1],
  bind: (args, add) => add(WORD_LIST, args, nullable(BYTES)),
  primitive: {
    initial: ([{ scalar, isNull }], type) => ({ type, scalar: listOf(scalar), isNull }),
    merge: (_, incoming, replace) => replace(incoming),
    repeat(state, times) {
      const list = textOf(state);
      const length = list.length.mul(times.toI32());
      const address = allocateString(length);
      forRange(i64(0), times, (copy) => void append(address.add(copy.mul(list.length.toI64())), list));
      return new Text(address, length);
    },
    appends: true,
    startsAtZero: true,
    mergedBy: WORD_LIST,
    ignoresDuplicates: false,
    range: () => undefined,
  },
};

export const wordCountOf = ({ length }: Text): I64 => length.toI64().divUnsigned(WORD_BYTES);

/** The address of a word near the wanted place, and likely on the side of it that leaves the shorter part. */
function pivotAmong(start: I64, total: I64, place: I64, isLess: (left: I64, right: I64) => I32): I64 {
  const sampleAt = (index: I64): I64 =>
    start.at(total.add(index).mul(PIVOT_MULTIPLIER).shrUnsigned(32).remUnsigned(total), WORD_BYTES);
  const pivot = variable(sampleAt(i64(0)));
  when(total.gt(MIN_SAMPLED_WORDS), () => {
    const shift = place.shl(1).lt(total).select(i64(SAMPLE_MARGIN), i64(-SAMPLE_MARGIN));
    const [wanted, best] = [place.mul(SAMPLES).div(total).add(shift), variable(i64(-1))];
    forRange(i64(0), i64(SAMPLES), (index) => {
      const [sample, rank] = [sampleAt(index), variable(i64(0))];
      forRange(i64(0), i64(SAMPLES), (other) => rank.update((old) => old.add(isLess(sampleAt(other), sample).toI64())));
      when(rank.get().le(wanted).and(rank.get().gt(best.get())), () => {
        best.set(rank.get());
        pivot.set(sample);
      });
    });
  });
  return pivot.get();
}

/**
 * Gives a function that emits a quickselect. Each round copies the words below the pivot to the front of a buffer, and
 * those above it to the back, with no branch. The next round reads one of the two parts and fills the other buffer.
 */
export function wordSelector(list: Text, type: SqlType): (place: I64) => Scalar {
  const buffers = [allocateString(list.length), allocateString(list.length)];
  const load = (address: I64): Scalar => loadScalar(physicalOf(type), address);
  return (wanted) => {
    const [source, count, place] = [variable(list.address), variable(wordCountOf(list)), variable(wanted)];
    const [target, pivotAt] = [variable(buffers[0]), variable(list.address)];
    loop(({ exit }) => {
      const [start, total, front] = [source.get(), count.get(), target.get()];
      pivotAt.set(pivotAmong(start, total, place.get(), (left, right) => lessThan(load(left), load(right), type)));
      const [pivot, below, aboveStart] = [load(pivotAt.get()), variable(i64(0)), variable(total)];
      const sortOut = (address: I64): void => {
        const word = load(address);
        storeScalar(word, front.at(below.get(), WORD_BYTES));
        storeScalar(word, front.at(aboveStart.get().sub(1), WORD_BYTES));
        below.update((index) => index.add(lessThan(word, pivot, type).toI64()));
        aboveStart.update((index) => index.sub(lessThan(pivot, word, type).toI64()));
      };
      forRange(start, start.at(total, WORD_BYTES), sortOut, WORD_BYTES);
      const isBelow = place.get().lt(below.get());
      exit.jumpIf(isBelow.not().and(place.get().lt(aboveStart.get())));
      const skipped = isBelow.select(i64(0), aboveStart.get());
      source.set(front.at(skipped, WORD_BYTES));
      count.set(isBelow.select(below.get(), total.sub(skipped)));
      place.update((old) => old.sub(skipped));
      target.set(front.eq(buffers[0]).select(buffers[1], buffers[0]));
    });
    return load(pivotAt.get());
  };
}
