// Functions that pass a value on to its column, unless its row breaks a rule of the table.
import { call, type ErrorKind, QuernError } from '@quern/core';
import { raise, when } from '@quern/wasm';
import { asCondition } from './conversion.ts';
import type { ScalarFunction } from './declaration.ts';
import { isTrue } from './sql-value.ts';

/** Takes the value, a condition under which the row is refused, and the error's message. */
const guard = (name: string, kind: ErrorKind): ScalarFunction => ({
  name,
  arity: [3, 3],
  bind: ([value, isBroken, message]) => call(name, [value, asCondition(isBroken), message], value.type),
  specializesOn: (argument) => argument === 2,
  emitLazily([value, isBroken], { constants: [, , message] }) {
    const result = value();
    const text = message instanceof Uint8Array ? Buffer.from(message).toString() : '';
    when(isTrue(isBroken()), () => raise([], () => new QuernError(kind, text)));
    return result;
  },
});

export const constraintFunctions = [
  guard('check_guard', 'checkViolated'),
  guard('range_guard', 'columnOutOfRange'),
  guard('text_guard', 'badColumnValue'),
];
