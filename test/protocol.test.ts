// Prepared statements and the protocol's other commands, through mysql2 and packet by packet.
import type { Connection, RowDataPacket } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connectToDatabase, rowsOf } from './support/client.ts';
import { startTestServer, type TestServer } from './support/server.ts';
import { type Answer, connectByWire, DEPRECATE_EOF, little, type Part, prefixed } from './support/wire-client.ts';

const STATUS = { moreResults: 8, cursorExists: 64, lastRowSent: 128 };
const SESSION_TRACK = 1 << 23;
const NOT_NULL_WITH_TYPES = [0, 1];

let server: TestServer;
let sql: Connection;

beforeAll(async () => {
  server = await startTestServer();
  sql = await connectToDatabase(server);
  await sql.query("CREATE TABLE t (id INT PRIMARY KEY AUTO_INCREMENT, name VARCHAR(20) DEFAULT 'none')");
  await sql.query("INSERT INTO t VALUES (1, 'one'), (2, 'é'), (3, '日本')");
});
afterAll(() => server.close());

const executed = async (text: string, ...values: (string | number | null | Buffer)[]) =>
  (await sql.execute(text, values))[0];
/** Of a binary row with one short string. */
const textsOf = ({ rows }: Answer): string[] => rows.map((row) => row.toString('utf8', 3));

