import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openShop } from './shop.ts';
import { openTerminal, type Terminal } from './terminal.ts';
import { fixture } from './workstation.ts';

const station = await openShop();
const LAUNCHER = fixture('../../packages/cli/bin/quern.js');
const ENDLESS = 'FROM numbers(1000000000000) AS endless';

/** The terminal outlives the shell, to show its exit code. */
function openShell(...flags: string[]): Promise<Terminal> {
  const shell = [process.execPath, LAUNCHER, 'sql', `--port=${station.port}`, ...flags];
  return openTerminal(station, ['sh', '-c', '"$@"; echo "exit code $?"; exec cat', 'sh', ...shell]);
}

/** Waits for an empty prompt first. */
async function typeAtPrompt(terminal: Terminal, text: string): Promise<void> {
  await terminal.waitFor(/>\s*$/);
  await terminal.type(text);
}

async function enter(terminal: Terminal, line: string, answer: RegExp): Promise<void> {
  await typeAtPrompt(terminal, line);
  await terminal.press('Enter');
  await terminal.waitFor(answer);
}

const endlessIds = async (): Promise<string[]> =>
  (await station.rows("SELECT id FROM information_schema.processlist WHERE info LIKE 'SELECT%endless'")).flat();

test('completes keywords, databases, tables, columns and functions', async () => {
  await using terminal = await openShell();
  const complete = async (text: string, completed: RegExp): Promise<void> => {
    await terminal.type(text);
    await terminal.waitFor(new RegExp(`${text.trim().replaceAll(/[.(*]/g, '\\$&')}\\s*$`));
    await terminal.press('Tab');
    await terminal.waitFor(completed);
  };
  await terminal.waitFor(/quern>/);
  await complete('USE sh', /USE shop/);
  await terminal.type(';');
  await terminal.press('Enter');
  await terminal.waitFor(/quern:shop>/);
  await complete('sel', /> select/);
  await complete(' * FROM ord', /FROM orders/);
  await complete(' AS o WHERE o.rece', /o\.receipt/);
  await complete(" = X'00FF27' AND GREATE", /AND GREATEST/);
  await complete('(1, amou', /\(1, amount/);
  await terminal.type(')\\G');
  await terminal.press('Enter');
  await terminal.waitFor(/receipt: 0x00FF27\n[\s\S]*1 row in /);
});

test('keeps history from one shell to the next, without passwords', async () => {
  const file = join(station.home, 'history');
  {
    await using terminal = await openShell(`--history-file=${file}`);
    await enter(terminal, "SELECT LENGTH(';", /->/);
    await enter(terminal, "') -- two bytes;", /bytes;\n +->/);
    await enter(terminal, '* 21 AS answer;', /│ +42 │/);
    await enter(terminal, 'CREATE USER kim', /kim\n +->/);
    await enter(terminal, "IDENTIFIED BY 'sesame';", /OK in/);
    await terminal.waitFor(/>\s*$/);
    await terminal.press('C-d');
    await terminal.waitFor(/exit code 0/);
  }
  expect(await readFile(file, 'utf8')).toBe("SELECT LENGTH(';\\n') * 21 AS answer;\n");
  expect((await stat(file)).mode & 0o777).toBe(0o600);

  await using terminal = await openShell(`--history-file=${file}`, '--user=kim');
  await terminal.waitFor(/Password for kim:/);
  await terminal.type('sesame');
  await terminal.press('Enter');
  await terminal.waitFor(/quern>/);
  await terminal.press('Up');
  await terminal.press('Enter');
  await terminal.waitFor(/│ +42 │/);
  expect(await terminal.screen()).not.toContain('sesame');
});

test('Ctrl-C cancels a statement and keeps the session, or clears what is typed', async () => {
  await using terminal = await openShell();
  await enter(terminal, `SET @kept = 40; SELECT SUM(CRC32(number)) ${ENDLESS}; SET @kept = 0;`, /OK in/);
  await expect.poll(endlessIds, { timeout: 60_000 }).toHaveLength(1);
  await terminal.press('C-c');
  await terminal.waitFor(/ERROR 1317/);
  expect(await endlessIds()).toEqual([]);

  await enter(terminal, `SELECT 'flood' ${ENDLESS};`, /(│ flood │\n){95}/);
  await terminal.press('C-c');
  await terminal.waitFor(/flood │\n\^C\nERROR 1317/);

  await enter(terminal, "SELECT 'open", /->/);
  await terminal.type('more');
  await terminal.press('C-c');
  await enter(terminal, 'SELECT @kept + 2;', /│ +42 │/);
});

test('says when the connection is lost, and reconnects to the same database', async () => {
  await using terminal = await openShell('--database=shop');
  await enter(terminal, `SELECT SUM(CRC32(number)) ${ENDLESS};`, /endless;/);
  await expect.poll(endlessIds, { timeout: 60_000 }).toHaveLength(1);
  await station.rows(`KILL ${await endlessIds()}`);
  await terminal.waitFor(/connection to the server was lost/);
  await enter(terminal, 'SELECT DATABASE();', /Reconnected[\s\S]*│ shop +│/);
});

test('stored text cannot drive the terminal in any format', async () => {
  await using terminal = await openShell('--format=csv');
  await enter(terminal, "SELECT CONVERT(X'1B5B324A' USING utf8mb4) AS a;", /^\\u001b\[2J$/m);
  await enter(terminal, '\\format jsonl', /jsonl\n/);
  await enter(terminal, "SELECT CONVERT(X'C29B' USING utf8mb4) AS a;", /{"a":"\\u009b"}/);
});
