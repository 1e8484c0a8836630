import { once } from 'node:events';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  BIGINT,
  BOOLEAN,
  BYTES,
  chunkOf,
  DATE,
  DOUBLE,
  datetimeType,
  decimalType,
  FLOAT,
  formatValue,
  INT,
  QuernError,
  rangeOfType,
  type SqlType,
  TEXT,
  UNSIGNED_BIGINT,
  withNullable,
} from '@quern/core';
import fc from 'fast-check';
import type mysql from 'mysql2/promise';
import { describe, expect, test, vi } from 'vitest';
import { connect, frame, loggedIn } from './clients.ts';
import { PASSWORDS, sendTable, serve } from './scripted-server.ts';

const FRAME_BYTES = 0xff_ffff;
const answerOk = async () => ({});

const asText = { typeCast: (field: { string(encoding: 'utf8'): string | null }) => field.string('utf8') };

describe('logging in', () => {
  test('needs the right password, a known database and a UTF-8 client', async () => {
    const { port, calls } = await serve(answerOk);
    await connect(port, { user: 'ann', password: PASSWORDS.ann, database: 'shop' });
    expect(calls).toEqual(['use shop']);
    for (const options of [{ user: 'ann' }, { user: 'ann', password: 'x' }, { password: 'x' }, { user: 'bob' }]) {
      await expect(connect(port, options)).rejects.toMatchObject({ errno: 1045, sqlState: '28000' });
    }
    await expect(connect(port, { database: 'missing' })).rejects.toMatchObject({ errno: 1049 });
    await expect(connect(port, { charset: 'gbk_chinese_ci' })).rejects.toMatchObject({ errno: 1235 });
  });
});

test('commands other than queries', async () => {
  const { port, calls } = await serve(async () => ({ affectedRows: 2 ** 33 }));
  const connection = await connect(port);
  await connection.ping();
  expect((await connection.query('x'))[0]).toMatchObject({ affectedRows: 2 ** 33 });
  await connection.reset();
  expect(calls).toEqual(['reset']);
});

