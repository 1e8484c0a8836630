import { type BadRow, BYTES, type ExpectedField, JSON_TYPE, TEXT } from '@quern/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { excerptsOf, locateRow } from '../src/index.ts';
import { describePath, fileWith, requestFor, rowsOf } from './files.ts';

const open = (contents: string | Uint8Array, expected?: ExpectedField[]) =>
  describePath(fileWith(contents), { format: 'jsonl' }, expected);
const read = async (contents: string | Uint8Array, expected?: ExpectedField[]) =>
  rowsOf(await open(contents, expected));

describe('values', () => {
  it('finds keys in any order, case or spelling, and what each holds', async () => {
    const file = await open('{"a":1,"b":"x"}\n{"B":2,"c":[1, {"]":"\\"}"}]}\n{}\n{"c":"s","\\u0061":null,"":true}\n');
    expect(file.columns.map(({ name, raw }) => `${name} ${raw}`)).toEqual([
      'a literals',
      'b strings',
      'c json',
      'column4 literals',
    ]);
    expect(await rowsOf(file)).toEqual([
      ['1', 'x', null, null],
      [null, '2', '[1, {"]":"\\"}"}]', null],
      [null, null, null, null],
      [null, null, '"s"', 'true'],
    ]);
    expect(await rowsOf(file, [1, 1])).toEqual([
      ['x', 'x'],
      ['2', '2'],
      [null, null],
      [null, null],
    ]);
  });

  it.each(['-0.50', '1E+400', '123456789012345678901234567890', 'false', 'NaN', '-Infinity'])(
    'keeps %s as written',
    async (text) => {
      expect(await read(`{"a":${text}}\n{"a":${text} ,"b":0}`)).toEqual([
        [text, null],
        [text, '0'],
      ]);
    },
  );

  it('reads any string, with all its characters escaped or few', async () => {
    const texts = fc
      .sample(
        fc.string({
          unit: fc.oneof(fc.string({ unit: 'binary', maxLength: 1 }), fc.constantFrom(...'"\\/\b\f\n\r\taé')),
          maxLength: 60,
          size: 'max',
        }),
        { seed: 1, numRuns: 300 },
      )
      .map((text) => `.${text}`);
    const escaped = (text: string) =>
      text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
    const lines = texts.map((text) => `{"a":${JSON.stringify(text).replaceAll('/', '\\/')},"b":"${escaped(text)}"}`);
    expect(await read(lines.join('\n'))).toEqual(texts.map((text) => [text, text]));
  });

  it("spells values for a load's columns", async () => {
    const expected = [
      { name: 'J', type: JSON_TYPE },
      { name: 'b', type: BYTES },
      { name: 't', type: TEXT },
    ];
    const row = '{"j":"\\n","b":"base64:type15:QUI=","t":"base64:type15:QUI="}';
    expect(await read(row, expected)).toEqual([['"\\n"', 'AB', 'base64:type15:QUI=']]);
  });
});

