// IN with a list of values.
import { BOOLEAN, type Expression, expressionKey } from '@quern/core';
import { i32 } from '@quern/wasm';
import { conditionRange, strictCall } from '../binding.ts';
import type { ScalarFunction } from '../declaration.ts';
import { anyNull } from '../nulls.ts';
import { datedAlike } from '../session-casts.ts';
import type { SqlValue } from '../sql-value.ts';
import { areHeldAlike, emitEqual, underOneCollation } from './comparable.ts';
import { alwaysUnlessNull, operandsOf } from './comparison.ts';
import { connect } from './connectives.ts';
import { type Constant, isAmong } from './sorted-search.ts';

/** This many items stay parameters and are compared one by one, so that short lists share their code. */
const UNSORTED_ITEMS = 4;
/** A search among this many numbers takes a handful of steps. */
const MAX_CHEAP_ITEMS = 16;

export const inList: ScalarFunction = {
  name: 'in',
  arity: [2, Infinity],
  range: conditionRange,
  cheap: ({ args }) => args.length - 1 <= MAX_CHEAP_ITEMS && args[0].type.kind !== 'string',
  specializesOn: (argument) => argument > UNSORTED_ITEMS,

  /** Items of different types may need the value in different forms, each of which gets a list of its own. */
  bind(args, session) {
    const [value, ...items] = underOneCollation(datedAlike(args, session));
    const lists = new Map<string, Expression[]>();
    for (const item of items) {
      const operands = operandsOf('equal', value, item);
      const key = operands.value === value ? '' : expressionKey(operands.value);
      const list = lists.get(key) ?? [operands.value];
      lists.set(key, list);
      if (operands.other) list.push(operands.other);
    }
    const conditions = [...lists.values()].map((list) =>
      list.length === 1
        ? alwaysUnlessNull(list[0], false)
        : strictCall(list.length === 2 ? 'equal' : 'in', list, BOOLEAN),
    );
    return connect('or', conditions);
  },

  emitLazily(args, { type, argumentTypes, constants }) {
    const value = args[0]();
    const [sorted, others]: [Constant[], SqlValue[]] = [[], []];
    for (let index = 1; index < args.length; index++) {
      const constant = constants[index] ?? null;
      if (constant !== null && areHeldAlike(value.type, argumentTypes[index])) sorted.push(constant);
      else others.push(args[index]());
    }
    const found = others.reduce(
      (any, item) => any.or(item.isNull ? emitEqual(value, item).and(item.isNull.not()) : emitEqual(value, item)),
      sorted.length > 0 ? isAmong(value, sorted) : i32(0),
    );
    const result = { type, scalar: found.toI64(), isNull: anyNull(others)?.and(found.not()) };
    return { ...result, isNull: anyNull([value, result]) };
  },
};
