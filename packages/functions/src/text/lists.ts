// Functions that go between a list's members and their positions.
import { BIGINT, call, type Expression } from '@quern/core';
import { block, i64, variable, when } from '@quern/wasm';
import { isNullLiteral, nullable, strictCall } from '../binding.ts';
import { comparingCollation } from '../collation/coercion.ts';
import { collationArgument, collationIn } from '../collation/collated-call.ts';
import { comparedStrings, emitSortKey } from '../collation/sort-key.ts';
import { asDouble, asInteger, asNumber, asString } from '../conversion.ts';
import type { ScalarFunction } from '../declaration.ts';
import { emitEqual } from '../logic/comparable.ts';
import { carried } from '../numbers/carried.ts';
import { isExact, isNumeric } from '../numbers/numeric-types.ts';
import { equalScalars, SqlVariable, textOf } from '../sql-value.ts';
import { countOf, stringTypeOf } from './arguments.ts';
import { forEachPiece } from './delimiters.ts';

/** Unlike `=`, FIELD compares all its arguments in one way: as strings, as exact numbers, or else as doubles. */
function comparedAlike(args: readonly Expression[]): Expression[] {
  const types = args.filter((argument) => !isNullLiteral(argument)).map(({ type }) => type);
  if (!types.some(isNumeric)) return comparedStrings(args.map(asString));
  return types.every(isExact) ? args.map(asNumber).map(carried) : args.map(asDouble);
}

const field: ScalarFunction = {
  name: 'field',
  doc: { usage: 'FIELD(x, first, ...)', summary: 'The position of x among the others. 0 if it is absent or NULL.' },
  arity: [2, Infinity],
  bind: (args) => call('field', comparedAlike(args), BIGINT),
  emitLazily([first, ...members], { type }) {
    const [sought, position] = [first(), variable(i64(0))];
    block((done) => {
      if (sought.isNull) done.jumpIf(sought.isNull);
      for (const [index, argument] of members.entries()) {
        const member = argument();
        const isEqual = emitEqual(sought, member);
        when(member.isNull?.not().and(isEqual) ?? isEqual, () => {
          position.set(i64(index + 1));
          done.jump();
        });
      }
    });
    return { type, scalar: position.get() };
  },
};

const element: ScalarFunction = {
  name: 'elt',
  doc: { usage: 'ELT(position, text, ...)', summary: 'The string at that position, or NULL if there is none.' },
  arity: [2, Infinity],
  bind: ([position, ...members]) =>
    call('elt', [asInteger(position), ...members.map(asString)], nullable(stringTypeOf(members))),
  emitLazily([first, ...members], { type }) {
    const [position, result] = [first(), new SqlVariable(type)];
    const chosen = position.isNull?.select(i64(0), countOf(position)) ?? countOf(position);
    for (const [index, member] of members.entries()) when(chosen.eq(index + 1), () => result.set(member()));
    return result.get();
  },
};

const findInSet: ScalarFunction = {
  name: 'find_in_set',
  doc: { usage: 'FIND_IN_SET(text, list)', summary: 'The position of the text in a comma-separated list, or else 0.' },
  arity: [2, 2],
  bind(args) {
    const strings = args.map(asString);
    return strictCall('find_in_set', [...strings, collationArgument(comparingCollation(strings))], BIGINT);
  },
  specializesOn: (argument) => argument === 2,
  emit(args, { constants }) {
    const [text, list] = args.map(textOf);
    const collation = collationIn(constants[2]);
    const sought = emitSortKey(text, collation);
    const [visited, position] = [variable(i64(0)), variable(i64(0))];
    forEachPiece(list, ',', (member, exit) => {
      visited.update((count) => count.add(1));
      when(equalScalars(emitSortKey(member, collation), sought), () => {
        position.set(visited.get());
        exit.jump();
      });
    });
    return list.length.gt(0).select(position.get(), i64(0));
  },
};

export const listFunctions: readonly ScalarFunction[] = [field, element, findInSet];