describe('layout', () => {
  const objects = [
    { a: 1, b: 'x' },
    { a: 2, b: 'y' },
  ];

  it.each([
    ['a BOM, CRLF and blank lines', '\ufeff\r\n{"a":1,"b":"x"}\r\n \r\n\t{ "a" : 2 , "b" : "y" }\r\n\r\n'],
    ['an array on one line', JSON.stringify(objects)],
    ['a pretty array', `${JSON.stringify(objects, null, 2)}\n`],
    ['pretty objects', objects.map((object) => JSON.stringify(object, null, '\t')).join('\n')],
  ])('reads %s', async (_, contents) => {
    expect(await read(contents)).toEqual([
      ['1', 'x'],
      ['2', 'y'],
    ]);
  });

  it.each(['', ' \n', '[]'])('reads no rows from %j', async (contents) => {
    expect(await read(contents)).toEqual([]);
  });

  it.each([
    ['lines', '', '\n', ''],
    ['an array', '[', ',\n', ']'],
  ])('reads %s across blocks, with a long row and a late key', async (_, start, between, end) => {
    const textOf = (row: number) => 'é\n'.repeat(row === 9000 ? 1_200_000 : row % 300);
    const rows = Array.from({ length: 12_000 }, (_, row) =>
      JSON.stringify({ row, text: textOf(row), late: row === 11_999 || undefined }),
    );
    const file = await open(start + rows.join(between) + end);
    const found = await rowsOf(file);
    expect(found.length).toBe(12_000);
    expect(found.findIndex(([row, text], at) => row !== String(at) || text !== textOf(at))).toBe(-1);
    expect(found.at(-1)?.[2]).toBe('true');
    expect(await locateRow(file, requestFor(file.pieces[0], [0]), 11_000)).toBe("line 11001 of 'f'");
  });

  it('cuts a long file into pieces between rows', async () => {
    const file = await open(`${'{}\n'.repeat(800_000)}{"a":1}`);
    expect(file.pieces.length).toBe(2);
    expect((await rowsOf(file, [])).length).toBe(800_001);
  });

  it('takes ids as keys only in a load', async () => {
    const contents = Array.from({ length: 20_000 }, (_, row) => `{"k${row}":0,"a":${row}}`).join('\n');
    await expect(open(contents)).rejects.toThrow('over 4096 different keys');
    expect((await rowsOf(await open(contents, [{ name: 'a' }]), [1])).at(-1)).toEqual(['19999']);
  });
});

describe('damage', () => {
  it.each([
    ['[1]', "byte 1: expected an object for each row, found '[1]'"],
    ["{'a':1}", 'byte 2: expected a key in double quotes'],
    ['{"a" 1}', "expected ':' after a key"],
    ['{"a":nope}', "expected a value, found 'nope}'"],
    ['{"a":1.}', 'expected a value'],
    ['{"a":1x}', "expected ',' or '}'"],
    ['{"a":1', 'found the end of the line'],
    ['{"a":"\\ud800"}', 'a whole surrogate pair'],
    ['{"a":"\\q"}', 'a valid escape'],
    ['{"a":[1', 'the rest of a valid array or object'],
    ['{"a":[1,,2]}', 'byte 9'],
    ['{"a":{"b" 1}}', 'byte 11'],
    ['{"a":[{"b":NaN}]}', "found 'NaN}]}'"],
    [`{"a":${'['.repeat(101)}${']'.repeat(101)}}`, 'byte 106'],
    ['{"a":null,"A":2}', 'already has a value for this key'],
  ])('reports %s, and can go on after it', async (line, message) => {
    const file = await open(`{"a":1}\n\n${line}\n{"a":2}\n`);
    const faults: BadRow[] = [];
    const onMalformed = async (row: BadRow) => void faults.push(row);
    expect(await rowsOf(file, [0], { onMalformed })).toEqual([['1'], ['2']]);
    expect(faults.map(({ error }) => error.message)).toEqual([expect.stringContaining(message)]);
    expect(await Array.fromAsync(excerptsOf(file, [faults[0].place]))).toEqual([{ line: 3, bytes: Buffer.from(line) }]);
    await expect(rowsOf(file, [0])).rejects.toThrow("line 3 of 'f'");
  });

  it('refuses an array that is cut short anywhere, or goes on', async () => {
    const whole = '[{"a":"x\\u00e9","b":[1,{}]},\n{"a":true}]';
    for (let length = 1; length < whole.length; length++) {
      await expect(read(whole.slice(0, length))).rejects.toThrow(/line \d of 'f'/);
    }
    await expect(read(`${whole}\n[]`)).rejects.toThrow("line 3 of 'f': text follows");
  });

  it('names CHARACTER SET for another encoding', async () => {
    await expect(read(Buffer.from('{"é":1}', 'latin1'))).rejects.toThrow('CHARACTER SET');
    await expect(read(Buffer.from('\ufeff{"a":1}', 'utf16le'))).rejects.toThrow('CHARACTER SET');
  });
});
