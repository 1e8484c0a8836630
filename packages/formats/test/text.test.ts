import { gzipSync } from 'node:zlib';
import type { DataFile, FileOptions, RowPlace, TextDialect, TextFormat } from '@quern/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { describeFile, excerptsOf, locateRow, openInput, type PieceRequest, readPiece } from '../src/index.ts';
import { savedFormat } from '../src/text/detection.ts';
import { type Ending, FieldScanner } from '../src/text/field-scanner.ts';
import { boundaryAfter } from '../src/text/pieces.ts';
import { Splitter } from '../src/text/splitter.ts';
import { Syntax } from '../src/text/syntax.ts';
import { fileWith, newPath, requestFor, runtime, spanAt } from './files.ts';

type Clauses = Partial<TextDialect> & Pick<FileOptions, 'skipLines'>;

const TABS: TextDialect = { fieldTerminator: '\t', lineTerminator: '\n', escape: '\\', enclosure: '' };
const CSV = { fieldTerminator: ',', enclosure: '"' };

const describePath = (path: string, { skipLines, ...clauses }: Clauses = {}) =>
  describeFile({ kind: 'local', path }, 'f', { clauses, skipLines }, [{ name: 'a' }, { name: 'b' }]);

const wholePiece = (file: DataFile, piece: number): PieceRequest =>
  requestFor(file.pieces[piece], [...file.columns.keys()]);

async function rowsOf(file: DataFile, overrides: Partial<PieceRequest> = {}): Promise<(string | null)[][]> {
  const rows: (string | null)[][] = [];
  for (const piece of file.pieces.keys()) {
    for await (const { rowCount, columns } of readPiece(file, { ...wholePiece(file, piece), ...overrides })) {
      const spans = columns.filter((column) => column.physical === 'spans');
      for (let row = 0; row < rowCount; row++)
        rows.push(spans.map((column) => spanAt(column, row)?.toString() ?? null));
    }
  }
  return rows;
}

const read = async (contents: string | Uint8Array, clauses?: Clauses) =>
  rowsOf(await describePath(fileWith(contents), clauses));

