// A server with a freshly built console, and Chromium to look at it.
import { execFileSync } from 'node:child_process';
import type { Connection } from 'mysql2/promise';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, expect } from 'vitest';
import { buildConsole } from '../../scripts/build-console.ts';
import { startTestServer, type TestServer, type TestServerOptions } from '../support/server.ts';

const OFFLINE_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export const PATIENCE = { timeout: 30_000 };

export const launchChromium = (): Promise<Browser> =>
  chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: OFFLINE_FLAGS,
  });

interface ConsoleFixture {
  server: TestServer;
  root: Connection;
  origin: string;
  browser: Browser;
  page: Page;
}

/** Each test gets a new page, which must throw nothing, break no policy and ask nothing of another origin. */
export function useConsole(setUp: readonly string[], options?: TestServerOptions): ConsoleFixture {
  const fixture = {} as ConsoleFixture;
  const faults: string[] = [];
  beforeAll(async () => {
    await buildConsole();
    fixture.server = await startTestServer(options);
    fixture.browser = await launchChromium();
    fixture.origin = `http://127.0.0.1:${await fixture.server.process.httpPort()}`;
    fixture.root = await fixture.server.connect();
    for (const sql of setUp) await fixture.root.query(sql);
  });
  beforeEach(async () => {
    const page = await fixture.browser.newPage({ permissions: ['clipboard-read', 'clipboard-write'] });
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
    page.on('request', (request) => new URL(request.url()).origin !== fixture.origin && faults.push(request.url()));
    await page.goto(fixture.origin);
    fixture.page = page;
  });
  afterEach(async () => {
    await fixture.page.close();
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => Promise.all([fixture.browser?.close(), fixture.server?.close()]));
  return fixture;
}

export const editorOf = (page: Page) => page.getByRole('textbox', { name: 'SQL' });

export const button = (page: Page, name: string | RegExp) => page.getByRole('button', { name, exact: true });

export async function write(page: Page, sql: string): Promise<void> {
  await editorOf(page).press('Control+a');
  // Typing over coloured text makes Chromium try an inline style of its own, which the policy blocks and reports.
  await page.keyboard.press('Delete');
  await page.keyboard.insertText(sql);
}

export async function start(page: Page, sql: string): Promise<void> {
  await write(page, sql);
  await Promise.all([
    page.waitForRequest((request) => request.url().includes('profile=true')),
    page.keyboard.press('Control+Enter'),
  ]);
}

export async function run(page: Page, sql: string): Promise<void> {
  await start(page, sql);
  await button(page, 'Run').waitFor();
}

export const expectCells = (page: Page) => expect.poll(() => page.getByRole('gridcell').allTextContents(), PATIENCE);

export async function logIn(page: Page, user: string, password: string): Promise<void> {
  await page.getByLabel('User').fill(user);
  await page.getByLabel('Password').fill(password);
  await page.keyboard.press('Enter');
}

/** As a file manager does it. */
export async function drop(page: Page, name: string, content: string | Buffer): Promise<void> {
  const dataTransfer = await page.evaluateHandle(
    ({ name, base64 }) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
      return transfer;
    },
    { name, base64: Buffer.from(content).toString('base64') },
  );
  await editorOf(page).dispatchEvent('dragover', { dataTransfer });
  await page.getByText('Drop to load').waitFor();
  await editorOf(page).dispatchEvent('drop', { dataTransfer });
}
