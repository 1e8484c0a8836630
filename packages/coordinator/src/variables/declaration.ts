// What a system variable declares, and the makers of the usual kinds.
import { notSupported, type QuernError } from '@quern/core';
import type { StatementContext } from '../statements/context.ts';
import { only, type Parser, parseSwitch } from './parsers.ts';

/** A bigint is unsigned. */
export type VariableValue = string | number | bigint | boolean;

export interface SystemVariable {
  readonly doc: string;
  readonly initial: VariableValue;
  /** Absent for a variable that is read-only. */
  readonly parse?: Parser<VariableValue>;
  /** For a value that is taken, but not followed in full. */
  readonly warning?: (text: string) => QuernError | undefined;
  /** Set where the value is found anew each time, and `initial` only shows its kind. */
  readonly read?: (context: StatementContext) => VariableValue;
  /** Set where it is a DOUBLE. */
  readonly hasFraction?: true;
  /** Set where SET GLOBAL and SET STATEMENT are refused. */
  readonly isOfSession?: true;
}

export const fixed = (initial: string | number, doc: string): SystemVariable => ({
  doc,
  initial,
  parse: (text, variable) => only(String(initial))(text, variable) && initial,
});

export const fixedSwitch = (initial: boolean, doc: string): SystemVariable => ({
  doc,
  initial,
  parse(text, variable) {
    if (parseSwitch(text, variable) === initial) return initial;
    throw notSupported(`${variable} = ${initial ? 'OFF' : 'ON'}`);
  },
});
