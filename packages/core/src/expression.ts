// Typed scalar expressions. Operators, casts and CASE are all calls of declared functions.
import { hash } from 'node:crypto';
import { type SqlType, typeKey, type Value } from './types.ts';

/** A column of an intermediate result. Its id is unique within the query; its name is only for people. */
export interface Column {
  readonly kind: 'column';
  readonly id: number;
  readonly name: string;
  readonly type: SqlType;
}

export interface Literal {
  readonly kind: 'literal';
  readonly value: Value;
  readonly type: SqlType;
}

export interface Call {
  readonly kind: 'call';
  readonly name: string;
  readonly args: readonly Expression[];
  readonly type: SqlType;
}

export type Expression = Column | Literal | Call;

export const literal = (value: Value, type: SqlType): Literal => ({
  kind: 'literal',
  value,
  type: type.nullable === (value === null) ? type : { ...type, nullable: value === null },
});

export const call = (name: string, args: readonly Expression[], type: SqlType): Call => ({
  kind: 'call',
  name,
  args,
  type,
});

/** Rebuilds a call around changed arguments. Returns the same object where nothing changed. */
export function mapArguments(expression: Expression, change: (argument: Expression) => Expression): Expression {
  if (expression.kind !== 'call') return expression;
  const args = expression.args.map(change);
  return args.every((argument, index) => argument === expression.args[index]) ? expression : { ...expression, args };
}

/** The columns that the expressions read, by id, in order of first use. */
export function columnsIn(expressions: readonly Expression[], found = new Map<number, Column>()): Map<number, Column> {
  for (const expression of expressions) {
    if (expression.kind === 'column') found.set(expression.id, expression);
    else if (expression.kind === 'call') columnsIn(expression.args, found);
  }
  return found;
}

/** Longer strings are known by their hash. A few of them spelled out would pass the greatest length of a key. */
const MAX_SPELLED_BYTES = 1024;

export function valueKey(value: Value): string {
  if (value instanceof Uint8Array && value.length > MAX_SPELLED_BYTES) return `h${hash('sha256', value)}`;
  if (value instanceof Uint8Array) return `x${Buffer.from(value).toString('hex')}`;
  return Object.is(value, -0) ? '-0' : String(value);
}

const keys = new WeakMap<Call, string>();

/** Equal for two expressions exactly when they are written alike. Volatile calls may still differ in value. */
export function expressionKey(expression: Expression): string {
  if (expression.kind === 'column') return `#${expression.id}`;
  if (expression.kind === 'literal') return `${valueKey(expression.value)}:${typeKey(expression.type)}`;
  let key = keys.get(expression);
  if (key === undefined) {
    key = `${expression.name}(${expression.args.map(expressionKey).join()}):${typeKey(expression.type)}`;
    keys.set(expression, key);
  }
  return key;
}