describe('a prepared statement', () => {
  test('takes values, and never reads them as SQL', async () => {
    const awkward = "'); DROP TABLE t; -- \\ ?";
    expect(await executed('SELECT ?, ?, ?, 1-?, ?', awkward, null, Buffer.of(255, 0), -2.5, 0.1)).toEqual([
      [awkward, null, Buffer.of(255, 0), 3.5, 0.1],
    ]);
    expect(await executed('SELECT id FROM t ORDER BY ?, id DESC', 1)).toEqual([[3], [2], [1]]);
    expect(await executed('SELECT NTILE(2) OVER (ORDER BY id) FROM t WHERE id BETWEEN ? AND ?', 2, 3)).toEqual([
      [1],
      [2],
    ]);
    await expect(sql.query('SELECT ?')).rejects.toMatchObject({ errno: 1064 });
  });

  test('takes a LIMIT as a double or a string, if it is whole', async () => {
    const page = 'SELECT id FROM t ORDER BY id LIMIT ? OFFSET ?';
    expect([await executed(page, 1, '1'), await executed(page, '2', 0)]).toEqual([[[2]], [[1], [2]]]);
    for (const bad of [-1, 1.5, '1 OR 1', null])
      await expect(executed(page, bad, 0)).rejects.toMatchObject({ errno: 1210 });
    expect(await executed('DELETE FROM t LIMIT ?', 0)).toMatchObject({ affectedRows: 0 });
  });

  test.each([Number, String])('takes a double or a string where a constant integer is wanted', async (spell) => {
    const windows = `SELECT NTILE(?) OVER w, LAG(id, ?) OVER w, NTH_VALUE(id, ?) OVER w, MIN(id) OVER (w ROWS ? PRECEDING)
      FROM t WINDOW w AS (ORDER BY id) ORDER BY id DESC LIMIT 1`;
    expect(await executed(windows, ...[2, 2, 2, 1].map((count) => spell(count)))).toEqual([[2, 1, 2, 2]]);
    expect(await executed('SELECT CONCAT(ROUND(1.2345, ?)), LAST_INSERT_ID(?)', spell(2), spell(7))).toEqual([
      ['1.23', 7],
    ]);
    await expect(executed('SELECT NTILE(?) OVER ()', spell(1.5))).rejects.toMatchObject({ errno: 1210 });
  });

  test('compares a whole double with a datetime or a year as it would an integer', async () => {
    await sql.query(
      "CREATE TABLE dated AS SELECT TIMESTAMP '2024-01-02 00:00:00' AS moment, CAST(2024 AS YEAR) AS era",
    );
    const compared = 'SELECT moment = ?, moment < ?, moment IN (?, ?), era = ?, era > ? FROM dated';
    expect(await executed(compared, 20240102, 20240103, 20240102, 20250101, 24, 25)).toEqual([[1, 1, 1, 1, 0]]);
  });

  test('writes, follows changes to its table, and keeps its database', async () => {
    await executed('CREATE TABLE changing (a INT PRIMARY KEY AUTO_INCREMENT)');
    expect(await executed('INSERT INTO changing VALUES (?), (?)', null, 7)).toMatchObject({
      affectedRows: 2,
      insertId: 1,
    });
    const read = () => executed('SELECT * FROM changing WHERE a > ?', 1);
    expect(await read()).toEqual([[7]]);
    await sql.query("ALTER TABLE changing ADD b CHAR(1) DEFAULT 'x'");
    await sql.query('USE information_schema');
    expect(await read()).toEqual([[7, 'x']]);
    await sql.query('USE test');
    await sql.query('DROP TABLE changing');
    await expect(read()).rejects.toMatchObject({ errno: 1146 });
  });

  test('is described without being run', async () => {
    const client = await connectByWire(server.port);
    const counts = async (text: string) => {
      const { parameters, columns } = await client.prepare(text);
      return [parameters.length, columns.length];
    };
    expect(await counts("SELECT *, ?, '?' /* ? */ FROM t LIMIT ?")).toEqual([2, 4]);
    expect(await counts('SELECT SLEEP(1000), LAST_INSERT_ID(9)')).toEqual([0, 2]);
    expect(await counts('SELECT * FROM numbers(?)')).toEqual([1, 1]);
    expect(await counts('SELECT ? INTO @a')).toEqual([1, 0]);
    expect(await counts('SHOW COLUMNS FROM t')).toEqual([0, 6]);
    expect(await counts('UPDATE t SET name = ?')).toEqual([1, 0]);
    expect((await client.query('SELECT LAST_INSERT_ID()')).rows).toEqual([prefixed('0')]);
    const refusals = {
      'SELECT no FROM t': 1054,
      'INSERT INTO no VALUES (?)': 1146,
      'CREATE VIEW v AS SELECT ?': 1351,
      'SELECT 1; SELECT 2': 1064,
    };
    for (const [text, errno] of Object.entries(refusals)) await expect(counts(text)).rejects.toMatchObject({ errno });
  });

  test('reads every type of parameter, and keeps types for the next execution', async () => {
    const client = await connectByWire(server.port);
    const { id } = await client.prepare('SELECT CAST(? AS CHAR)');
    const ones = Buffer.alloc(8, 255);
    const cases: [type: number, value: Part, text: string][] = [
      [1, [255], '-1'],
      [0x8001, [255], '255'],
      [2, [0, 128], '-32768'],
      [13, little(2024, 2), '2024'],
      [0x8003, ones.subarray(4), '4294967295'],
      [0x8008, ones, '18446744073709551615'],
      [4, [0, 0, 0xc0, 0x3f], '1.5'],
      [246, prefixed('-12345678901234567890.50'), '-12345678901234567890.50'],
      [10, [4, 0xe8, 7, 2, 29], '2024-02-29'],
      [12, [4, 0xe8, 7, 2, 29], '2024-02-29 00:00:00'],
      [7, [11, 0xe8, 7, 2, 29, 23, 59, 58, 5, 0, 0, 0], '2024-02-29 23:59:58.000005'],
      [11, [0], '00:00:00'],
      [11, [12, 1, 2, 0, 0, 0, 3, 4, 5, 6, 0, 0, 0], '-51:04:05.000006'],
      [245, prefixed('[1]'), '[1]'],
    ];
    for (const [type, value, text] of cases) {
      expect(textsOf(await client.execute(id, NOT_NULL_WITH_TYPES, little(type, 2), value))).toEqual([text]);
      expect(textsOf(await client.execute(id, [0, 0], value))).toEqual([text]);
    }
  });

  test('refuses bad packets, and goes on', async () => {
    const client = await connectByWire(server.port);
    const { id } = await client.prepare('SELECT ?');
    const errorOf = async (...parts: Part[]) => (await client.execute(id, ...parts)).error;
    expect(await errorOf([0, 0], [1])).toBe(1210);
    expect(await errorOf(NOT_NULL_WITH_TYPES, [8, 0], [1])).toBe(1835);
    expect(await errorOf(NOT_NULL_WITH_TYPES, [99, 0], [1])).toBe(1210);
    expect(await errorOf(NOT_NULL_WITH_TYPES, [246, 0], prefixed('1 + 1'))).toBe(1210);
    expect(await errorOf(NOT_NULL_WITH_TYPES, [5, 0], Buffer.alloc(8, 255))).toBe(1210);
    expect(await errorOf(NOT_NULL_WITH_TYPES, [10, 0], [0])).toBe(1292);
    expect(await errorOf(NOT_NULL_WITH_TYPES, [1, 0], [1])).toBeUndefined();
    client.send([0x19], id);
    expect(await errorOf([1, 0])).toBe(1243);
  });

  test('takes long data for one execution, unless it is reset', async () => {
    const client = await connectByWire(server.port);
    const { id } = await client.prepare('SELECT CONCAT(?, ?)');
    const sendLong = (index: number, text: string) => client.send([0x18], id, little(index, 2), text);
    const run = (...values: string[]) =>
      client.execute(id, NOT_NULL_WITH_TYPES, [254, 0, 252, 0], ...values.map(prefixed));
    for (const piece of ['ab', '', 'c', 'defg']) sendLong(1, piece);
    expect([textsOf(await run('>')), textsOf(await run('x', 'y'))]).toEqual([['>abcdefg'], ['xy']]);
    sendLong(2, 'no such parameter');
    expect((await run('x', 'y')).error).toBe(1210);
    sendLong(0, 'forgotten');
    client.send([0x1a], id);
    await client.read();
    expect(textsOf(await run('x', 'y'))).toEqual(['xy']);
  });
});

