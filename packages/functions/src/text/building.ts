// Functions that put a string together from others.
import { call, withNullable } from '@quern/core';
import {
  choose,
  forRange,
  type I32,
  type I64,
  i32,
  i64,
  loop,
  routine,
  V128,
  variable,
  when,
  writeBytes,
} from '@quern/wasm';
import { strictCall } from '../binding.ts';
import { asInteger, asString } from '../conversion.ts';
import type { ScalarFunction } from '../declaration.ts';
import { unlessNull } from '../nulls.ts';
import { Text, textOf } from '../sql-value.ts';
import { anyBinary, bindStrings, countOf, stringTypeOf } from './arguments.ts';
import { bytesOfFirst, countCharacters, isContinuation, LANE_NUMBERS, textAfter } from './characters.ts';
import { findText } from './find-bytes.ts';
import { writeText, writtenResult } from './results.ts';

function joined(name: string, parts: readonly Text[]): Text {
  const length = parts.reduce((total, part) => total.add(part.length.toI64()), i64(0));
  return writtenResult(name, length, (target) => parts.reduce(writeText, target));
}

const concat: ScalarFunction = {
  name: 'concat',
  doc: { usage: 'CONCAT(text, ...)', summary: 'Joins strings. It is NULL if any of them is.' },
  arity: [1, Number.POSITIVE_INFINITY],
  bind: (args) => bindStrings('concat', args),
  emit: (args) => joined('concat', args.map(textOf)),
};

const emptyUnless = (condition: I32, text: Text): Text => new Text(text.address, condition.select(text.length, i32(0)));

const concatWithSeparator: ScalarFunction = {
  name: 'concat_ws',
  doc: { usage: 'CONCAT_WS(separator, text, ...)', summary: 'Joins the strings that are not NULL, with a separator.' },
  arity: [2, Number.POSITIVE_INFINITY],
  bind(args) {
    const strings = args.map(asString);
    return call('concat_ws', strings, withNullable(stringTypeOf(args), strings[0].type.nullable));
  },
  emitLazily([first, ...others], { type }) {
    const separator = first();
    return unlessNull(separator.isNull, type, () => {
      let followsAnother = i32(0);
      const parts = others.flatMap((argument) => {
        const value = argument();
        const isPresent = value.isNull?.not() ?? i32(1);
        const before = emptyUnless(isPresent.and(followsAnother), textOf(separator));
        followsAnother = followsAnother.or(isPresent);
        return [before, emptyUnless(isPresent, textOf(value))];
      });
      return joined('concat_ws', parts);
    });
  },
};

/** Visits the text before each occurrence of a needle that is not empty, and gives the text after the last. */
function splitAt(text: Text, needle: Text, visit: (before: Text) => void): Text {
  const consumed = variable(i32(0));
  loop(({ exit }) => {
    const rest = textAfter(text, consumed.get());
    const offset = findText(rest, needle);
    exit.jumpIf(offset.lt(0));
    visit(new Text(rest.address, offset));
    consumed.update((bytes) => bytes.add(offset).add(needle.length));
  });
  return textAfter(text, consumed.get());
}

const replace: ScalarFunction = {
  name: 'replace',
  doc: { usage: 'REPLACE(text, from, to)', summary: 'Replaces every occurrence of one string with another.' },
  arity: [3, 3],
  bind: (args) => bindStrings('replace', args),
  emit(args) {
    const [text, from, to] = args.map(textOf);
    const count = variable(i64(0));
    when(from.length.gt(0), () => splitAt(text, from, () => count.update((found) => found.add(1))));
    const length = text.length.toI64().add(count.get().mul(to.length.sub(from.length).toSignedI64()));
    const rewrite = (start: I64): I64 => {
      const target = variable(start);
      const rest = splitAt(text, from, (before) => target.update((end) => [before, to].reduce(writeText, end)));
      return writeText(target.get(), rest);
    };
    const rewritten = (): I64 => writtenResult('replace', length, rewrite).address;
    return new Text(
      choose(count.get().gt(0), rewritten, () => text.address),
      length.toI32(),
    );
  },
};

const insert: ScalarFunction = {
  name: 'insert',
  doc: {
    usage: 'INSERT(text, position, length, part)',
    summary: 'Replaces so many characters with the part. A position outside the text changes nothing.',
  },
  arity: [4, 4],
  bind([text, position, length, part]) {
    const args = [asString(text), asInteger(position), asInteger(length), asString(part)];
    return strictCall('insert', args, stringTypeOf(args));
  },
  emit([value, position, length, part], { argumentTypes }) {
    const [text, count, binary] = [textOf(value), countOf(length), anyBinary(argumentTypes)];
    const skipped = countOf(position).sub(1);
    const before = new Text(text.address, skipped.lt(0).select(text.length, bytesOfFirst(text, skipped, binary)));
    const rest = textAfter(text, before.length);
    const after = textAfter(rest, count.lt(0).select(rest.length, bytesOfFirst(rest, count, binary)));
    return joined('insert', [before, emptyUnless(rest.length.gt(0), textOf(part)), after]);
  },
};

const reverseCharacters = routine(['i64', 'i64', 'i32'], [], (target, address, length) => {
  const [end, to] = [variable(address.at(length)), variable(target)];
  const step = (offset: I32): void => {
    const start = address.at(length.sub(offset)).sub(1);
    when(isContinuation(start.loadI32(1)).not().or(start.eq(address)), () => {
      to.update((at) => writeBytes(at, start, end.get().sub(start)));
      end.set(start);
    });
  };
  forRange(i32(0), length, step);
  return [];
});

function writeReversed(target: I64, text: Text, binary: boolean): I64 {
  const { address, length } = text;
  const reverseVector = (offset: I32): void => {
    const bytes = V128.load(address.at(length.sub(offset)).sub(16));
    bytes.shuffle(bytes, LANE_NUMBERS.toReversed()).storeAt(target.at(offset));
  };
  const reverseBytes = (): void => forRange(i32(0), length, reverseVector, 16);
  if (binary) reverseBytes();
  else when(countCharacters(text, false).eq(length), reverseBytes, () => reverseCharacters(target, address, length));
  return target.at(length);
}

const reverse: ScalarFunction = {
  name: 'reverse',
  doc: { usage: 'REVERSE(text)', summary: 'The characters in the opposite order.' },
  arity: [1, 1],
  bind: (args) => bindStrings('reverse', args),
  emit([value], { argumentTypes }) {
    const text = textOf(value);
    return writtenResult('reverse', text.length.toI64(), (target) =>
      writeReversed(target, text, anyBinary(argumentTypes)),
    );
  },
};

export const buildingFunctions: readonly ScalarFunction[] = [concat, concatWithSeparator, replace, insert, reverse];
