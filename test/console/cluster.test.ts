import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { button, expectCells, logIn, PATIENCE, run, useConsole } from './browser.ts';

const PASSWORD = 'crème brûlée';

const app = useConsole(
  [
    'CREATE DATABASE shop',
    'CREATE TABLE shop.orders AS SELECT 1 AS id',
    `CREATE USER ann IDENTIFIED BY '${PASSWORD}'`,
    'GRANT SELECT ON shop.* TO ann',
  ],
  { workers: 2, threads: 1 },
);

const MANY_GROUPS =
  "SELECT CONCAT('customer-', number) AS k, MAX(number) AS m FROM numbers(600000) GROUP BY k ORDER BY m DESC LIMIT 1";

test('a profile shows the fragments on each worker, the bypass and what LZ4 saved, from one run', async () => {
  const { page, root } = app;
  await run(page, MANY_GROUPS);
  await button(page, 'Profile').click();
  const first = page.getByRole('article', { name: 'Fragment 0' });
  expect(await first.innerText()).toMatch(
    /Numbers\n.*\n600K rows[\s\S]*Bypassed for \d+% of rows[\s\S]*LZ4 saved \d+%/,
  );
  await first.getByText('Numbers').click();
  expect(await first.getByRole('row').count()).toBe(1 + 2);
  await expect.poll(() => page.locator('.graph path').count(), PATIENCE).toBe(2);
  expect((await root.query('SELECT COUNT(*) AS n FROM system.queries WHERE query = ?', [MANY_GROUPS]))[0]).toEqual([
    { n: 1 },
  ]);
});

test("another client's query has a profile once they are recorded, with what it spilled", async () => {
  const { page, server } = app;
  await page.getByRole('link', { name: 'Activity' }).click();
  await button(page, /^Profile all/).click();
  await button(page, /^Stop profiling/).waitFor();
  const client = await server.connect();
  await client.query('SET spill_threshold = 1000000');
  await client.query(MANY_GROUPS.replace('customer', 'spilled'));
  await page
    .getByRole('row', { name: /spilled-.*finished/ })
    .getByRole('button')
    .click();
  await page.getByRole('dialog').waitFor();
  expect(await page.getByRole('dialog').locator('.badge').allTextContents()).toContainEqual(
    expect.stringMatching(/^Spilled \d/),
  );
  await page.keyboard.press('Escape');
  await button(page, /^Stop profiling/).click();
  await button(page, /^Profile all/).waitFor();
});

test('Activity shows the workers, and kills a query', async () => {
  const { page, server } = app;
  const sleeping = (await server.connect()).query('SELECT SLEEP(500)').catch(({ errno }) => errno);
  await page.getByRole('link', { name: 'Activity' }).click();
  await button(page, 'Kill').click();
  expect(await sleeping).toBe(1317);
  expect(await page.getByRole('article', { name: /^Worker/ }).count()).toBe(2);
  await page.getByRole('row', { name: /SLEEP.*cancelled/ }).waitFor();
});

test('an account logs in, sees only its own, and leaves no password in the browser', async () => {
  const { page } = app;
  await run(page, `CREATE USER bob IDENTIFIED BY '${PASSWORD}'`);
  await button(page, 'Log out').click();
  await logIn(page, 'ann', 'wrong');
  expect(await page.getByRole('alert').textContent()).toContain('Access denied');
  await logIn(page, 'ann', PASSWORD);
  await run(page, 'SELECT CURRENT_USER()');
  await expectCells(page).toEqual(['ann@%']);
  await page.getByRole('link', { name: 'Activity' }).click();
  await page.getByText('takes the PROCESS privilege').waitFor();
  expect(await page.getByRole('table', { name: 'Recent' }).innerText()).not.toContain('root');
  const stored = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage, document.cookie]));
  expect(stored).toContain('CURRENT_USER');
  expect(stored).not.toMatch(
    new RegExp(`${PASSWORD}|${Buffer.from(`ann:${PASSWORD}`).toString('base64').slice(0, 12)}`),
  );
});

test('the page asks for a password once root has one', async () => {
  const { page, root } = app;
  await root.query(`ALTER USER root IDENTIFIED BY '${PASSWORD}'`);
  onTestFinished(async () => void (await root.query("ALTER USER root IDENTIFIED BY ''")));
  await page.reload();
  await page.getByLabel('Password').waitFor();
  expect(await page.getByRole('alert').count()).toBe(0);
  await logIn(page, 'root', PASSWORD);
  await run(page, 'SELECT id FROM shop.orders');
  await expectCells(page).toEqual(['1']);
});

test('a page of another origin can link to the console, but neither post to it nor frame it', async () => {
  const { browser, origin, root } = app;
  const html = `<a href="${origin}/">Console</a><iframe src="${origin}/"></iframe>
    <form method="post" enctype="text/plain" action="${origin}/query">
      <input name="DROP TABLE shop.orders -- "><button>Send</button>
    </form>`;
  await using site = createServer((_request, response) => response.setHeader('content-type', 'text/html').end(html));
  await once(site.listen(0, '127.0.0.1'), 'listening');
  await using page = await browser.newPage();
  const address = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;
  await page.goto(address);
  expect(page.frames()[1].url()).not.toContain(origin);
  const [response] = await Promise.all([page.waitForResponse(`${origin}/query`), button(page, 'Send').click()]);
  expect(response.status()).toBe(403);
  expect((await root.query('SELECT id FROM shop.orders'))[0]).toEqual([{ id: 1 }]);
  await page.goto(address);
  await page.getByRole('link').click();
  await button(page, 'Run').waitFor();
});
