import { expect, test } from 'vitest';
import { openShop } from './shop.ts';
import { openTerminal } from './terminal.ts';
import { HOST } from './workstation.ts';

const station = await openShop();
const login = ['--defaults-file=/dev/null', `--host=${HOST}`, `--port=${station.port}`, '--user=root', 'shop'];
const mycli = async (...args: string[]): Promise<string> => String(await station.run('mycli', [...login, ...args]));

test('runs a query', async () => {
  expect(
    await mycli('--csv', '--execute', 'SELECT name, total FROM customers JOIN totals ON id = customer_id ORDER BY 1'),
  ).toBe('"name","total"\n"Ann","10.75"\n"Zoë 😀","9999999999.99"\n');
});

test('describes a table and the server', async () => {
  const output = await mycli('--execute', '\\dt+ orders; status');
  expect(output).toContain('amount\tdecimal(12,2)\tNO');
  expect(output).toMatch(/Current database:\s+shop/);
});

test('completes names in a terminal', async () => {
  await using terminal = await openTerminal(station, ['mycli', ...login]);
  await terminal.waitFor(/shop>/);
  await terminal.type('SELECT * FROM orders WHERE rece');
  // It reads the names in the background, and offers them only at a later key.
  await expect
    .poll(
      async () => {
        const screen = await terminal.screen();
        if (screen.includes('receipt')) return screen;
        await terminal.press('BSpace');
        await terminal.type('e');
        return screen;
      },
      { timeout: 60_000, interval: 1000 },
    )
    .toContain('receipt');
  await terminal.press('Tab');
  await terminal.waitFor(/WHERE receipt/);
  await terminal.type(" = X'00FF27';");
  await terminal.press('Enter');
  await terminal.waitFor(/2024-01-02 03:04:05\.123456 \| paid/);
});
