import { readFile } from 'node:fs/promises';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { button, drop, editorOf, expectCells, PATIENCE, run, start, useConsole, write } from './browser.ts';

const MARKUP = '<img src=x onerror=alert(1)>';

const app = useConsole([
  'CREATE DATABASE shop',
  'CREATE DATABASE zoo',
  'CREATE TABLE shop.orders (id INT, customer_name VARCHAR(50), amount DECIMAL(10, 2))',
  `INSERT INTO shop.orders VALUES (1, '=1+1', -2.50), (2, 'Zoë', 7)`,
  `CREATE TABLE shop.\`${MARKUP}\` AS SELECT '${MARKUP}' AS \`${MARKUP}\`, 1 AS n`,
]);

const clipboard = () => app.page.evaluate(() => navigator.clipboard.readText());
const schemaIsRead = () => app.page.getByText('orders', { exact: true }).waitFor();

test('the example runs', async () => {
  await button(app.page, 'Try an example').click();
  await expectCells(app.page).toContain('2026-01-01');
});

test('values are exact, and NULL differs from text', async () => {
  const { page } = app;
  await page.setViewportSize({ width: 2000, height: 700 });
  await run(
    page,
    `SELECT 18446744073709551615 AS b, 12345678901234567890.1200 AS \`1\`, NULL AS c, 'NULL' AS c, '' AS e,
      'a",}\\\\' AS \`f":\`, CAST('{"k": [9007199254740993, "}"]}' AS JSON) AS g, x'00ff41' AS h`,
  );
  const document = expect.stringMatching(/^\{"k": ?\[9007199254740993, ?"}"]}$/);
  await expectCells(page).toEqual([
    '18446744073709551615',
    '12345678901234567890.1200',
    'NULL',
    'NULL',
    '',
    'a",}\\',
    document,
    '0x00FF41',
  ]);
  expect(await page.locator('[role=gridcell].null').getAttribute('aria-colindex')).toBe('3');
});

test('the grid holds only the cells in sight, and the keyboard reaches the last', async () => {
  const { page } = app;
  const columns = Array.from({ length: 40 }, (_, index) => `number + ${index} AS c${index}`);
  await run(page, `SELECT ${columns} FROM numbers(100000) ORDER BY number`);
  await page.getByText('100,000 rows in').waitFor();
  await page.getByRole('grid').press('Control+End');
  await expectCells(page).toContain('100038');
  const bottomOf = (selector: string) => page.locator(selector).evaluate((part) => part.getBoundingClientRect().bottom);
  await page.locator('.inspector').waitFor();
  await expect.poll(async () => (await bottomOf('.focus')) - (await bottomOf('.grid')), PATIENCE).toBeLessThan(1);
  expect(await page.getByRole('gridcell').count()).toBeLessThan(600);
  await page.keyboard.press('Shift+ArrowUp');
  await page.keyboard.press('Shift+ArrowLeft');
  await expect.poll(() => page.getByRole('gridcell', { selected: true }).count(), PATIENCE).toBe(4);
  await page.keyboard.press('Control+c');
  await expect.poll(clipboard, PATIENCE).toBe('100036\t100037\n100037\t100038');
});

test('a result past the limit is cut, and its profile takes a whole run', async () => {
  const { page } = app;
  await run(page, 'SELECT number FROM numbers(250000)');
  expect(await page.getByRole('status').textContent()).toMatch(/^250,000 rows/);
  await run(page, 'SELECT number FROM numbers(3000000)');
  expect(await page.getByRole('status').textContent()).toMatch(/^The first 250,000 rows/);
  await button(page, 'Profile').click();
  await button(page, /^Run it whole/).click();
  await page.getByText('3M rows').first().waitFor();
});

test('stored text stays text in every view', async () => {
  const { page } = app;
  await page.getByRole('region', { name: 'Tables' }).getByText(MARKUP).click();
  await button(page, 'Show rows').click();
  await expectCells(page).toEqual([MARKUP, '1']);
  const images = () => page.locator('main img').count();
  expect(await images()).toBe(0);
  await button(page, 'Chart').click();
  await page.locator('.u-legend').getByText(MARKUP).waitFor();
  expect(await images()).toBe(0);
  await button(page, 'Profile').click();
  await page.locator('.fragment').getByText(MARKUP).first().waitFor();
  await page.getByRole('link', { name: 'Activity' }).click();
  await page.getByRole('table', { name: 'Recent' }).getByText(MARKUP).first().waitFor();
  expect(await images()).toBe(0);
});