describe('fields', () => {
  it.each<[string, Clauses, (string | null)[]]>([
    ['\\N\t\\\\N', {}, [null, '\\N']],
    ['NULL\ta\\N', {}, ['NULL', 'aN']],
    ['\\0\\b\\n\\r\\t\\Z\\q\ta\\\tb\\\nc', {}, ['\0\b\n\r\t\x1aq', 'a\tb\nc']],
    ['a\tb\\\n\n\n', {}, ['a', 'b\n']],
    ['a\tb\\', {}, ['a', 'b\\']],
    ['\t', {}, ['', '']],
    ['a\tb\t\n', {}, ['a', 'b']],
    ['\\N\t\\t', { escape: '' }, ['\\N', '\\t']],
    ['NULL,"NULL"', CSV, [null, 'NULL']],
    ['"a,""b""\n","c\\"d"', CSV, ['a,"b"\n', 'c"d']],
    ['a"b,"c"d"\r\n', CSV, ['a"b', 'c"d']],
    ['"a""b",\\n', { ...CSV, escape: '"' }, ['a"b', '\\n']],
    ['a|b||c\nd|;', { fieldTerminator: '||', lineTerminator: '|;' }, ['a|b', 'c\nd']],
    ['none\nxx>a\tb\nnone', { linePrefix: 'x>' }, ['a', 'b']],
    ['one\\\nline\ntwo\na\tb', { skipLines: 2 }, ['a', 'b']],
  ])('reads %j with %j', async (contents, dialect, row) => {
    expect(await read(contents, dialect)).toEqual([row]);
  });

  it.each(['\ufeffa\tb\nc\td\n', 'a\tb\r\nc\td\r\n', 'a\tb\nc\td', 'a\tb\nc\td\n\n\r\n\n'])(
    'reads %j as it does the clean file',
    async (contents) => expect(await read(contents)).toEqual(await read('a\tb\nc\td\n')),
  );

  it.each(['', '\ufeff', '\n\r\n'])('finds no rows in %j', async (contents) => {
    expect(await read(contents)).toEqual([]);
  });

  it('reads back whatever was written with escapes', async () => {
    const field = fc.option(fc.string({ unit: fc.constantFrom(...'\t\n\r\\",|;Né') }));
    const dialects = fc.constantFrom<Partial<TextDialect>>({}, CSV, { fieldTerminator: '||', lineTerminator: ';\n' });
    const write = (value: string | null) => value?.replace(/[^Né]/g, '\\$&') ?? '\\N';
    const property = fc.asyncProperty(fc.array(fc.tuple(field, field)), dialects, async (rows, dialect) => {
      const { fieldTerminator, lineTerminator } = { ...TABS, ...dialect };
      const lines = rows.map((row) => row.map(write).join(fieldTerminator) + lineTerminator);
      expect(await read(lines.join(''), dialect)).toEqual(rows);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('reads a field larger than a block', async () => {
    const [[, long], next] = await read(`a\t${'x\\t'.repeat(2e6)}\nb\tc`);
    expect([long === 'x\t'.repeat(2e6), next]).toEqual([true, ['b', 'c']]);
  });
});

const FORMATS: TextFormat[] = [
  savedFormat('quoted', ',', '', { format: 'csv' }),
  savedFormat('escaped', ',', '', { format: 'tsv' }),
  { kind: 'text', dialect: { ...TABS, ...CSV }, nullTexts: ['NULL'] },
  { kind: 'text', dialect: { ...TABS, ...CSV, lineTerminator: '\r\n' }, nullTexts: [] },
];
const PARTS = [...',,,\n\n""\\\r aN', 'NULL', '\r\n', ',"', '",', '"\n', 'x'.repeat(61)];
const anyText = fc.string({ unit: fc.constantFrom(...PARTS), minLength: 2, maxLength: 40, size: 'max' });

describe('generated code', () => {
  /** Every row and fault, in order. */
  function split(text: string, syntax: Syntax): unknown[] {
    using splitter = new Splitter(runtime, syntax, 2, 1000);
    splitter.newBlock(text.length).write(text);
    const found: unknown[] = [];
    for (let start = 0; ; start = splitter.faultEnd) {
      splitter.split(start, true);
      const columns = [splitter.column(0), splitter.column(1)];
      for (let row = 0; row < splitter.rowCount; row++)
        found.push(columns.map((column) => spanAt(column, row)?.toString() ?? null));
      if (!splitter.fault) return found;
      found.push(splitter.fault);
    }
  }

  it('splits any text as the field scanner does', () => {
    const property = fc.property(anyText, fc.constantFrom(...FORMATS), (text, format) => {
      // A long word for NULL keeps a format from the kernel.
      const scanned = new Syntax({ ...format, nullTexts: [...format.nullTexts, 'not in any text'] });
      expect(split(text, new Syntax(format))).toEqual(split(text, scanned));
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});

describe('pieces', () => {
  it('begin between rows, wherever the search starts', async () => {
    const property = fc.asyncProperty(anyText, fc.constantFrom(...FORMATS), fc.nat(), async (text, format, choice) => {
      const syntax = new Syntax(format);
      const scanner = new FieldScanner(syntax);
      scanner.block = Buffer.from(text);
      const rowEnds: number[] = [];
      while (scanner.beginRow()) {
        const ending: Ending = scanner.readField();
        fc.pre(ending !== 'openEnclosure');
        if (ending === 'line') rowEnds.push(scanner.position);
      }
      using input = openInput({ kind: 'local', path: fileWith(text) }, 'f');
      const range = { start: choice % text.length, end: text.length };
      expect([...rowEnds, text.length]).toContain(await boundaryAfter(input, syntax, range));
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it.each([
    ['escaped', {}, '1\t\\\n\\\n\\\n\\\\\n'],
    ['enclosed', CSV, '1,"\n\n\n\\\\"\n'],
    ['prefixed', { ...CSV, linePrefix: '>' }, '>1,"\n\n\n\\\\"\n'],
  ])('share out all rows, despite %s newlines', async (_, clauses, line) => {
    const ROWS = 300_001;
    const file = await describePath(fileWith(line.repeat(ROWS)), clauses);
    const counts = file.pieces.map(() => 0);
    for (const piece of counts.keys()) {
      for await (const { rowCount } of readPiece(file, wholePiece(file, piece))) counts[piece] += rowCount;
    }
    expect([counts.length, counts[0] + counts[1]]).toEqual([2, ROWS]);
    expect(await locateRow(file, wholePiece(file, 1), 70_000)).toBe(`line ${4 * (counts[0] + 70_000) + 1} of 'f'`);
  });
});

describe('errors', () => {
  it.each<[string, string | Uint8Array, Clauses]>([
    ["Too few fields at line 3 of 'f'", 'h\na\tb\nc\n', { skipLines: 1 }],
    ["Too few fields at line 2 of 'f': the line is blank", 'a\tb\n\nc\td\n', {}],
    ["Too many fields at line 3 of 'f'", 'a\t\\\nb\nc\td\te\n', {}],
    ["at line 2 of 'f' is never closed", 'a,b\nc,"d\ne,f\n', CSV],
    ['UTF-16', Buffer.from('\ufeffa\tb\n', 'utf16le'), {}],
    ['UTF-16', Buffer.from('a\tb\n', 'utf16le').swap16(), {}],
    ['is compressed', gzipSync('a\tb\n'), {}],
    ["add LINES TERMINATED BY '\\r'", 'h\ra\tb\r', { skipLines: 1 }],
    ["add LINES TERMINATED BY '\\n'", 'h\na\tb\n', { skipLines: 1, lineTerminator: '\r\n' }],
    ['does not support empty field or line terminators', 'ab', { fieldTerminator: '' }],
  ])('says: %s', async (message, contents, dialect) => {
    await expect(read(contents, dialect)).rejects.toThrow(message);
  });

  it('leaves out a malformed row if the caller lets it', async () => {
    const rejected: RowPlace[] = [];
    const file = await describePath(fileWith('a\tb\nc\\n\nd\te\nf\tg\th\n'));
    const rows = await rowsOf(file, { onMalformed: async ({ place }) => void rejected.push(place) });
    const texts = await Array.fromAsync(excerptsOf(file, rejected), ({ line, bytes }) => `${line}:${bytes}`);
    expect([rows.join(' '), texts]).toEqual(['a,b d,e', ['2:c\\n', '4:f\tg\th']]);
  });

  it('names a missing file by its label', async () => {
    await expect(describePath(newPath())).rejects.toThrow("Can't find file 'f'");
  });
});
