// Functions that see characters as the numbers that encode them.
import { BIGINT, BYTES, literal } from '@quern/core';
import { forRange, i32, i64, reverseBytes, variable, when } from '@quern/wasm';
import { strictCall } from '../binding.ts';
import { comparedStrings } from '../collation/sort-key.ts';
import { asInteger, asString } from '../conversion.ts';
import type { ScalarFunction } from '../declaration.ts';
import { bindCall } from '../registry.ts';
import { compareScalars, textOf, widen } from '../sql-value.ts';
import { anyBinary } from './arguments.ts';
import { characterBytes } from './characters.ts';
import { written } from './results.ts';

const compareStrings: ScalarFunction = {
  name: 'strcmp',
  doc: { usage: 'STRCMP(text, other)', summary: '-1, 0 or 1, as the text sorts before, with or after the other.' },
  arity: [2, 2],
  bind: (args) => strictCall('strcmp', comparedStrings(args.map(asString)), BIGINT),
  emit([left, right]) {
    const order = compareScalars(left.scalar, right.scalar, left.type);
    return order.gt(0).sub(order.lt(0)).toSignedI64();
  },
  range: () => ({ min: -1n, max: 1n }),
};

const ordinal: ScalarFunction = {
  name: 'ord',
  doc: { usage: 'ORD(text)', summary: "The first character's bytes as a big-endian number, or 0 for an empty string." },
  arity: [1, 1],
  bind: ([text]) => strictCall('ord', [asString(text)], BIGINT),
  emit([value], { argumentTypes }) {
    const [{ address, length }, code] = [textOf(value), variable(i64(0))];
    when(length.gt(0), () =>
      forRange(i32(0), characterBytes(address, anyBinary(argumentTypes)), (offset) =>
        code.update((higher) => higher.shl(8).or(address.at(offset).loadI64(1))),
      ),
    );
    return code.get();
  },
  range: () => ({ min: 0n, max: 0xffff_ffffn }),
};

/** The low 32 bits of one argument of CHAR, without leading zero bytes. */
const codeBytes: ScalarFunction = {
  name: 'code_bytes',
  arity: [1, 1],
  bind: ([code]) => strictCall('code_bytes', [asInteger(code)], BYTES),
  emit([value]) {
    const code = widen(value, 1).low.and(0xffff_ffff);
    const zeroBits = code.or(1).leadingZeros().and(56);
    return written(4, (target) => {
      target.store(4, reverseBytes(code.shl(zeroBits)));
      return target.add(8).sub(zeroBits.shrUnsigned(3));
    });
  },
};

const character: ScalarFunction = {
  name: 'char',
  doc: { usage: 'CHAR(code, ...)', summary: 'A binary string of the big-endian bytes of each code that is not NULL.' },
  arity: [1, Infinity],
  bind(codes, session) {
    const parts = codes.map((code) => codeBytes.bind([code], session));
    return bindCall('concat_ws', [literal(Buffer.alloc(0), BYTES), ...parts], session);
  },
};

export const characterCodeFunctions: readonly ScalarFunction[] = [compareStrings, ordinal, codeBytes, character];