describe('results', () => {
  test('print floats as formatValue does', async () => {
    const numerators = [0, -0, 1, -1, 5, 999_999, 999_999.5, 1_234_567, 123_456_789_012_345, 999_999_999_999_999];
    const numbers = numerators.flatMap((numerator) =>
      [1, 3, 7, 8, 10, 1e3, 1e6, 1e7, 1e13, 1e20].map((by) => numerator / by),
    );
    const rows = numbers.map((number) => [number, Math.fround(number)]);
    const { port } = await serve((_, reply) => sendTable(reply, [DOUBLE, FLOAT], rows));
    const [printed] = await (await connect(port, asText)).query('x');
    expect(printed).toEqual(rows.map(([double, single]) => [formatValue(double, DOUBLE), formatValue(single, FLOAT)]));
  });

  test('print every exact type as formatValue does', async () => {
    const types: SqlType[] = [
      INT,
      BIGINT,
      UNSIGNED_BIGINT,
      decimalType(18, 0),
      decimalType(18, 4),
      decimalType(18, 18),
      decimalType(38, 5),
      decimalType(65, 30),
      DATE,
      datetimeType(0),
      datetimeType(2),
      datetimeType(6),
    ];
    const edges = [0n, 9n, 10n, 10n ** 6n, 10n ** 9n, 2n ** 31n, 2n ** 32n, 10n ** 15n, 2n ** 53n].flatMap((edge) => [
      edge,
      edge - 1n,
      -edge,
      1n - edge,
    ]);
    const valuesOf = (type: SqlType) => {
      const { min, max } = rangeOfType(type) ?? { min: 0n, max: 0n };
      const inRange = edges.filter((edge) => edge >= min && edge <= max);
      return fc.option(fc.oneof(fc.bigInt({ min, max }), fc.constantFrom(min, max, ...inRange)));
    };
    const rows = fc.sample(fc.tuple(...types.map(valuesOf)), { seed: 1, numRuns: 2000 });
    const { port } = await serve((_, reply) => sendTable(reply, types, rows));
    const [received] = await (await connect(port, asText)).query('x');
    expect(received).toEqual(
      rows.map((row) => row.map((value, index) => (value === null ? null : formatValue(value, types[index])))),
    );
  });

  test('widen narrow integer arrays by their sign', async () => {
    const { port } = await serve(async (_, reply) => {
      const column = { physical: 'int64', values: Int8Array.of(-1, 7) } as const;
      reply.beginResult([
        { name: 'a', type: BIGINT },
        { name: 'b', type: UNSIGNED_BIGINT },
      ]);
      await reply.sendRows({ rowCount: 2, columns: [column, column] });
      return {};
    });
    const [rows] = await (await connect(port, asText)).query('x');
    expect(rows).toEqual([
      ['-1', '18446744073709551615'],
      ['7', '7'],
    ]);
  });

  test('describe their columns, so that a driver picks the right JavaScript types', async () => {
    const types = [BOOLEAN, withNullable(UNSIGNED_BIGINT, true), decimalType(10, 2), DOUBLE, TEXT, BYTES];
    const text = Buffer.from('é'.repeat(200));
    const { port } = await serve((_, reply) => sendTable(reply, types, [[1n, null, -5n, 1e20, text, Buffer.of(255)]]));
    const [rows, fields] = await (await connect(port)).query('x');
    expect(rows).toEqual([[1, null, '-0.05', 1e20, text.toString(), Buffer.of(255)]]);
    expect(fields).toMatchObject([
      { columnType: 8, columnLength: 1, flags: 129 },
      { columnType: 8, flags: 160 },
      { columnType: 246, columnLength: 12, decimals: 2 },
      { columnType: 5, decimals: 31 },
      { columnType: 253, characterSet: 46 },
      { columnType: 253, characterSet: 63 },
    ]);
  });

  test.each([
    ['an EOF packet', 0, [5, 0, 0, 5, 0xfe, 0, 0, 2, 0]],
    ['an OK packet', 1 << 24, [7, 0, 0, 4, 0xfe, 0, 0, 2, 0, 0, 0]],
  ])('arrive in one piece that ends with %s', async (_, capabilities, ending) => {
    const { port } = await serve((_, reply) => sendTable(reply, [INT], [[7n]]));
    const socket = await loggedIn(port, capabilities);
    socket.write(frame(0, Buffer.from('\x03x')));
    const [answer] = await once(socket, 'data');
    expect([...answer.subarray(-ending.length - 2)]).toEqual([1, 0x37, ...ending]);
  });

  test.each([0, 50_000])('can fail after %d rows, and the connection goes on', async (rowCount) => {
    const { port } = await serve(async (sql, reply) => {
      await sendTable(reply, [INT], Array(String(sql) === 'fail' ? rowCount : 1).fill([1n]));
      if (String(sql) === 'fail') throw new QuernError('divisionByZero', 'Division by 0');
      return {};
    });
    const connection = await connect(port);
    await expect(connection.query('fail')).rejects.toMatchObject({ errno: 1365, sqlState: '22012' });
    expect((await connection.query('x'))[0]).toEqual([[1]]);
  });

  test('wait for a slow client, and stop when it goes', async () => {
    const chunk = chunkOf([BYTES], [[Buffer.alloc(1 << 20)]]);
    let sentMegabytes = 0;
    let stopped: AbortSignal | undefined;
    const { port } = await serve(async (_, reply) => {
      reply.beginResult([{ name: 'a', type: BYTES }]);
      try {
        for (; sentMegabytes < 200; sentMegabytes++) await reply.sendRows(chunk);
      } finally {
        stopped = reply.signal;
      }
      return {};
    });
    const socket = await loggedIn(port);
    socket.pause().write(frame(0, Buffer.from('\x03x')));
    await sleep(300);
    expect(sentMegabytes).toBeLessThan(50);
    socket.destroy();
    await vi.waitFor(() => expect(stopped?.aborted).toBe(true));
  });
});

describe('packets', () => {
  // The command's byte, or the value's four bytes of length, make the first two fill a frame exactly.
  test.each([FRAME_BYTES - 4, FRAME_BYTES - 1, 2 * FRAME_BYTES + 5])('carry %d bytes both ways', async (size) => {
    const { port } = await serve((sql, reply) => sendTable(reply, [TEXT], [[sql], [Buffer.from('end')]]));
    const sql = Buffer.alloc(size, 'abcdefg').toString();
    const [rows] = await (await connect(port)).query<mysql.RowDataPacket[]>(sql);
    expect([rows[0][0] === sql, rows[1][0]]).toEqual([true, 'end']);
  });

  test('past the limit are refused', async () => {
    const { port } = await serve(answerOk, { packetBytes: 1000 });
    await expect((await connect(port)).query('x'.repeat(1_000_000))).rejects.toMatchObject({ errno: 1153 });
  });
});

test('an upload is read to its end, also where the statement fails in the middle', async () => {
  const { port } = await serve(async (sql, reply) => {
    let affectedRows = 0;
    for await (const piece of reply.requestFile('a.tsv')) {
      affectedRows += piece.length;
      if (String(sql) === 'fail') throw new QuernError('diskFull', 'Disk full');
    }
    return { affectedRows };
  });
  const infileStreamFactory = () => Readable.from(Array(50).fill(Buffer.alloc(60_000)));
  const connection = await connect(port, { infileStreamFactory });
  await expect(connection.query('fail')).rejects.toMatchObject({ errno: 1021 });
  expect((await connection.query('x'))[0]).toMatchObject({ affectedRows: 3_000_000 });
  await expect((await connect(port, { flags: ['-LOCAL_FILES'] })).query('x')).rejects.toMatchObject({ errno: 3948 });
});