describe.each([0, DEPRECATE_EOF])('with capabilities %i', (capabilities) => {
  test('a cursor gives its rows in parts, between other statements', async () => {
    const client = await connectByWire(server.port, capabilities);
    const { id } = await client.prepare('SELECT number FROM numbers(20000) ORDER BY 1');
    expect(await client.openCursor(id)).toMatchObject({ rows: [], status: STATUS.cursorExists | 2 });
    const first = await client.fetch(id, 3);
    expect((await client.query('SELECT 1')).rows).toEqual([prefixed('1')]);
    const rest = await client.fetch(id, 1e6);
    expect([first.rows.length, first.status, rest.status]).toEqual([
      3,
      STATUS.cursorExists | 2,
      STATUS.lastRowSent | 2,
    ]);
    expect([...first.rows, ...rest.rows].map((row) => row.readInt32LE(2))).toEqual([...Array(20_000).keys()]);
    expect((await client.fetch(id, 1)).error).toBe(1421);
  });

  test('several statements run until one fails, if the client has asked for that', async () => {
    const client = await connectByWire(server.port, capabilities);
    const batch = "SELECT ';' -- ;\n; SET @a = 1; SELECT 'unclosed; SET @a = 2";
    expect((await client.query(batch)).error).toBe(1064);
    client.send([0x1b, 0, 0]);
    await client.readRows();
    expect([await client.query(batch), await client.readAnswer(), await client.readAnswer()]).toMatchObject([
      { rows: [prefixed(';')], status: STATUS.moreResults | 2 },
      { status: STATUS.moreResults | 2 },
      { error: 1064 },
    ]);
    expect(await client.query('SELECT @a; ;\n')).toMatchObject({ rows: [prefixed('1')], status: 2 });
  });

  test('FIELD_LIST gives columns with their defaults, and STATISTICS a line', async () => {
    const client = await connectByWire(server.port, capabilities);
    const list = (request: string) => {
      client.send([0x04], request);
      return client.readRows();
    };
    expect((await list('t\0')).rows).toHaveLength(2);
    expect((await list('t\0N%')).rows.map((row) => row.subarray(-5))).toEqual([prefixed('none')]);
    expect((await list('missing\0')).error).toBe(1146);
    client.send([0x09]);
    expect(String(await client.read())).toMatch(/^Uptime: \d+ {2}Threads: \d+ {2}Questions: \d+/);
  });
});

