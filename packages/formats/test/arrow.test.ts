import { zstdCompressSync } from 'node:zlib';
import { QuernError, typeKey } from '@quern/core';
import * as arrow from 'apache-arrow';
import { compressFrameSync } from 'lz4-napi';
import { describe, expect, it } from 'vitest';
import { locateRow, readPiece } from '../src/index.ts';
import { type Cell, describePath, fileWith, requestFor, rowsOf } from './files.ts';

const open = (bytes: Uint8Array) => describePath(fileWith(bytes), { format: 'arrow' });
const tableOf = (columns: Record<string, arrow.Vector>) => new arrow.Table(columns);
const element = (type: arrow.DataType, name = 'item') => new arrow.Field(name, type, true);
const coded = (type: arrow.DataType) => new arrow.Dictionary(type, new arrow.Int16());
const LONG_TEXT = 'é, and more than a view holds';

describe('types', () => {
  it.each<[arrow.DataType, unknown, string, Cell]>([
    [new arrow.Null(), null, 'null', null],
    [new arrow.Bool(), true, 'tinyint(1)', 1n],
    [new arrow.Int8(), -128, 'tinyint', -128n],
    [new arrow.Uint32(), 2 ** 32 - 1, 'int unsigned', 2n ** 32n - 1n],
    [new arrow.Uint64(), 2n ** 64n - 1n, 'bigint unsigned', 2n ** 64n - 1n],
    [new arrow.Float16(), 1.5, 'float', 1.5],
    [new arrow.Float64(), Number.NaN, 'double', Number.NaN],
    [new arrow.Decimal(2, 10, 128), Uint32Array.of(150, 0, 0, 0), 'decimal(10,2)', 150n],
    [new arrow.DateDay(), new Date('1969-12-31'), 'date', -1n],
    [new arrow.DateMillisecond(), new Date('1969-12-31'), 'date', -1n],
    [new arrow.TimeSecond(), 61, 'time', 61_000_000n],
    [new arrow.TimeNanosecond(), 1999n, 'time(6)', 1n],
    [new arrow.TimestampSecond(), 2000, 'datetime', 2_000_000n],
    [new arrow.TimestampMillisecond('Asia/Tokyo'), 5, 'timestamp(3)', 5000n],
    [new arrow.DurationMillisecond(), -90_000_500n, 'varchar(80)', '-25:00:00.5'],
    [new arrow.Utf8(), 'é', 'varchar(67108864)', 'é'],
    [new arrow.LargeUtf8(), 'é', 'varchar(67108864)', 'é'],
    [new arrow.Utf8View(), 'é', 'varchar(67108864)', 'é'],
    [new arrow.Utf8View(), LONG_TEXT, 'varchar(67108864)', LONG_TEXT],
    [new arrow.FixedSizeBinary(2), Buffer.from('ab'), 'varbinary(2)', 'ab'],
    [coded(new arrow.Utf8()), 'é', 'varchar(67108864)', 'é'],
    [coded(new arrow.Int32()), 7, 'int', 7n],
    [new arrow.List(element(coded(new arrow.Utf8()))), ['a', null], 'json', '["a", null]'],
    [new arrow.FixedSizeList(2, element(new arrow.Float32())), [0.1, 2], 'json', '[0.1, 2.0]'],
    [
      new arrow.Struct([element(new arrow.Binary(), 'bytes')]),
      { bytes: Uint8Array.of(97, 255) },
      'json',
      '{"bytes": "a\\\\xFF"}',
    ],
  ])('reads %s', async (source, given, type, value) => {
    const table = tableOf({
      a: arrow.vectorFromArray([null, given, null], source),
      A: arrow.makeVector(Int8Array.of(1, 2, 3)),
    });
    const file = await open(arrow.tableToIPC(table, 'file'));
    expect(file.columns.map(({ name }) => name)).toEqual(['a', 'A_2']);
    expect(typeKey(file.columns[0].type)).toBe(`${type}?`);
    expect(await rowsOf(file)).toEqual([
      [null, 1n],
      [value, 2n],
      [null, 3n],
    ]);
  });

  it('traces a bad value to its row', async () => {
    const batch = (day: number) =>
      tableOf({ d: arrow.makeVector({ type: new arrow.DateDay(), data: Int32Array.of(0, day) }) });
    const file = await open(arrow.tableToIPC(batch(1).concat(batch(2 ** 30)), 'file'));
    await expect(rowsOf(file)).rejects.toThrow("years 0 to 9999 in column 'd' at row 4 of 'f'");
  });
});

