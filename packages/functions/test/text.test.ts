import { BYTES, type Call, literal, MAX_STRING_BYTES } from '@quern/core';
import { emitCall, findScalar, stringArena, textOf } from '@quern/functions';
import { Arena, Heap, Runtime } from '@quern/wasm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bind, integer } from './numbers.ts';
import { type Argument, binary, computed, run, text } from './strings.ts';

const RUNS = { seed: 1, numRuns: 500 };
const stringOf = (units: string[], maxLength: number) =>
  fc.string({ unit: fc.constantFrom(...units), maxLength, size: 'max' });
const LETTERS = ['a', 'a', 'b', 'é', '😀'];

function matchesLike(value: string, pattern: string): boolean {
  const source = pattern.replace(/\\(.)|./gsu, (token, escaped) => {
    if (token === '%' || token === '_') return token === '%' ? '.*' : '.';
    return `\\u{${(escaped ?? token).codePointAt(0).toString(16)}}`;
  });
  return new RegExp(`^${source}$`, 'su').test(value);
}

test('LIKE agrees with a regular expression, for a literal pattern and for a computed one', () => {
  const values = fc.array(stringOf([...LETTERS, '%', '\\'], 8), { minLength: 30, maxLength: 30 });
  const property = fc.property(stringOf([...LETTERS, '%', '%', '%', '_', '_', '\\'], 6), values, (pattern, list) => {
    const required = findScalar('like')?.requiredText?.(bind('like', text(''), text(pattern)) as Call);
    for (const value of list) {
      const expected = matchesLike(value, pattern);
      expect([run('like', value, pattern), run('like', value, computed(pattern))]).toEqual([
        `${+expected}`,
        `${+expected}`,
      ]);
      if (expected && required) expect(Buffer.from(value).includes(Buffer.from(required))).toBe(true);
    }
  });
  fc.assert(property, { ...RUNS, numRuns: 300 });
});

test('a computed pattern of only letters and percent signs agrees with a regular expression', () => {
  const property = fc.property(
    stringOf(LETTERS, 40),
    stringOf([...LETTERS, '%', '%', '%'], 20),
    fc.nat(40),
    (value, pattern, cut) => {
      const characters = [...value];
      for (const tried of [pattern, value, characters.toSpliced(cut, 2, '%').join(''), `${value}%${value}`])
        expect(run('like', value, computed(tried))).toBe(`${+matchesLike(value, tried)}`);
    },
  );
  fc.assert(property, RUNS);
});

test.each(['x', 'xy', 'needle', 'ab-ab-ab-c', 'щука', `${'ab'.repeat(20)}c`])(
  '%s is found wherever it lies',
  (needle) => {
    const nearMiss = `${needle.slice(0, -1)}!`.repeat(150);
    for (let offset = 0; offset < 150; offset++) {
      const before = `${nearMiss.slice(0, offset)}!`;
      expect(run('locate', needle, before + needle)).toBe(`${offset + 2}`);
      expect(run('like', before + needle + nearMiss, `%${needle}%`)).toBe('1');
      // The needle's last character lies in memory just past the end of the text.
      const cutShort = bind('left', text(before + needle), integer(offset + needle.length));
      expect([run('like', cutShort, `%${needle}%`), run('locate', needle, cutShort)]).toEqual(['0', '0']);
    }
  },
);

test('LIKE does not backtrack over earlier pieces', () => {
  for (const pieces of [10, 100]) expect(run('like', 'a'.repeat(100_000), `${'%a'.repeat(pieces)}%b%`)).toBe('0');
});

test('positions and lengths count characters', () => {
  const count = fc.integer({ min: -45, max: 45 });
  const property = fc.property(stringOf(LETTERS, 40), count, count, (value, position, length) => {
    const characters = [...value];
    const [start, wanted] = [position < 0 ? characters.length + position : position - 1, Math.max(length, 0)];
    expect(run('char_length', value)).toBe(`${characters.length}`);
    expect(run('substring', value, position, length)).toBe(
      start < 0 ? '' : characters.slice(start, start + wanted).join(''),
    );
    expect(run('left', value, length)).toBe(characters.slice(0, wanted).join(''));
    expect(run('right', value, length)).toBe(wanted === 0 ? '' : characters.slice(-wanted).join(''));
    expect(run('reverse', value)).toBe(characters.toReversed().join(''));
    expect(run('replace', value, 'aa', 'é!')).toBe(value.replaceAll('aa', 'é!'));
  });
  fc.assert(property, RUNS);
});

