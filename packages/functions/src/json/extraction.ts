// The values at paths: JSON_EXTRACT, JSON_VALUE and JSON_UNQUOTE.
import { bytesOf, isJson, JSON_TYPE, type Json, printJson, QuernError, TEXT, type Value } from '@quern/core';
import { nullable, strictCall } from '../binding.ts';
import { asString } from '../conversion.ts';
import type { CallSite, ScalarFunction } from '../declaration.ts';
import { callEvaluator } from '../evaluator.ts';
import { textOf } from '../sql-value.ts';
import { asDocument, badArgument, charactersOf, declareJson, type JsonArguments, readText } from './arguments.ts';
import { isStep, type Path, Place, parsePath, type Step, valueAt } from './path.ts';
import { isForward, sliceAt, withoutQuotes } from './slicing.ts';

export const valuesAt = (document: Json, path: Path): Json[] => {
  if (!path.every(isStep)) return new Place(document).find(path).map(({ value }) => value);
  const value = valueAt(document, path);
  return value === undefined ? [] : [value];
};

function extractOnHost(args: JsonArguments): Value {
  const document = args.json(0);
  const paths = args.positionsFrom(1).map((index) => args.path(index));
  const found = paths.flatMap((path) => valuesAt(document, path));
  if (found.length === 0) return null;
  return printJson(paths.length === 1 && paths[0].every(isStep) ? found[0] : found);
}

/** The steps of a call that generated code can follow. A bad path is left to fail when a row asks for it. */
function sliceableSteps({ argumentTypes, constants }: CallSite): readonly Step[] | undefined {
  if (argumentTypes.length !== 2 || !isJson(argumentTypes[0]) || !constants[1]) return undefined;
  try {
    const path = parsePath(charactersOf(constants[1]));
    return path.every(isStep) && path.every(isForward) ? path : undefined;
  } catch (error) {
    if (error instanceof QuernError) return undefined;
    throw error;
  }
}

const extractionOnHost = declareJson({
  name: 'json_extract',
  doc: {
    usage: 'JSON_EXTRACT(json, path, ...), json -> path',
    summary: 'The value at a path, or NULL. Several paths, a wildcard or a range give an array of the values.',
  },
  arity: [2, Infinity],
  parameters: ['document'],
  repeated: ['text'],
  type: nullable(JSON_TYPE),
  compute: extractOnHost,
});

const { evaluator, ...extraction } = extractionOnHost;

const extract: ScalarFunction = {
  ...extraction,
  emit(args, site) {
    const steps = sliceableSteps(site);
    if (!steps) return callEvaluator(evaluator(site), args, site.type);
    const scalar = sliceAt(textOf(args[0]), steps);
    return { type: site.type, scalar, isNull: scalar.length.isZero() };
  },
  specializesOn: (argument) => argument === 1,
};

const unquoted = (value: Json): Buffer => (typeof value === 'string' ? bytesOf(value) : printJson(value));

const scalarAt = declareJson({
  name: 'json_value',
  doc: {
    usage: 'JSON_VALUE(json, path [RETURNING type])',
    summary: "The value at a path, without quotes. It is NULL for JSON's null, and unless there is exactly one.",
  },
  arity: [2, 2],
  parameters: ['document', 'text'],
  type: nullable(TEXT),
  compute(args) {
    const found = valuesAt(args.json(0), args.path(1));
    return found.length === 1 && found[0] !== null ? unquoted(found[0]) : null;
  },
});

function unquoteOnHost([text]: readonly Value[]): Value {
  return /^".*"$/s.test(charactersOf(text)) ? unquoted(readText(text, badArgument('json_unquote', 0))) : text;
}

const unquote: ScalarFunction = {
  name: 'json_unquote',
  doc: {
    usage: 'JSON_UNQUOTE(json), json ->> path',
    summary: 'The content of a JSON string, or the text of any other value. `->>` does so to the value at a path.',
  },
  arity: [1, 1],
  bind: ([json]) => strictCall('json_unquote', [asDocument(asString(json), 'json_unquote', 0)], TEXT),
  emit([json]) {
    const onHost = () => textOf(callEvaluator(unquoteOnHost, [json], TEXT));
    return isJson(json.type) ? withoutQuotes(textOf(json), onHost) : onHost();
  },
};

export const extractionFunctions: readonly ScalarFunction[] = [extract, scalarAt, unquote];
