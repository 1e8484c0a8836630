import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, expect, test } from 'vitest';
import { connectToDatabase, rowsOf } from './support/client.ts';
import { QuernProcess } from './support/quern-process.ts';
import { startTestServer } from './support/server.ts';

const folder = await mkdtemp(join(tmpdir(), 'quern-load-'));
const server = await startTestServer();
const client = await connectToDatabase(server);
afterAll(async () => {
  await server.close();
  await rm(folder, { recursive: true });
});

async function load(files: Record<string, string | Buffer>, ...flags: string[]) {
  for (const [name, contents] of Object.entries(files)) await writeFile(join(folder, name), contents);
  const paths = Object.keys(files).map((name) => join(folder, name));
  const command = new QuernProcess(['load', ...paths, `--port=${server.port}`, '--database=test', ...flags]);
  return { code: await command.exited, output: command.output };
}

test('creates a table with inferred types, says so, and adds to it once for each label', async () => {
  const files = { "q1 sale's.csv.gz": gzipSync('code;sold;price\n007;2024-03-01;1,50\n042;2024-03-02;20,25\n') };
  const { output } = await load(files);
  expect(output).toMatch(
    /^Created the table test.q1_sale_s: 2 rows in .*\n {2}code {3}\w*text\n {2}sold {3}date\n {2}price {2}decimal/,
  );
  expect((await load(files, '--label=again')).output).toContain('existing table test.q1_sale_s: 2 rows');
  expect((await load(files, '--label=again')).output).toContain('Nothing was loaded');
  expect(await rowsOf(client, 'SELECT code, SUM(price) FROM q1_sale_s GROUP BY 1 ORDER BY 1')).toEqual([
    ['007', 3],
    ['042', 40.5],
  ]);
});

test('adding to a table needs no privilege but INSERT', async () => {
  for (const sql of ['CREATE TABLE given (id INT)', 'CREATE USER loader', 'GRANT INSERT ON given TO loader']) {
    await client.query(sql);
  }
  expect((await load({ 'given.csv': 'id\n7\n' }, '--user=loader')).code).toBe(0);
  expect(await rowsOf(client, 'SELECT * FROM given')).toEqual([[7]]);
});

test('a new table fits all of its files', async () => {
  await load({ 'a.csv': 'id,amount\n1,2.5\n', 'b.jsonl': '{"note":"x","Amount":0.125,"id":2}\n' }, '--table=we`ird');
  expect(await rowsOf(client, 'SELECT * FROM `we``ird` ORDER BY id')).toEqual([
    [1, 2.5, null],
    [2, 0.125, 'x'],
  ]);
});

test("a spreadsheet's text file has its header found", async () => {
  await load({ 'sheet.txt': 'id\tname\r\n1\t"a, b"\r\n' });
  expect(await rowsOf(client, 'SELECT id, name FROM sheet')).toEqual([[1, 'a, b']]);
});

test('an ambiguous file fails with the flag that settles it', async () => {
  const files = { 'days.csv': 'id,day\n1,03/04/2024\n' };
  expect(await load(files)).toMatchObject({ code: 1, output: expect.stringContaining('--date-order') });
  await load(files, '--date-order=dmy');
  expect(await rowsOf(client, 'SELECT day FROM days')).toEqual([['2024-04-03']]);
});

test('a new table is made and filled despite bad rows, if they are few enough', async () => {
  const files = { 'rough.csv': 'id,name\n1,a\n2\n3,c,extra\n4,d\n' };
  expect(await load(files, '--max-errors=1')).toMatchObject({ code: 1, output: expect.stringContaining('line 4') });
  const { output } = await load(files, '--max-errors=2');
  expect(output).toContain('Rejected: 2, kept in test.rough_rejects');
  expect(output).toMatch(/Created the table test.rough: 2 rows.*\n {2}id +bigint/);
  expect(await rowsOf(client, 'SELECT line FROM rough_rejects ORDER BY 1')).toEqual([[3], [4]]);
});

test('a missing file is found before any is loaded', async () => {
  const outcome = await load({ 'first.csv': 'id\n1\n' }, join(folder, 'absent.csv'));
  expect(outcome).toEqual({ code: 1, output: `quern: Can't find the file '${join(folder, 'absent.csv')}'\n` });
  expect(await rowsOf(client, "SHOW TABLES LIKE 'first'")).toEqual([]);
});

test('standard input fills a new table, also where it must be read twice', async () => {
  const flags = [`--port=${server.port}`, '--database=test', '--table=piped', '--max-errors=1'];
  const command = new QuernProcess(['load', '-', ...flags]);
  command.pipeIn('id,name\n1,a\n2\n3,c\n');
  expect(await command.exited).toBe(0);
  expect(await rowsOf(client, 'SELECT id FROM piped ORDER BY id')).toEqual([[1], [3]]);
});
