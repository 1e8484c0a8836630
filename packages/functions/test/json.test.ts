import { DOUBLE, type Expression, JSON_TYPE, literal } from '@quern/core';
import { castTo } from '@quern/functions';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bind, evaluate } from './numbers.ts';
import { computed, run, shown, text } from './strings.ts';

const RUNS = { seed: 1, numRuns: 150 };

/** Mostly the characters that a scan of the text could mistake for its structure. */
const tricky = fc.string({ unit: fc.constantFrom(...'"\\,:[]{} a\n\0é😀'), maxLength: 24 });
const KEYS = ['a', 'a"', '\\', 'é, ', ''];

const { value: anyValue } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3, depthSize: 'large' },
    fc.oneof(
      fc.constant(null),
      fc.boolean(),
      fc.integer(),
      fc.integer().map((whole) => whole / 8),
      tricky,
    ),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom(...KEYS), tie('value'), { noNullPrototype: true }),
  ),
}));

const json = (value: unknown): Expression => castTo(text(JSON.stringify(value)), JSON_TYPE);

/** Each value in a document, with its path. */
function placesIn(value: unknown, path = '$'): [string, unknown][] {
  const leg = (key: string): string => (Array.isArray(value) ? `[${key}]` : `.${JSON.stringify(key)}`);
  const children = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return [[path, value], ...children.flatMap(([key, child]) => placesIn(child, path + leg(key)))];
}

test('a path gives the same value in generated code as on the host', () => {
  const property = fc.property(anyValue, fc.nat(), (document, choice) => {
    const places = placesIn(document);
    const [path, expected] = places[choice % places.length];
    for (const given of [text(path), computed(path)]) {
      const found = bind('json_extract', json(document), given);
      expect(JSON.parse(String(shown(found)))).toEqual(expected);
      if (typeof expected === 'string') expect(run('json_unquote', found)).toBe(expected);
    }
    for (const beyond of ['.b', '[3]']) expect(run('json_extract', json(document), path + beyond)).toBeNull();
  });
  fc.assert(property, { ...RUNS, numRuns: 60 });
});

/** MySQL also refuses a number that no double holds. */
function isReadable(spelled: string): boolean {
  let fits = true;
  try {
    JSON.parse(spelled, (_, value) => {
      fits &&= typeof value !== 'number' || Number.isFinite(value);
    });
    return fits;
  } catch {
    return false;
  }
}

test('text is valid where JavaScript reads it', () => {
  const edit = fc.tuple(fc.nat(), fc.constantFrom('', ...'"\\,:]}e.-0 \n'));
  const property = fc.property(anyValue, edit, (document, [place, mark]) => {
    const characters = [...JSON.stringify(document)];
    const edited = characters.with(place % characters.length, mark).join('');
    expect(run('json_valid', edited), edited).toBe(isReadable(edited) ? '1' : '0');
  });
  fc.assert(property, RUNS);
});

test('numbers and strings compare as JSON as they do in SQL', () => {
  const double = fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => literal(value, DOUBLE));
  const pairs = fc.oneof(fc.tuple(double, double), fc.tuple(tricky.map(text), tricky.map(text)));
  const property = fc.property(pairs, ([left, right]) => {
    const arrays = [left, right].map((value) => bind('json_array', value));
    expect(evaluate(bind('less', ...arrays))).toBe(evaluate(bind('less', left, right)));
  });
  fc.assert(property, RUNS);
});