const bytes = (value: string) => literal(Buffer.from(value), BYTES);
const TOO_LARGE = 1301;
const half = bind('repeat', text('x'), integer(MAX_STRING_BYTES / 2 + 1));

test.each<[string, Argument[], string | number | null]>([
  ['like', [bytes('é'), '__'], '1'],
  ['like', ['5%', '5é%', 'é'], '1'],
  ['like', ['5x', computed('5é%'), 'é'], '0'],
  ['like', ['a\\b', 'a\\_', ''], '1'],
  ['length', ['é😀'], '6'],
  ['char_length', [bytes('é😀')], '6'],
  ['upper', ['@azAZ[`{ and more than a vector'], '@AZAZ[`{ AND MORE THAN A VECTOR'],
  ['upper', ['straße é'], 'STRAßE É'],
  ['lower', ['ΟΔΟΣ İ'], 'οδοσ i'],
  ['lower', [bytes('A')], 'A'],
  ['trim', ['  a b  '], 'a b'],
  ['trim', ['xyxyaxyx', 'xy'], 'axyx'],
  ['rtrim', [' a ', ''], ' a '],
  ['concat', ['a', null], null],
  ['concat', ['n', -12], 'n-12'],
  ['concat_ws', [', ', null, 'a', null, '', 1], 'a, , 1'],
  ['concat_ws', [null, 'a'], null],
  ['locate', ['b', 'ébéb', 3], '4'],
  ['locate', ['', 'ab', 3], '3'],
  ['locate', ['', 'ab', 4], '0'],
  ['instr', ['ab', 'c'], '0'],
  ['lpad', ['a', 4, 'éx'], 'éxéa'],
  ['rpad', ['éab', 2, 'x'], 'éa'],
  ['rpad', ['a', -1, 'x'], null],
  ['repeat', ['ab', -1], ''],
  ['hex', [binary(0, 255)], '00FF'],
  ['hex', [-1], 'FFFFFFFFFFFFFFFF'],
  ['unhex', ['4g'], null],
  ['unhex', ['141'], '\u0001A'],
  ['ascii', [''], '0'],
  ['md5', ['abc'], '900150983cd24fb0d6963f7d28e17f72'],
  ['repeat', ['ab', 2 ** 50], TOO_LARGE],
  ['lpad', ['', 2 ** 50, 'x'], TOO_LARGE],
  ['concat', [half, half], TOO_LARGE],
  ['replace', ['xx', 'x', half], TOO_LARGE],
  ['regexp_like', ['Ab', '^a', 'i'], '1'],
  ['regexp_like', ['a', '('], 1139],
  ['regexp_replace', ['é-b c-d', '(.)-(.)', '$2\\1\\$'], 'bé$ dc$'],
  ['regexp_replace', ['aaa', 'a', 'b', 1, 2], 'aba'],
  ['regexp_replace', ['a', 'a', '$1'], 1139],
  ['regexp_substr', ['😀1 22', '\\d+', 3], '22'],
  ['regexp_instr', ['😀1 22', '\\d+', 1, 2], '4'],
])('%s, case %#', (name, args, expected) => {
  expect(run(name, ...args)).toBe(expected);
});

test.each(['simd', 'scalar'] as const)(
  'the %s UUIDs are distinct, and random wherever version 4 is',
  (implementation) => {
    const heap = Heap.create(2 ** 22);
    const arena = new Arena(heap);
    const next = new Runtime(heap).kernel('uuid', ['address'], (handle) => {
      stringArena.set(handle);
      const options = { implementation, uses: () => true, countRowsAs() {} };
      return textOf(emitCall(bind('generateuuidv4') as Call, [], options)).address;
    });
    const uuids = Array.from({ length: 3000 }, () => heap.bytes(next(arena.handle), 36).toString());
    expect(new Set(uuids).size).toBe(uuids.length);
    const seenAt = (position: number): string => [...new Set(uuids.map((uuid) => uuid[position]))].sort().join('');
    const expected = [...'xxxxxxxx-xxxx-4xxx-vxxx-xxxxxxxxxxxx'].map(
      (mark) => ({ x: '0123456789abcdef', v: '89ab' })[mark] ?? mark,
    );
    expect(expected.map((_, position) => seenAt(position))).toEqual(expected);
  },
);