test('a download and a copy for a spreadsheet keep formulas as text', async () => {
  const { page } = app;
  await run(page, 'SELECT customer_name, amount FROM shop.orders ORDER BY id');
  const downloaded = async (format: RegExp): Promise<string> => {
    await button(page, 'Download').click();
    const [download] = await Promise.all([page.waitForEvent('download'), button(page, format).click()]);
    return readFile(await download.path(), 'utf8');
  };
  expect(await downloaded(/spreadsheet/)).toBe(`\uFEFF"customer_name","amount"\n"'=1+1",-2.50\nZoë,7.00\n`);
  expect(await downloaded(/Plain/)).toMatch(/\n"?=1\+1"?,-2.50\nZoë,7.00\n$/);
  await page.getByRole('grid').press('Control+a');
  await page.locator('.inspector').waitFor();
  await page.keyboard.press('Control+c');
  await expect.poll(clipboard, PATIENCE).toBe("'=1+1\t-2.50\nZoë\t7.00");
});

test('a script runs in order, follows USE, and stops at an error, which is marked', async () => {
  const { page } = app;
  await run(
    page,
    `USE zoo; CREATE TABLE notes (s TEXT); -- it's; a comment
    INSERT INTO notes VALUES ('a;\\'b'); SELECT s FROM notes; /* ; */ SELECT 'é' FROM notes WHERE ORDER BY 1; DROP TABLE notes`,
  );
  expect(await page.getByRole('alert').textContent()).toContain('Error 1064');
  expect(await page.locator('.error-place').textContent()).toBe('ORDER');
  await button(page, /^4/).click();
  await expectCells(page).toEqual(["a;'b"]);
  await page.getByRole('region', { name: 'Tables' }).getByText('notes').waitFor();
  await run(page, 'SELECT s, nope FROM notes');
  expect(await page.locator('.error-place').textContent()).toBe('nope');
});

test('an error after many rows is shown in place of them', async () => {
  await run(app.page, 'SELECT number, 9223372036854600000 + number FROM numbers(200000)');
  expect(await app.page.getByRole('alert').textContent()).toMatch(/out of range|broke off/);
  expect(await app.page.getByRole('grid').count()).toBe(0);
});

test('tables and columns are completed', async () => {
  const { page } = app;
  await schemaIsRead();
  for (const [text, completion] of [
    ['SELECT * FROM orde', 'orders'],
    ['SELECT * FROM orders o WHERE o.amo', 'amount'],
    ['SELECT * FROM orders WHERE cust', 'customer_name'],
  ]) {
    await write(page, text);
    await expect
      .poll(async () => {
        await page.keyboard.press('Control+Space');
        return page.locator('.cm-completionLabel').allTextContents();
      }, PATIENCE)
      .toContain(completion);
  }
  const accepted = async () => {
    // The list takes no key just after it opens, and Tab then leaves the editor.
    await editorOf(page).press('Control+Space', { delay: 500 });
    await page.keyboard.press('Tab');
    return editorOf(page).innerText();
  };
  await expect.poll(accepted, PATIENCE).toMatch(/WHERE customer_name$/);
});

test('history outlives the page', async () => {
  const { page } = app;
  await run(page, 'SELECT 41 + 1');
  await write(page, 'SELECT 7 -- unfinished');
  await page.reload();
  await button(page, 'History').click();
  await button(page, /41 \+ 1/).click();
  await expect.poll(() => editorOf(page).innerText(), PATIENCE).toMatch(/^SELECT 7[\s\S]*;\s+SELECT 41 \+ 1$/);
  await page.keyboard.press('Control+Enter');
  await expectCells(page).toEqual(['42']);
});

test('Cancel stops the query on the server', async () => {
  const { page, root } = app;
  const state = async () => (await root.query("SELECT state FROM system.queries WHERE query = 'SELECT SLEEP(500)'"))[0];
  await start(page, 'SELECT SLEEP(500)');
  await expect.poll(state, PATIENCE).toEqual([{ state: 'sleeping' }]);
  await button(page, 'Cancel').click();
  await page.getByText('Cancelled').waitFor();
  await expect.poll(state, PATIENCE).toEqual([{ state: 'cancelled' }]);
});

test('a chart gives the values under the pointer', async () => {
  const { page } = app;
  await run(page, "SELECT DATE '2026-03-03' - INTERVAL number DAY AS day, number * 1000 AS n FROM numbers(3)");
  await button(page, 'Chart').click();
  for (const kind of ['Bars', 'Points', 'Line']) {
    await button(page, kind).click();
    const values = async () => {
      await page.locator('.u-over').hover({ position: { x: 5, y: 50 } });
      return page.locator('.u-value').allTextContents();
    };
    await expect.poll(values, PATIENCE).toEqual(['2026-03-01', '2,000']);
  }
});

