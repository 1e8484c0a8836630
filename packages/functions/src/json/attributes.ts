// What a JSON value is like: its type, size, keys and validity, and its text laid out for people.
import {
  BIGINT,
  BOOLEAN,
  bytesOf,
  childrenOf,
  isContainer,
  isJson,
  JSON_TYPE,
  type Json,
  JsonNumber,
  printJson,
  printPrettily,
  sortedMembers,
  TEXT,
  type Value,
} from '@quern/core';
import { nullable, strictCall } from '../binding.ts';
import type { ScalarFunction } from '../declaration.ts';
import { charactersOf, declareJson } from './arguments.ts';
import { valuesAt } from './extraction.ts';
import { JsonParser, JsonSyntaxError } from './parser.ts';
import { isStep, valueAt } from './path.ts';

/** A decimal is told from a double only by digits that a double would not show. */
function numberTypeOf({ text }: JsonNumber): string {
  if (/[.e]/.test(text)) return JsonNumber.ofDouble(Number(text)).text === text ? 'DOUBLE' : 'DECIMAL';
  const integer = BigInt(text);
  if (BigInt.asIntN(64, integer) === integer) return 'INTEGER';
  return BigInt.asUintN(64, integer) === integer ? 'UNSIGNED INTEGER' : 'DECIMAL';
}

function typeOf(value: Json): string {
  if (value instanceof JsonNumber) return numberTypeOf(value);
  if (isContainer(value)) return Array.isArray(value) ? 'ARRAY' : 'OBJECT';
  return value === null ? 'NULL' : (typeof value).toUpperCase();
}

const depthOf = (value: Json): number =>
  1 + childrenOf(value).reduce<number>((deepest, child) => Math.max(deepest, depthOf(child)), 0);

function isValid(text: Value): boolean {
  try {
    new JsonParser(charactersOf(text), false).document();
    return true;
  } catch (error) {
    if (error instanceof JsonSyntaxError) return false;
    throw error;
  }
}

const valid: ScalarFunction = {
  name: 'json_valid',
  doc: { usage: 'JSON_VALID(x)', summary: 'Whether it is JSON, or text that spells JSON.' },
  arity: [1, 1],
  bind: ([value]) => strictCall('json_valid', [value], BOOLEAN),
  evaluator:
    ({ argumentTypes: [type] }) =>
    ([value]) =>
      isJson(type) || (type.kind === 'string' && !type.binary && isValid(value)) ? 1n : 0n,
};

export const attributeFunctions: readonly ScalarFunction[] = [
  valid,
  declareJson({
    name: 'json_type',
    doc: { usage: 'JSON_TYPE(json)', summary: 'A name such as `OBJECT`, `ARRAY`, `STRING`, `INTEGER` or `DOUBLE`.' },
    arity: [1, 1],
    parameters: ['document'],
    type: TEXT,
    compute: (args) => bytesOf(typeOf(args.json(0))),
  }),
  declareJson({
    name: 'json_depth',
    doc: { usage: 'JSON_DEPTH(json)', summary: 'The levels of nesting. A scalar or an empty array or object has 1.' },
    arity: [1, 1],
    parameters: ['document'],
    type: BIGINT,
    compute: (args) => BigInt(depthOf(args.json(0))),
  }),
  declareJson({
    name: 'json_length',
    doc: { usage: 'JSON_LENGTH(json[, path])', summary: 'The number of elements or members. A scalar has 1.' },
    arity: [1, 2],
    parameters: ['document', 'text'],
    type: nullable(BIGINT),
    compute(args) {
      const path = args.values.length > 1 ? args.path(1) : [];
      const found = valuesAt(args.json(0), path);
      if (found.length === 0) return null;
      const value = path.every(isStep) ? found[0] : found;
      return isContainer(value) ? BigInt(childrenOf(value).length) : 1n;
    },
  }),
  declareJson({
    name: 'json_keys',
    doc: { usage: 'JSON_KEYS(json[, path])', summary: "An array of an object's keys, or NULL for any other value." },
    arity: [1, 2],
    parameters: ['document', 'text'],
    type: nullable(JSON_TYPE),
    compute(args) {
      const value = valueAt(args.json(0), args.steps(1));
      return value instanceof Map ? printJson(sortedMembers(value).map(([key]) => key)) : null;
    },
  }),
  declareJson({
    name: 'json_pretty',
    doc: { usage: 'JSON_PRETTY(json)', summary: 'The text with one element or member on each line, indented.' },
    arity: [1, 1],
    parameters: ['document'],
    type: TEXT,
    compute: (args) => printPrettily(args.json(0)),
  }),
];
