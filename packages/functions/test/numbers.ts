// Random numbers of every exact type, and a way to run a function on them as it would run on columns.
import {
  type Column,
  decimalType,
  type Expression,
  integerType,
  type Literal,
  literal,
  mapArguments,
  QuernError,
  rangeOfType,
  type SqlType,
  type Value,
} from '@quern/core';
import { evaluateConstant } from '@quern/engine';
import { bindCall, type SessionContext } from '@quern/functions';
import fc from 'fast-check';

export const SESSION: SessionContext = {
  database: 'shop',
  user: 'root@localhost',
  connectionId: 7,
  serverVersion: '8.0.33',
  nowMicros: 0n,
  timeZone: 'UTC',
};

export interface ExactLiteral extends Literal {
  readonly value: bigint;
}

export const exactType = fc.constantFrom<SqlType>(
  integerType(8),
  integerType(32),
  integerType(32, true),
  integerType(64),
  integerType(64, true),
  decimalType(5, 2),
  decimalType(18, 0),
  decimalType(18, 9),
  decimalType(19, 1),
  decimalType(38, 0),
  decimalType(38, 20),
  decimalType(65, 0),
  decimalType(65, 30),
);

export const boundsOf = (type: SqlType) => rangeOfType(type) ?? { min: 0n, max: 0n };
export const scaleOf = (type: SqlType): number => (type.kind === 'decimal' ? type.scale : 0);
export const unitOf = (type: SqlType): bigint => 10n ** BigInt(scaleOf(type));
export const holds = (type: SqlType, value: bigint) => value >= boundsOf(type).min && value <= boundsOf(type).max;

const landmark = fc.oneof(
  fc.constantFrom(0n, 31n, 32n, 53n, 62n, 63n, 64n, 127n, 128n, 192n).map((bits) => 1n << bits),
  fc.tuple(fc.bigInt(0n, 9n), fc.bigInt(0n, 65n)).map(([digit, zeros]) => digit * 10n ** zeros),
  fc.tuple(fc.bigInt(0n, 2n ** 216n), fc.bigInt(0n, 216n)).map(([bits, dropped]) => bits >> dropped),
);

/** Of every size, and often next to the end of a word or of the type. */
export const exactLiteral = fc
  .tuple(exactType, landmark, fc.constantFrom(1n, -1n), fc.bigInt(-1n, 1n), fc.boolean())
  .map(([type, magnitude, sign, offset, saturates]): ExactLiteral => {
    const { min, max } = boundsOf(type);
    const wanted = sign * magnitude + offset;
    const inside = saturates ? (wanted < 0n ? min : max) : (wanted < 0n && min === 0n ? -wanted : wanted) % max;
    return { kind: 'literal', type, value: holds(type, wanted) ? wanted : inside };
  });

/** Half away from zero. */
export function nearest(dividend: bigint, divisor: bigint): bigint {
  const tenths = (dividend * 10n) / divisor;
  return (tenths + (tenths < 0n ? -5n : 5n)) / 10n;
}

export const columnFor = ({ type }: Literal, id: number): Column => ({ kind: 'column', id, name: `c${id}`, type });

/** The value for one row, or the code of the error. */
export function evaluate(expression: Expression, row: readonly Literal[] = []): Value | { error: number } {
  const fill = (part: Expression): Expression => (part.kind === 'column' ? row[part.id] : mapArguments(part, fill));
  try {
    return evaluateConstant(fill(expression));
  } catch (error) {
    if (error instanceof QuernError) return { error: error.code };
    throw error;
  }
}

export const bind = (name: string, ...args: Expression[]): Expression => bindCall(name, args, SESSION);

/** Binds to columns, so that nothing is settled by the arguments' values. */
export const onColumns = (name: string, ...row: Literal[]) => evaluate(bind(name, ...row.map(columnFor)), row);

export const integer = (value: bigint | number | null): Literal =>
  literal(value === null ? null : BigInt(value), integerType(64));