test('a chart splits rows into a line for each of the largest groups, and can fill the page', async () => {
  const { page } = app;
  await run(
    page,
    `SELECT DATE '2026-03-01' + INTERVAL number DIV 10 DAY AS day, CONCAT('g', number % 10) AS name, number AS n
    FROM numbers(30) WHERE number <> 8 ORDER BY n DESC`,
  );
  await button(page, 'Chart').click();
  await page.getByText('The largest 8 of name').waitFor();
  const legend = async () => {
    await page.locator('.u-over').hover({ position: { x: 5, y: 20 } });
    return (await page.locator('.u-series').allTextContents()).join(' ');
  };
  await expect.poll(legend, PATIENCE).toBe('day2026-03-01 g99 g8– g77 g66 g55 g44 g33 g22');
  const width = () => page.locator('.u-over').evaluate(({ clientWidth }) => clientWidth);
  const before = await width();
  await button(page, 'Fill the page').click();
  await expect.poll(width, PATIENCE).toBeGreaterThan(before);
  await button(page, 'Show the editor').click();
  await editorOf(page).waitFor();
});

test("a compressed file that is ambiguous loads with the options that the server's message asks for", async () => {
  const { page } = app;
  await schemaIsRead();
  await drop(page, 'prices.csv.gz', gzipSync('day;price;size\n01/02/2024;1.234;"5\n03/04/2024;2.500;6"\n'));
  await page.getByText('How to read the file').click();
  await page.getByLabel('quote').selectOption('Plain text');
  await page.getByText('How to read the file').click();
  await button(page, 'Create table').click();
  expect(await page.getByRole('alert').textContent()).toMatch(/date_order|decimal_separator/);
  await page.getByLabel('date_order').selectOption('dmy');
  await page.getByLabel('decimal_separator').selectOption(',');
  await button(page, 'Create table').click();
  await button(page, 'Show rows').click();
  await expectCells(page).toEqual(['2024-02-01', '1234', '"5', '2024-04-03', '2500', '6"']);
});

test('a dropped file makes a table, another adds to it, and a bad one adds nothing', async () => {
  const { page, root } = app;
  await schemaIsRead();
  await drop(page, 'Tea Sales.csv', 'id,item\n1,green\n2,black\n');
  await button(page, 'Create table').click();
  await page.getByText('Loaded 2 rows into shop.tea_sales').waitFor();
  await button(page, 'Show rows').click();
  await expectCells(page).toEqual(['1', 'green', '2', 'black']);
  await drop(page, 'tea sales.jsonl', '{"id": 3, "item": "white"}\n');
  await button(page, 'Add rows').click();
  await page.getByText('Loaded 1 row').waitFor();
  await page.keyboard.press('Escape');
  await page.getByText(/^3 · [\d.]+ (Ki)?B$/).waitFor();
  await drop(page, 'tea_sales.csv', 'id,item\n4,red\nfive,blue\n');
  await button(page, 'Add rows').click();
  expect(await page.getByRole('alert').textContent()).toContain('five');
  expect((await root.query('SELECT COUNT(*) AS n FROM shop.tea_sales'))[0]).toEqual([{ n: 3 }]);
});

test('a load shows its progress, and one that is cancelled leaves no table', async () => {
  const { page, root } = app;
  await schemaIsRead();
  const devTools = await page.context().newCDPSession(page);
  const slowUplink = { offline: false, latency: 0, downloadThroughput: -1, uploadThroughput: 20_000 };
  await devTools.send('Network.emulateNetworkConditions', slowUplink);
  await drop(page, 'slow.csv', `n\n${'1234567\n'.repeat(250_000)}`);
  await button(page, 'Create table').press('Enter');
  await page.getByText(/^Sent [1-9].* of 1.91 MiB$/).waitFor();
  await button(page, 'Cancel').click();
  expect(await page.getByRole('alert').textContent()).toBe('The load was cancelled');
  await expect(root.query('SELECT * FROM shop.slow')).rejects.toMatchObject({ errno: 1146 });
});

test('each view says when the server is out of reach, and Activity recovers by itself', async () => {
  const { page } = app;
  await schemaIsRead();
  await page.context().setOffline(true);
  await run(page, 'SELECT 1');
  expect(await page.getByRole('alert').first().textContent()).toBe('Cannot reach the server');
  await page.getByRole('link', { name: 'Activity' }).click();
  await page.locator('.activity').getByText('Cannot reach the server').waitFor();
  await page.context().setOffline(false);
  await page.getByRole('article', { name: /^Worker/ }).waitFor();
  expect(await page.getByRole('alert').count()).toBe(0);
  expect(await page.getByRole('table', { name: 'Recent' }).innerText()).not.toContain('information_schema');
});

test('the theme follows the system until it is switched', async () => {
  const { page } = app;
  const ground = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await ground();
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect.poll(ground, PATIENCE).not.toBe(light);
  await button(page, 'Switch between light and dark').click();
  await page.reload();
  await expect.poll(ground, PATIENCE).toBe(light);
});
