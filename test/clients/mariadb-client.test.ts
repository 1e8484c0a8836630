import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openShop } from './shop.ts';
import { openTerminal } from './terminal.ts';

const station = await openShop();

describe('mariadb', () => {
  test('prints rows, with numbers to the right and bytes told from text', async () => {
    const query = 'SELECT id, amount, state, receipt FROM orders WHERE id = 1';
    expect(await station.tool('mariadb', ['--table', '--binary-as-hex', 'shop'], query)).toBe(
      [
        '+----+--------+-------+------------------+',
        '| id | amount | state | receipt          |',
        '+----+--------+-------+------------------+',
        '|  1 |  10.50 | paid  | 0x00FF27         |',
        '+----+--------+-------+------------------+\n',
      ].join('\n'),
    );
  });

  test('sends several statements at once under another delimiter', async () => {
    const script = "DELIMITER //\nUSE shop//\nSELECT ';'; SELECT name FROM customers WHERE id = 2//";
    expect(await station.rows(script)).toEqual([[';'], ['Zoë 😀']]);
  });

  test('stops at an error, or goes on with --force', async () => {
    const script = 'SELECT 1;\nSELECT * FROM missing;\nSELECT 3;';
    await expect(station.rows(script, 'shop')).rejects.toThrow(/ERROR 1146 \(42S02\) at line 2/);
    expect(await station.rows(script, '--force', 'shop')).toEqual([['1'], ['3']]);
  });

  test('shows warnings', async () => {
    expect(await station.rows('DROP TABLE IF EXISTS missing', '--show-warnings', 'shop')).toEqual([
      [expect.stringMatching(/^Note \(Code 1051\): .*missing/)],
    ]);
  });

  test('reports its status', async () => {
    const status = await station.tool('mariadb', ['shop', '--execute=status']);
    expect(status).toMatch(/Current database:\s+shop\nCurrent user:\s+root@/);
    expect(status).toMatch(/Server characterset:\s+utf8mb4/);
    expect(status).toMatch(/Uptime:\s+\d+/);
  });

  test('loads a local file', async () => {
    await writeFile(join(station.home, 'notes.txt'), '1,"a, b"\n2,\\N\n');
    const script = `CREATE TEMPORARY TABLE notes (id INT, note TEXT);
      LOAD DATA LOCAL INFILE 'notes.txt' INTO TABLE notes FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '"';
      SELECT id, note, note IS NULL FROM notes ORDER BY id`;
    expect(await station.rows(script, '--local-infile', 'shop')).toEqual([
      ['1', 'a, b', '0'],
      ['2', 'NULL', '1'],
    ]);
  });

  test('completes names in a terminal, where Ctrl-C stops a query and keeps the session', async () => {
    await using terminal = await openTerminal(station, ['mariadb', ...station.login, 'shop']);
    await terminal.waitFor(/\[shop\]>/);
    await terminal.type('SELECT MAX(amou\t');
    await terminal.waitFor(/MAX\(amount/);
    await terminal.type(') INTO @most FROM orde\t');
    await terminal.waitFor(/FROM orders/);
    await terminal.type(';\n');
    await terminal.waitFor(/Query OK/);
    await terminal.type('SELECT SLEEP(600);\n');
    await expect
      .poll(() => station.tool('mariadb-admin', ['processlist']), { timeout: 60_000 })
      .toContain('SLEEP(600)');
    await terminal.press('C-c');
    await terminal.waitFor(/ERROR 1317|1 row in set/);
    await terminal.type('SELECT @most;\n');
    await terminal.waitFor(/\| 9999999999\.99 \|/);
  });
});

describe('mariadb-admin', () => {
  const admin = (...args: string[]): Promise<string> => station.tool('mariadb-admin', args);

  test('reports on the server', async () => {
    expect(await admin('ping')).toBe('mysqld is alive\n');
    expect(await admin('status')).toMatch(/^Uptime: \d+ +Threads: \d+ +Questions: \d+/);
    expect(await admin('version')).toMatch(/Server version\s+8\.0\.\d+-Quern/);
    expect(await admin('variables')).toMatch(/\| max_allowed_packet +\| 67108864 /);
    expect(await admin('extended-status')).toMatch(/\| Uptime +\| \d+/);
    expect(await admin('processlist')).toMatch(/\| root .*\| show processlist/);
  });

  test('creates and drops a database', async () => {
    await admin('create', 'made');
    expect(await station.rows("SHOW DATABASES LIKE 'made'")).toEqual([['made']]);
    await admin('--force', 'drop', 'made');
    expect(await station.rows("SHOW DATABASES LIKE 'made'")).toEqual([]);
  });
});

test('mariadb-import loads a file into the table of its name', async () => {
  await station.rows('CREATE DATABASE imports; CREATE TABLE imports.towns (id INT PRIMARY KEY, name VARCHAR(20))');
  const flags = ['--local', '--fields-terminated-by=,', '--ignore-lines=1', 'imports', 'towns.csv'];
  await writeFile(join(station.home, 'towns.csv'), 'id,name\n1,Oslo\n2,Tromso\n');
  expect(await station.tool('mariadb-import', flags)).toMatch(/^imports.towns: Records: 2 +Deleted: 0 +Skipped: 0/);
  await writeFile(join(station.home, 'towns.csv'), 'id,name\n2,Tromsø\n');
  await station.tool('mariadb-import', ['--replace', '--lock-tables', ...flags]);
  expect(await station.rows('SELECT name FROM imports.towns ORDER BY id')).toEqual([['Oslo'], ['Tromsø']]);
});

test('mariadb-show lists databases, tables, columns and keys', async () => {
  expect(await station.tool('mariadb-show', [])).toMatch(/\| shop +\|/);
  expect(await station.tool('mariadb-show', ['--count', 'shop'])).toMatch(/\| orders +\| +6 \| +3 \|/);
  expect(await station.tool('mariadb-show', ['--keys', 'shop', 'orders'])).toMatch(/decimal\(12,2\).*by_time/s);
});

test('mariadb-check analyzes and optimizes tables', async () => {
  for (const action of ['--analyze', '--optimize']) {
    expect(await station.tool('mariadb-check', [action, 'shop'])).toMatch(/shop.customers +OK\nshop.orders +OK/);
  }
});