describe('layout', () => {
  const numbered = (count: number) =>
    tableOf({ n: arrow.makeVector(Int32Array.from({ length: count }, (_, row) => row)) });

  it.each([
    ['LZ4', arrow.CompressionType.LZ4_FRAME, (bytes: Uint8Array) => compressFrameSync(Buffer.from(bytes))],
    ['zstd', arrow.CompressionType.ZSTD, (bytes: Uint8Array) => zstdCompressSync(bytes)],
  ])('reads %s', async (_, compressionType, encode) => {
    arrow.compressionRegistry.set(compressionType, { encode });
    const texts = Array.from({ length: 500 }, (_, row) => (row % 9 ? `text ${row}` : null));
    const table = tableOf({ text: arrow.vectorFromArray(texts, new arrow.Utf8()) });
    const bytes = arrow.tableToIPC(table, 'stream', compressionType);
    expect(bytes.length).toBeLessThan(arrow.tableToIPC(table, 'stream').length);
    expect((await rowsOf(await open(bytes))).flat()).toEqual(texts);
  });

  it.each(['file', 'stream'] as const)('shares out the batches of a %s', async (form) => {
    const batch = numbered(250_000);
    const file = await open(arrow.tableToIPC(batch.concat(batch), form));
    expect(file).toMatchObject({ estimatedRows: 500_000, pieces: [{ end: 1 }, { end: 2 }] });
    expect(await locateRow(file, requestFor(file.pieces[1], []), 5)).toBe("row 250006 of 'f'");
    const firsts = [];
    for await (const { columns } of readPiece(file, requestFor(file.pieces[1], [0]))) {
      firsts.push('values' in columns[0] && columns[0].values[0]);
    }
    expect(firsts).toEqual([0, 65_536, 131_072, 196_608]);
  });

  it('follows a dictionary as a stream adds to it and replaces it', async () => {
    const type = coded(new arrow.Utf8());
    const batches = [
      ['a', 'b', 'c', 'a'],
      ['z', 'a'],
    ].flatMap((texts) => {
      const builder = arrow.builderThroughIterable({ type, highWaterMark: 2, queueingStrategy: 'count' });
      return [...builder(texts)].flatMap((vector) => tableOf({ text: vector }).batches);
    });
    const file = await open(arrow.tableToIPC(new arrow.Table(batches), 'stream'));
    expect((await rowsOf(file)).join('')).toBe('abcaza');
  });
});

describe('damage', () => {
  const table = tableOf({
    text: arrow.vectorFromArray(['a', null, 'a'], coded(new arrow.Utf8())),
    list: arrow.vectorFromArray([['x'], [], null], new arrow.List(element(new arrow.Utf8()))),
  });

  it.each(['file', 'stream'] as const)('names a %s that is cut short', async (form) => {
    const bytes = arrow.tableToIPC(table, form);
    for (const length of [0, 3, 20, bytes.length - 12, bytes.length - 1]) {
      await expect(open(bytes.subarray(0, length)).then(rowsOf)).rejects.toThrow("'f'");
    }
    await expect(open(Buffer.from('a,b\n1,2\n'))).rejects.toThrow("'f' is not an Arrow IPC file");
  });

  it.each(['file', 'stream'] as const)('gives rows or a coded error whichever byte of a %s is wrong', async (form) => {
    const original = arrow.tableToIPC(table, form);
    const errors: unknown[] = [];
    for (let at = 0; at < original.length; at += 3) {
      await open(original.map((byte, index) => (index === at ? byte ^ 0x55 : byte)))
        .then(rowsOf)
        .catch((error) => errors.push(error));
    }
    expect(errors.length).toBeGreaterThan(30);
    expect(errors.filter((error) => !(error instanceof QuernError))).toEqual([]);
  });
});