test('a latin1 client gets latin1 or an error, until it asks for UTF-8', async () => {
  const client = await connectByWire(server.port, 0, 8);
  expect((await client.query('SELECT name FROM t WHERE id = 2')).rows).toEqual([Buffer.of(1, 0xe9)]);
  expect((await client.query('SELECT name FROM t WHERE id = 3')).error).toBe(1235);
  expect((await client.query(Buffer.from("SELECT 'é'", 'latin1'))).error).toBe(1235);
  const { id } = await client.prepare('SELECT HEX(?)');
  const bind = (type: number) => client.execute(id, NOT_NULL_WITH_TYPES, [type, 0], [1, 0xe9]);
  expect([textsOf(await bind(252)), (await bind(254)).error]).toEqual([['E9'], 1235]);
  await client.query('SET NAMES utf8mb4');
  expect((await client.query("SELECT 'é'")).rows).toEqual([prefixed('é')]);
});

test('bytes that are not UTF-8 cannot be stored as text, and latin1 cannot be asked for', async () => {
  const client = await connectByWire(server.port);
  for (const [text, errno] of [
    ["INSERT INTO t (name) VALUES ('café')", 1366],
    ["INSERT INTO t (name) SELECT CONCAT('a', 'café')", 1366],
    ["CREATE TABLE u (a TEXT DEFAULT 'café')", 1067],
    ["CREATE TABLE u (a INT COMMENT 'café')", 1300],
    ['CREATE TABLE café (a INT)', 1300],
    ['CREATE TABLE u (`café` INT)', 1300],
    ['SET NAMES latin1', 1235],
  ] as const)
    expect((await client.query(Buffer.from(text, 'latin1'))).error, text).toBe(errno);
  expect(await rowsOf(sql, 'SELECT COUNT(*) FROM t')).toEqual([[3]]);
});

test('a client that tracks its session is told of a new database', async () => {
  const client = await connectByWire(server.port, SESSION_TRACK);
  client.send([0x03], 'USE mysql');
  expect([...(await client.read())]).toEqual([0, 0, 0, 2, 0x40, 0, 0, 0, 8, 1, 6, ...prefixed('mysql')]);
});

test('a change of user needs the password, and keeps nothing of the session', async () => {
  const several = await server.connect({ multipleStatements: true, rowsAsArray: true, database: 'test' });
  several.on('error', () => several.destroy());
  await several.query("SET @kept = 1; CREATE USER ann IDENTIFIED BY 'hunter2'; GRANT INSERT ON test.* TO ann");
  expect(JSON.stringify(await rowsOf(sql, 'SELECT * FROM system.queries'))).not.toContain('hunter2');
  await several.changeUser({ user: 'ann', password: 'hunter2' });
  expect(await rowsOf(several, 'SELECT CURRENT_USER(), @kept')).toEqual([['ann@%', null]]);
  await expect(several.prepare('SELECT * FROM test.t')).rejects.toMatchObject({ errno: 1142 });
  await expect(several.changeUser({ user: 'ann', password: 'wrong' })).rejects.toMatchObject({ errno: 1045 });
});

test("columns have their table's alias, their own names and their keys", async () => {
  const [, [id]] = await sql.query<RowDataPacket[]>('SELECT id AS n FROM t AS a');
  expect(id).toMatchObject({ name: 'n', orgName: 'id', table: 'a', orgTable: 't', schema: 'test', flags: 0x4203 });
});
