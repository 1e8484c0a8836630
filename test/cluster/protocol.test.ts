// The protocol at its limits: long packets, many statements, and what prepared statements may hold.
import type { Connection } from 'mysql2/promise';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connectToDatabase, rowsOf } from '../support/client.ts';
import { startTestServer, type TestServer } from '../support/server.ts';
import { connectByWire, little } from '../support/wire-client.ts';

const FRAME_BYTES = 0xff_ffff;

let server: TestServer;
let sql: Connection;

beforeAll(async () => {
  server = await startTestServer();
  sql = await connectToDatabase(server);
});
afterAll(() => server.close());

/** Before a long value, a binary row has 6 bytes and an execution 18. */
test.each([FRAME_BYTES - 18, FRAME_BYTES - 6, FRAME_BYTES + 5])('a parameter and a row of %i bytes', async (length) => {
  const value = Buffer.alloc(length, 'abcdefg');
  const [rows] = await sql.execute('SELECT ?', [value]);
  expect(value.equals((rows as unknown as Buffer[][])[0][0])).toBe(true);
});

test("a cursor's row may fill a frame, or several", async () => {
  const client = await connectByWire(server.port);
  const { id } = await client.prepare(
    `SELECT REPEAT('a', ${FRAME_BYTES - 6} + number) FROM numbers(2) ORDER BY number`,
  );
  await client.openCursor(id);
  const lengths = async () => (await client.fetch(id, 1)).rows.map(({ length }) => length);
  expect([await lengths(), await lengths()]).toEqual([[FRAME_BYTES], [FRAME_BYTES + 1]]);
});

test('long data stops at max_allowed_packet, and gives its memory back', async () => {
  const client = await connectByWire(server.port);
  const { id } = await client.prepare('SELECT LENGTH(?)');
  const run = (pieces: number) => {
    for (let piece = 0; piece < pieces; piece++) client.send([0x18], id, little(0, 2), Buffer.alloc(8 << 20));
    return client.execute(id, [0, 1, 252, 0]);
  };
  for (let round = 0; round < 5; round++) expect((await run(9)).error).toBe(1153);
  expect((await run(3)).rows[0].readInt32LE(2)).toBe(24 << 20);
});

test('prepared statements are counted over all sessions, until a reset', async () => {
  const [first, second] = [await server.connect({ multipleStatements: true }), await server.connect()];
  const batch = Array.from({ length: 16_383 }, (_, index) => `PREPARE s${index} FROM 'BEGIN'`).join(';');
  await expect(first.query(batch)).rejects.toMatchObject({ errno: 1461 });
  await expect(second.prepare('SELECT 1')).rejects.toMatchObject({ errno: 1461 });
  await first.reset();
  expect((await second.execute('SELECT 1 AS one'))[0]).toEqual([{ one: 1 }]);
});

test('a statement too large to keep is refused', async () => {
  await expect(sql.prepare(`SELECT 1 IN (${'1,'.repeat(1_100_000)}?)`)).rejects.toMatchObject({ errno: 1461 });
});

test('KILL stops a prepared statement, whose parameters nobody sees', async () => {
  const other = await server.connect();
  const sleeping = other.execute('SELECT SLEEP(?), ?', [1000, 'private']).catch((error) => error);
  const listed = async () => JSON.stringify(await rowsOf(sql, 'SHOW FULL PROCESSLIST'));
  await expect.poll(listed, { timeout: 30_000 }).toContain('sleeping');
  expect(await listed()).not.toContain('private');
  await sql.query(`KILL QUERY ${other.threadId}`);
  expect(await sleeping).toMatchObject({ errno: 1317 });
});

test('KILL QUERY stops a batch of statements that are each too quick to catch', async () => {
  const other = await server.connect({ multipleStatements: true });
  const batch = other.query("DO 'in a batch';".repeat(500_000)).catch((error) => error);
  const seen = `SELECT COUNT(*) > 0 FROM system.queries WHERE connection_id = ${other.threadId}`;
  await expect.poll(() => rowsOf(sql, seen), { timeout: 30_000 }).toEqual([[1]]);
  await sql.query(`KILL QUERY ${other.threadId}`);
  expect(await batch).toMatchObject({ errno: 1317 });
  expect((await other.query('DO 1; DO 2'))[0]).toHaveLength(2);
});
