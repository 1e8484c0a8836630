import { readFileSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { type ColumnBounds, QuernError, typeKey } from '@quern/core';
import { describe, expect, it } from 'vitest';
import { int96 } from '../src/arrow/number-conversions.ts';
import { Values } from '../src/arrow/values.ts';
import { locateRow, readPiece } from '../src/index.ts';
import { type Cell, describePath, fileWith, newPath, requestFor, rowsOf } from './files.ts';

const duckdb = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
const describeParquet = async (path: string) => ({ ...(await describePath(path, { format: 'parquet' })), path });

async function parquetOf(query: string, options = 'COMPRESSION snappy') {
  const path = newPath();
  await duckdb.run(`COPY (${query}) TO '${path}' (FORMAT parquet, ${options})`);
  return describeParquet(path);
}

describe('types', () => {
  it.each<[string, string, string, Cell]>([
    ['BOOLEAN', 'true', 'tinyint(1)', 1n],
    ['TINYINT', '-128', 'tinyint', -128n],
    ['SMALLINT', '-32768', 'smallint', -32768n],
    ['INTEGER', '-2147483648', 'int', -(2n ** 31n)],
    ['BIGINT', '-9223372036854775808', 'bigint', -(2n ** 63n)],
    ['UTINYINT', '255', 'tinyint unsigned', 255n],
    ['USMALLINT', '65535', 'smallint unsigned', 65535n],
    ['UINTEGER', '4294967295', 'int unsigned', 2n ** 32n - 1n],
    ['UBIGINT', '18446744073709551615', 'bigint unsigned', 2n ** 64n - 1n],
    ['FLOAT', '0.1', 'float', Math.fround(0.1)],
    ['DOUBLE', '-1e308', 'double', -1e308],
    ['DECIMAL(4,2)', '-99.99', 'decimal(4,2)', -9999n],
    ['DECIMAL(18,0)', '9'.repeat(18), 'decimal(18,0)', 10n ** 18n - 1n],
    ['DECIMAL(38,1)', `-${'9'.repeat(37)}.9`, 'decimal(38,1)', 1n - 10n ** 38n],
    ['DATE', '1969-12-31', 'date', -1n],
    ['TIME', '23:59:59.000001', 'time(6)', 86_399_000_001n],
    ['TIME_NS', '00:00:01.000002999', 'time(6)', 1_000_002n],
    ['TIMESTAMP_MS', '1970-01-01 00:00:01.002', 'datetime(3)', 1_002_000n],
    ['TIMESTAMP', '9999-12-31 23:59:59.999999', 'datetime(6)', 253_402_300_799_999_999n],
    ['TIMESTAMP_NS', '1969-12-31 23:59:59.999998999', 'datetime(6)', -2n],
    ['TIMESTAMPTZ', '1970-01-01 01:00:01+01', 'timestamp(6)', 1_000_000n],
    ['VARCHAR', 'é😀', 'varchar(67108864)', 'é😀'],
    ['BLOB', 'a\\x00', 'varbinary(67108864)', 'a\0'],
    ['INTERVAL', '14 months 1 day 90.5 seconds', 'varchar(80)', '1 year 2 months 1 day 00:01:30.5'],
    ['INT[][]', '[[1, NULL], [], NULL]', 'json', '[[1, null], [], null]'],
    ['MAP(INT, DATE)', '{10=2024-02-29, 9=NULL}', 'json', '{"9": null, "10": "2024-02-29"}'],
    [
      'STRUCT(é TEXT, d DECIMAL(30,2), f FLOAT[], b BOOL)',
      '{é: ü, d: 1.5, f: [0.1, nan], b: true}',
      'json',
      '{"b": true, "d": 1.50, "f": [0.1, "NaN"], "é": "ü"}',
    ],
    ['UUID', '00112233-4455-6677-8899-aabbccddeeff', 'varchar(36)', '00112233-4455-6677-8899-aabbccddeeff'],
  ])('reads %s', async (source, text, type, value) => {
    const file = await parquetOf(`SELECT CAST(text AS ${source}) FROM (VALUES (NULL), ('${text}'), (NULL)) t(text)`);
    expect(typeKey(file.columns[0].type)).toBe(`${type}?`);
    expect(await rowsOf(file)).toEqual([[null], [value], [null]]);
  });

  it('converts INT96 times that nanoseconds cannot hold', () => {
    const stored = new DataView(new ArrayBuffer(12));
    stored.setBigInt64(0, 86_399_999_999_999n, true);
    stored.setInt32(8, 5_373_484, true);
    const array = {
      length: 1,
      buffers: [new Uint8Array(), new Uint8Array(stored.buffer)],
      children: [],
      dictionary: [],
    };
    expect([...int96(new Values(array)).values]).toEqual([253_402_300_799_999_999n]);
  });

  it('finds columns after nested ones, and refuses an unsupported column only if it is read', async () => {
    const file = await parquetOf(`SELECT {b: 1, c: [2]} AS a, 7 AS "a.b", 1::VARIANT AS v, 'x' AS last`);
    expect(await rowsOf(file, [3, 1, 3, 0])).toEqual([['x', 7n, 'x', '{"b": 1, "c": [2]}']]);
    await expect(rowsOf(file, [2])).rejects.toThrow("column 'v' in 'f' (VARIANT)");
  });

  it('keeps nested rows in step with flat ones, and traces a bad element to its row', async () => {
    const file = await parquetOf(
      `SELECT i, range(i % 3), [DATE '2000-01-01', IF(i = 4321, DATE 'infinity', NULL)] FROM range(5000) t(i)`,
    );
    const lists = ['[]', '[0]', '[0, 1]'];
    expect(await rowsOf(file, [0, 1])).toEqual(Array.from({ length: 5000 }, (_, i) => [BigInt(i), lists[i % 3]]));
    await expect(rowsOf(file)).rejects.toThrow("at row 4322 of 'f'");
  });

  it.each(['DATE', 'TIMESTAMP', 'TIMESTAMP_MS'])('refuses an infinite %s', async (type) => {
    const file = await parquetOf(
      `SELECT CAST(text AS ${type}) AS t FROM (VALUES ('2000-01-01'), ('infinity')) v(text)`,
    );
    await expect(rowsOf(file)).rejects.toThrow("outside the years 0 to 9999 in column 't' at row 2 of 'f'");
  });

  it('traces a bad entry of a dictionary to its first row', async () => {
    const query = `SELECT IF(i % 100 = 41, 'bAAA', 'a') AS s FROM range(1000) t(i)`;
    const bytes = readFileSync((await parquetOf(query, 'COMPRESSION uncompressed')).path);
    bytes[bytes.indexOf('bAAA')] = 0xff;
    await expect(rowsOf(await describeParquet(fileWith(bytes)))).rejects.toThrow(
      "UTF-8 in column 's' at row 42 of 'f'",
    );
  });

  it.each([
    ['a stray byte', [0xff], []],
    ['a character split between two rows', [0xc3], [0xa9]],
  ])('refuses text with %s', async (_, end, start) => {
    const { path } = await parquetOf(`FROM (VALUES ('a'), ('bAAA'), ('BBBc'), ('d')) v(s)`, 'COMPRESSION uncompressed');
    const bytes = readFileSync(path);
    bytes.set(end, bytes.indexOf('bAAA') + 3);
    bytes.set(start, bytes.indexOf('BBBc'));
    await expect(rowsOf(await describeParquet(fileWith(bytes)))).rejects.toThrow("UTF-8 in column 's' at row 2 of 'f'");
  });
});

describe('layout', () => {
  it.each(['gzip', 'zstd', 'brotli', 'lz4', 'snappy, PARQUET_VERSION v2'])('reads compression %s', async (codec) => {
    const query = `SELECT i, IF(i % 3 = 0, NULL, 's' || i), i / 2 FROM range(3000) t(i)`;
    const expected = Array.from({ length: 3000 }, (_, i) => [BigInt(i), i % 3 ? `s${i}` : null, i / 2]);
    expect(await rowsOf(await parquetOf(query, `COMPRESSION ${codec}`))).toEqual(expected);
  });

  it('makes pieces of whole row groups', async () => {
    const file = await parquetOf(
      'SELECT i, IF(i % 7 = 0, NULL, i % 2 = 0) FROM range(700000) t(i)',
      'ROW_GROUP_SIZE 204800',
    );
    expect(file.pieces.map(({ end }) => end)).toEqual([1, 2, 3, 4]);
    const rows = await rowsOf(file);
    expect(rows.length).toBe(700_000);
    expect(
      rows.findIndex(([i, even], row) => i !== BigInt(row) || even !== (row % 7 ? BigInt(1 - (row % 2)) : null)),
    ).toBe(-1);
    expect(await locateRow(file, requestFor(file.pieces[3], []), 5)).toBe("row 614406 of 'f'");
  });

  it('keeps the dictionary of repeated strings, for all chunks of a row group', async () => {
    const query = `SELECT IF(i = 99999, NULL, 'é' || i % 3) FROM range(100000) t(i)`;
    const file = await parquetOf(query);
    const dictionaries = [];
    for await (const { columns } of readPiece(file, requestFor(file.pieces[0], [0]))) {
      dictionaries.push(columns[0].physical === 'coded' && columns[0].dictionary);
    }
    expect(dictionaries[0]).toMatchObject({ size: 3, rowCount: 100_000, hasNullRows: true });
    expect(dictionaries[1]).toBe(dictionaries[0]);
    expect((await rowsOf(file)).slice(-3)).toEqual([['é1'], ['é2'], [null]]);
  });

  it('makes smaller pieces toward the end of a file', async () => {
    const file = await parquetOf('SELECT true FROM range(2560000)', 'ROW_GROUP_SIZE 256000');
    expect(file.pieces.map(({ start, end }) => end - start)).toEqual([2, 2, 2, 1, 1, 1, 1]);
  });

  it('reads no rows, and no columns', async () => {
    expect(await rowsOf(await parquetOf('FROM range(0)'))).toEqual([]);
    expect(await rowsOf(await parquetOf('FROM range(2)'), [])).toEqual([[], []]);
  });

  it('bounds a chunk where a dictionary stands for much text', async () => {
    const file = await parquetOf(`SELECT repeat(chr(97 + CAST(i % 3 AS INT)), 50000) FROM range(3000) t(i)`);
    const letters: number[] = [];
    for await (const { rowCount, columns } of readPiece(file, requestFor(file.pieces[0], [0]))) {
      const [column] = columns;
      if (column.physical !== 'string') throw new Error('expected strings');
      expect(column.offsets[rowCount] - column.offsets[0]).toBeLessThanOrEqual(32 * 2 ** 20);
      letters.push(...column.offsets.slice(0, rowCount).map((offset) => column.bytes[offset]));
    }
    expect(letters).toEqual(Array.from({ length: 3000 }, (_, row) => 97 + (row % 3)));
  });

  it("keeps one reader's chunk valid while another decodes", async () => {
    const [small, large] = [await parquetOf('FROM range(3)'), await parquetOf(`SELECT repeat('x', 20000000)`)];
    for await (const { columns } of readPiece(small, requestFor(small.pieces[0], [0]))) {
      await rowsOf(large);
      expect(columns).toMatchObject([{ values: BigInt64Array.of(0n, 1n, 2n) }]);
    }
    expect.assertions(1);
  });
});

describe('statistics', () => {
  const GROUP_ROWS = 2048;
  const groupsOf = (value: string) =>
    parquetOf(
      `SELECT ${value}, g FROM (SELECT i, i // ${GROUP_ROWS} AS g FROM range(${3 * GROUP_ROWS}) t(i))`,
      `ROW_GROUP_SIZE ${GROUP_ROWS}`,
    );
  const text = (value: string) => Buffer.from(value);

  it.each<[string, Omit<ColumnBounds, 'index'>, number[]]>([
    ['i', { min: 2047n, max: 2048n }, [0, 1]],
    ['CAST(-g AS TINYINT)', { max: -1n }, [1, 2]],
    ['CAST(i AS UBIGINT) + IF(g = 1 AND i % 2 = 1, 9223372036854775808, 0)::UBIGINT', { min: 2n ** 63n }, [1]],
    ['CAST(g * 2000000000 AS UINTEGER)', { min: 3_000_000_000n }, [2]],
    ['CAST(g - 1 AS DECIMAL(30,1))', { max: -10n }, [0]],
    [`CAST(DATE '1970-01-01' + CAST(g AS INT) AS TIMESTAMP_MS)`, { min: 86_400_000_001n }, [2]],
    [`['a', 'z', 'é'][g + 1]`, { min: text('{') }, [2]],
    [`['a', 'z', 'é'][g + 1]`, { max: text('z') }, [0, 1]],
    [`repeat('a', 999) || g`, { min: text(`${'a'.repeat(999)}2`) }, [0, 1, 2]],
    ['IF(g = 1, NULL, 1)', { min: 0n }, [0, 2]],
    ['CAST(g AS DOUBLE)', { min: 0.5, max: 1.5 }, [1]],
    [`IF(i = 5, 'nan', g::TEXT)::DOUBLE`, { min: 1.5 }, [0, 1, 2]],
  ])('reads only the row groups where %s may be in bounds', async (value, bounds, groups) => {
    const rows = await rowsOf(await groupsOf(value), [1], { bounds: [{ index: 0, ...bounds }] });
    expect([...new Set(rows.map(Number))]).toEqual(groups);
  });

  it('locates a row among those that were read', async () => {
    const file = await groupsOf('i');
    const request = { ...requestFor(file.pieces[0], [0]), bounds: [{ index: 0, min: 5000n }] };
    expect(await locateRow(file, request, 1)).toBe("row 4098 of 'f'");
  });
});

describe('damage', () => {
  it.each([
    ['', 'is empty'],
    ['a\tb\n', 'is not a Parquet file'],
    ['PAR1 and then nothing', 'may be cut short'],
    ['PAR1 too short PAR1', 'longer than the file'],
  ])('explains %j', async (contents, message) => {
    await expect(describeParquet(fileWith(contents))).rejects.toThrow(message);
  });

  it('gives rows or a coded error whichever byte is wrong, and reads a good file afterwards', async () => {
    const good = await parquetOf(
      `SELECT 'v' || i % 3, IF(i % 5 = 0, NULL, i) FROM range(40) t(i)`,
      'COMPRESSION uncompressed',
    );
    const expected = await rowsOf(good);
    const original = readFileSync(good.path);
    const messages = new Set<string>();
    for (let at = 0; at < original.length; at += 2) {
      const bytes = original.map((byte, index) => (index === at ? byte ^ 0x55 : byte));
      await describeParquet(fileWith(bytes))
        .then(rowsOf)
        .catch((error) => {
          expect(error).toBeInstanceOf(QuernError);
          messages.add(error.message);
        });
    }
    expect([...messages].join()).toContain('a page cannot be decoded');
    expect(await rowsOf(good)).toEqual(expected);
  });
});
