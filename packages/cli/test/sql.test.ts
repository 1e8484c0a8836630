import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { connectToDatabase, rowsOf } from '../../../test/support/client.ts';
import { QuernProcess } from '../../../test/support/quern-process.ts';
import { startTestServer } from '../../../test/support/server.ts';

const server = await startTestServer();
const client = await connectToDatabase(server);
afterAll(() => server.close());

const start = (args: string[], wrapper: string[] = []) =>
  new QuernProcess(['sql', `--port=${server.port}`, '--database=test', ...args], { NO_COLOR: '1' }, wrapper);

async function sql(args: string[], input = '', wrapper: string[] = []) {
  const command = start(args, wrapper);
  command.pipeIn(input);
  return { code: await command.exited, output: command.output };
}

/** `"$@"` stands for the command. */
const inBash = (line: string): string[] => ['bash', '-o', 'pipefail', '-c', line, 'bash'];

async function fileOf(name: string, contents: string | Buffer): Promise<string> {
  const path = join(server.importDir, name);
  await writeFile(path, contents);
  return path;
}

const runningCount = async () =>
  (await rowsOf(client, "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'SELECT%endless'")).length;

const EDGES = `SELECT 18446744073709551615 AS id, -12345678901234567890.10 AS id, 1e100 AS f, NULL AS n, '' AS empty,
  'NULL' AS word, 'a,"b"\\n' AS \`é,\`, ' 日本😀' AS padded, '\\\\N' AS slash, '=1+1' AS formula, X'41' AS bytes,
  JSON_OBJECT('k', 1) AS j, DATE '2024-02-29' AS d, TIME '-01:00:00' AS t, '?' AS mark`;

test.each(['csv', 'spreadsheet', 'jsonl'])('%s is what the server itself writes', async (format) => {
  const address = `http://127.0.0.1:${await server.process.httpPort()}/query?format=${format}`;
  const expected = await (await fetch(address, { method: 'POST', body: EDGES })).text();
  expect(expected).toContain('18446744073709551615');
  expect(await sql([`--format=${format}`, EDGES])).toEqual({ code: 0, output: expected });
});

test('json is an array for each result, however many rows it has', async () => {
  const { output } = await sql([
    '-f',
    'json',
    '-e',
    'SELECT 1 WHERE FALSE; SELECT number FROM numbers(2500) ORDER BY 1',
  ]);
  expect(output.slice(0, 3)).toBe('[]\n');
  expect(JSON.parse(output.slice(3))).toEqual(Array.from({ length: 2500 }, (_, number) => ({ number })));
});

test('a table aligns wide characters, and shows control characters as text', async () => {
  const { output } = await sql(
    ['--format=table'],
    `SELECT '日本😀' AS \`a\x1b\`, 1.50 AS n, X'00FF' AS b UNION ALL SELECT '\x1b[2J\\nx', NULL, NULL ORDER BY n DESC;
     SELECT 1 AS a, '\u009b\\r' AS long_name\\G`,
  );
  expect(output.replaceAll(/ in [\d.]+ m?s/g, '')).toBe(String.raw`┌───────────┬──────┬────────┐
│ a\u001b   │    n │ b      │
├───────────┼──────┼────────┤
│ 日本😀    │ 1.50 │ 0x00FF │
│ \u001b[2J │ NULL │ NULL   │
│ x         │      │        │
└───────────┴──────┴────────┘
2 rows

── row 1 ──
        a: 1
long_name: \u009b\r
1 row

`);
});

test('a script stops at its first error, which goes to standard error', async () => {
  const script =
    'CREATE TABLE steps (n INT);\nINSERT INTO steps VALUES (1);\n\nSELECT\nnope;\nINSERT INTO steps VALUES (2);';
  const { code, output } = await sql([], script, inBash('"$@" >/dev/null'));
  expect(output).toMatch(/^quern: line 4: ERROR 1054 \(42S22\): Unknown column 'nope'.*\n$/);
  expect(code).toBe(1);
  expect(await rowsOf(client, 'SELECT * FROM steps')).toEqual([[1]]);
});

test("a dump's raw bytes go in and come out unchanged", async () => {
  const script = await fileOf('raw.sql', Buffer.from("SELECT _binary '\xff\\0\xc3' AS a, '\xfe' AS b", 'latin1'));
  const { output } = await sql([], '', inBash(`"$@" <${script} | od -An -tx1`));
  expect(output.trim()).toBe('61 2c 62 0a ff 00 c3 2c fe 0a');
});

test("LOCAL reads the client's file, and a missing one is an error", async () => {
  const path = await fileOf('été.csv', 'id\n7\n');
  const { code, output } = await sql([
    `CREATE TABLE sent AS SELECT * FROM file(LOCAL '${path}'); LOAD DATA LOCAL INFILE '${path}' INTO TABLE sent; ` +
      `SELECT SUM(id) AS total FROM sent; LOAD DATA LOCAL INFILE '${path}.gone' INTO TABLE sent`,
  ]);
  expect(output).toContain('total\n14\n');
  expect(output).toContain(`quern: Can't find the file '${path}.gone'\n`);
  expect(code).toBe(1);
});

test('an endless result streams, and ends quietly with its reader', async () => {
  const result = await sql(['SELECT 7 AS n FROM numbers(1000000000000) AS endless'], '', inBash('"$@" | head -2'));
  expect(result).toEqual({ code: 141, output: 'n\n7\n' });
  await expect.poll(runningCount, { timeout: 30_000 }).toBe(0);
});

test('SIGINT stops the statement on the server', async () => {
  const command = start(['SELECT SUM(CRC32(number)) FROM numbers(1000000000000) AS endless']);
  await expect.poll(runningCount, { timeout: 30_000 }).toBe(1);
  await command.stop('SIGINT');
  await expect.poll(runningCount, { timeout: 30_000 }).toBe(0);
});

test('a script does not go on without its connection', async () => {
  const { code, output } = await sql(['KILL CONNECTION_ID(); SELECT 1 AS later']);
  expect(output).toMatch(/^quern: .*(lost|killed|interrupted).*\n$/);
  expect(code).toBe(1);
});

test('a password comes from a file', async () => {
  for (const statement of ["CREATE USER ann IDENTIFIED BY 'sesame'", 'GRANT SELECT ON test.* TO ann'])
    await client.query(statement);
  const logIn = async (password: string) =>
    sql(['-u', 'ann', '--password-file', await fileOf('password', password), 'SELECT 1']);
  expect(await logIn('sesame\n')).toEqual({ code: 0, output: '1\n1\n' });
  expect(await logIn('wrong')).toEqual({
    code: 1,
    output: expect.stringMatching(/^quern: Access denied for user 'ann'.*--password-file\n$/),
  });
});
