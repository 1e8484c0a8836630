// JSON_CONTAINS in generated code, which tries each part of one value against each part of the other.
import { BOOLEAN, JSON_TYPE, type Value } from '@quern/core';
import { type I32, i32, returnValue, routine, when } from '@quern/wasm';
import { callEvaluator } from '../evaluator.ts';
import { equalScalars, intOf, Text } from '../sql-value.ts';
import { readHeld } from './arguments.ts';
import { firstByteOf, isInteger, OPEN_BRACE, OPEN_BRACKET, opensContainer, startsNumber } from './marks.ts';
import { keyOf } from './order.ts';
import { forEachElement, forEachMember, memberOf } from './slicing.ts';

const MAX_PRODUCT_OF_LENGTHS = 2 ** 20;

/** The host takes longer to start, but tries a repeated part only once. */
export const isSmallSearch = (target: Text, part: Text): I32 =>
  target.length.toI64().mul(part.length.toI64()).le(MAX_PRODUCT_OF_LENGTHS);

/** The opening bracket or brace, or 0 for a scalar. */
const kindOf = (json: Text): I32 => opensContainer(firstByteOf(json)).select(firstByteOf(json), i32(0));

const haveEqualKeys = ([left, right]: readonly Value[]): Value =>
  keyOf(readHeld(left)) === keyOf(readHeld(right)) ? 1n : 0n;

const answerIf = (condition: I32, answer: boolean): void => when(condition, () => returnValue(i32(Number(answer))));

/** Only a number with a point or an exponent can equal a value that is spelled in another way. */
function equalsScalar(left: Text, right: Text): I32 {
  answerIf(equalScalars(left, right), true);
  answerIf(
    startsNumber(firstByteOf(left))
      .and(startsNumber(firstByteOf(right)))
      .not(),
    false,
  );
  answerIf(isInteger(left).and(isInteger(right)), false);
  const numbers = [left, right].map((scalar) => ({ type: JSON_TYPE, scalar }));
  return intOf(callEvaluator(haveEqualKeys, numbers, BOOLEAN)).toI32();
}

function testOfTwo(test: (target: Text, part: Text) => I32): (target: Text, part: Text) => I32 {
  const call = routine(['i64', 'i32', 'i64', 'i32'], ['i32'], (target, targetLength, part, partLength) => [
    test(new Text(target, targetLength), new Text(part, partLength)),
  ]);
  return (target, part) => call(target.address, target.length, part.address, part.length)[0];
}

const isInElement = testOfTwo((array, part) => {
  const kind = kindOf(part);
  forEachElement(array, (element) => when(kindOf(element).eq(kind), () => answerIf(containsText(element, part), true)));
  return i32(0);
});

/** An empty target stands for no value, and contains nothing. */
export const containsText: (target: Text, part: Text) => I32 = testOfTwo((target, part) => {
  const [targetKind, partKind] = [kindOf(target), kindOf(part)];
  when(targetKind.eq(OPEN_BRACKET), () => {
    when(partKind.ne(OPEN_BRACKET), () => returnValue(isInElement(target, part)));
    forEachElement(part, (element) => answerIf(isInElement(target, element).not(), false));
    returnValue(i32(1));
  });
  answerIf(targetKind.ne(partKind), false);
  when(targetKind.eq(OPEN_BRACE), () => {
    forEachMember(part, (key, value) => answerIf(containsText(memberOf(target, key), value).not(), false));
    returnValue(i32(1));
  });
  return equalsScalar(target, part);
});

export const UNDECIDED = -1;

/** JSON_OVERLAPS, where the second is a scalar or an array of them. */
export const sharesScalar = testOfTwo((left, right) => {
  const giveUpIf = (condition: I32): void => when(condition, () => returnValue(i32(UNDECIDED)));
  giveUpIf(kindOf(right).eq(OPEN_BRACE).or(isSmallSearch(left, right).not()));
  when(kindOf(right).isZero(), () => returnValue(containsText(left, right)));
  forEachElement(right, (element) => {
    giveUpIf(kindOf(element).ne(0));
    answerIf(containsText(left, element), true);
  });
  return i32(0);
});
