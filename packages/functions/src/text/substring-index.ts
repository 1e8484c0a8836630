// SUBSTRING_INDEX, which copies no byte.
import { choose, equalBytes, type I32, type I64, i32, i64, variable, when, whileLoop } from '@quern/wasm';
import { strictCall } from '../binding.ts';
import { asInteger, asString } from '../conversion.ts';
import type { ScalarFunction } from '../declaration.ts';
import { SqlVariable, Text, textOf } from '../sql-value.ts';
import { anyBinary, countOf, stringTypeOf } from './arguments.ts';
import { textAfter } from './characters.ts';
import { findText } from './find-bytes.ts';
import { findLastLong, MAX_SHORT_NEEDLE_BYTES } from './find-long.ts';

/** Passes over at most `wanted` delimiters. `end` is the offset after the last of them, or 0. */
function passForward(text: Text, delimiter: Text, wanted: I64): { passed: I64; end: I32 } {
  const [passed, end] = [variable(i64(0)), variable(i32(0))];
  whileLoop(
    () => passed.get().lt(wanted),
    ({ exit }) => {
      const offset = findText(textAfter(text, end.get()), delimiter);
      exit.jumpIf(offset.lt(0));
      end.update((bytes) => bytes.add(offset).add(delimiter.length));
      passed.update((count) => count.add(1));
    },
  );
  return { passed: passed.get(), end: end.get() };
}

/** The offset after the delimiter that is so many from the end, or 0 if there are fewer. */
function searchBackward(text: Text, delimiter: Text, count: I64): I32 {
  const [missing, end] = [variable(count), variable(text.length)];
  const firstByte = delimiter.address.loadI32(1);
  whileLoop(
    () => end.get().ge(delimiter.length),
    ({ exit, next }) => {
      when(delimiter.length.gt(MAX_SHORT_NEEDLE_BYTES), () => {
        const [offset] = findLastLong(text.address, end.get().toI64(), delimiter.address, delimiter.length);
        exit.jumpIf(offset.lt(0));
        end.set(offset.toI32().add(delimiter.length));
      });
      const start = end.get().sub(delimiter.length);
      const address = text.address.at(start);
      when(address.loadI32(1).eq(firstByte), () =>
        when(equalBytes(address, delimiter.address, delimiter.length), () => {
          missing.update((rest) => rest.sub(1));
          exit.jumpIf(missing.get().isZero());
          end.set(start);
          next.jump();
        }),
      );
      end.update((offset) => offset.sub(1));
    },
  );
  return missing.get().isZero().select(end.get(), i32(0));
}

function firstPieces(text: Text, delimiter: Text, count: I64): Text {
  const { passed, end } = passForward(text, delimiter, count);
  return new Text(text.address, passed.eq(count).select(end.sub(delimiter.length), text.length));
}

/** Where delimiters overlap, MySQL picks them from the start of text, but from the end of a binary string. */
function lastPieces(text: Text, delimiter: Text, count: I64, binary: boolean): Text {
  const backward = (): I32 => searchBackward(text, delimiter, count);
  const forward = (): I32 => {
    const { passed } = passForward(text, delimiter, text.length.toI64());
    return passForward(text, delimiter, passed.sub(count).add(1)).end;
  };
  return textAfter(text, binary ? backward() : choose(delimiter.length.eq(1), backward, forward));
}

export const substringIndex: ScalarFunction = {
  name: 'substring_index',
  doc: {
    usage: 'SUBSTRING_INDEX(text, delimiter, count)',
    summary: 'The text before the delimiter with that number. A negative count gives the text after, from the end.',
  },
  arity: [3, 3],
  bind([text, delimiter, count]) {
    const args = [asString(text), asString(delimiter), asInteger(count)];
    return strictCall('substring_index', args, stringTypeOf(args));
  },
  emit(args, { type, argumentTypes }) {
    const [text, delimiter, count] = [textOf(args[0]), textOf(args[1]), countOf(args[2])];
    const result = new SqlVariable(type);
    result.set({ scalar: new Text(text.address, i32(0)) });
    when(delimiter.length.gt(0), () => {
      when(count.gt(0), () => result.set({ scalar: firstPieces(text, delimiter, count) }));
      when(count.lt(0), () =>
        result.set({ scalar: lastPieces(text, delimiter, i64(0).sub(count), anyBinary(argumentTypes)) }),
      );
    });
    return result.get();
  },
};
