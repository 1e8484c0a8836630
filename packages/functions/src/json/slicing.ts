// Follows a path in generated code, with no parsing or copying. The text of a JSON value has one spelling, with one
// space after each comma and colon and no other, so each part of it is the text of the value there.

import { bytesOf, quoted } from '@quern/core';
import {
  choose,
  equalBytes,
  type I32,
  type I64,
  i32,
  i64,
  returnValue,
  routine,
  StaticMemory,
  variable,
  when,
  whileLoop,
} from '@quern/wasm';
import { Text } from '../sql-value.ts';
import { loadWithin, repeated } from '../text/characters.ts';
import { textBetween } from '../text/results.ts';
import type { Step } from './path.ts';

const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_BRACKET, OPEN_BRACE, CLOSE_BRACE] = Buffer.from('"\\,:[{}');
/** Setting this bit makes a bracket a brace. */
const BRACE_BIT = 0x20;
const SEPARATOR_BYTES = 2;
const LANES = 16;

/** The address of the first quote or backslash, or else the end. */
const nextMark = routine(['i64', 'i64'], ['i64'], (start, end) => {
  const [text, offset] = [textBetween(start, end), variable(i32(0))];
  whileLoop(
    () => offset.get().lt(text.length),
    () => {
      const bytes = loadWithin(text, offset.get(), 0);
      const marks = bytes
        .eq(1, repeated(QUOTE))
        .or(bytes.eq(1, repeated(BACKSLASH)))
        .bitmask(1);
      when(marks.ne(0), () => returnValue(start.at(offset.get().add(marks.trailingZeros()))));
      offset.update((passed) => passed.add(LANES));
    },
  );
  return [end];
});

/** From the byte after an opening quote to the closing one. */
function closingQuote(start: I64, end: I64): I64 {
  const mark = variable(nextMark(start, end)[0]);
  whileLoop(
    () => mark.get().lt(end).and(mark.get().loadI32(1).eq(BACKSLASH)),
    () => mark.set(nextMark(mark.get().add(2), end)[0]),
  );
  return mark.get();
}

/** The address after the key or value that starts here, given the end of the content that it is part of. */
const endOfItem = routine(['i64', 'i64'], ['i64'], (start, end) => {
  const [cursor, depth] = [variable(start), variable(i32(0))];
  whileLoop(
    () => cursor.get().lt(end),
    () => {
      const byte = cursor.get().loadI32(1);
      when(
        depth
          .get()
          .isZero()
          .and(byte.eq(COMMA).or(byte.eq(COLON))),
        () => returnValue(cursor.get()),
      );
      when(byte.eq(QUOTE), () => cursor.set(closingQuote(cursor.get().add(1), end)));
      const brace = byte.or(BRACE_BIT);
      depth.update((outer) => outer.add(brace.eq(OPEN_BRACE)).sub(brace.eq(CLOSE_BRACE)));
      cursor.update((address) => address.add(1));
    },
  );
  return [end];
});

const startsWith = (start: I64, end: I64, byte: number): I32 => start.lt(end).and(start.loadI32(1).eq(byte));

// These two take and give the start and the end of a value. They are equal where there is none.

const memberOf = routine(['i64', 'i64', 'i64', 'i32'], ['i64', 'i64'], (start, end, key, keyLength) => {
  when(startsWith(start, end, OPEN_BRACE).not(), () => returnValue(start, start));
  const [cursor, contentEnd] = [variable(start.add(1)), end.sub(1)];
  whileLoop(
    () => cursor.get().lt(contentEnd),
    () => {
      const keyEnd = closingQuote(cursor.get().add(1), contentEnd).add(1);
      const length = keyEnd.sub(cursor.get()).toI32();
      const valueStart = keyEnd.add(SEPARATOR_BYTES);
      const [valueEnd] = endOfItem(valueStart, contentEnd);
      when(length.eq(keyLength), () =>
        when(equalBytes(cursor.get(), key, length), () => returnValue(valueStart, valueEnd)),
      );
      cursor.set(valueEnd.add(SEPARATOR_BYTES));
    },
  );
  return [start, start];
});

const cellOf = routine(['i64', 'i64', 'i64'], ['i64', 'i64'], (start, end, index) => {
  when(startsWith(start, end, OPEN_BRACKET).not(), () => returnValue(start, index.eq(0).select(end, start)));
  const [cursor, contentEnd, passed] = [variable(start.add(1)), end.sub(1), variable(i64(0))];
  whileLoop(
    () => cursor.get().lt(contentEnd),
    () => {
      const [cellEnd] = endOfItem(cursor.get(), contentEnd);
      when(passed.get().eq(index), () => returnValue(cursor.get(), cellEnd));
      passed.update((count) => count.add(1));
      cursor.set(cellEnd.add(SEPARATOR_BYTES));
    },
  );
  return [start, start];
});

/** Whether `sliceAt` can take it. */
export const isForward = (step: Step): boolean => step.kind === 'member' || !step.index.fromEnd;

/** The text is empty where the steps lead to no value. */
export function sliceAt(document: Text, steps: readonly Step[]): Text {
  let [start, end] = [document.address, document.address.at(document.length)];
  for (const step of steps) {
    if (step.kind === 'cell') [start, end] = cellOf(start, end, i64(step.index.offset));
    else {
      const key = bytesOf(quoted(step.key));
      [start, end] = memberOf(start, end, new StaticMemory(key).address(), i32(key.length));
    }
  }
  return textBetween(start, end);
}

/** The content of a string, or the text of any other value. `decode` is for a string with a backslash. */
export function withoutQuotes(json: Text, decode: () => Text): Text {
  const end = json.address.at(json.length);
  const isString = startsWith(json.address, end, QUOTE);
  const content = new Text(json.address.at(isString), json.length.sub(isString.mul(2)));
  const [address, length] = [variable(content.address), variable(content.length)];
  const hasEscape = choose(
    isString,
    () => nextMark(content.address, end)[0].lt(end.sub(1)),
    () => i32(0),
  );
  when(hasEscape, () => {
    const decoded = decode();
    address.set(decoded.address);
    length.set(decoded.length);
  });
  return new Text(address.get(), length.get());
}
