// Runs an installed `quern` command, and checks what needs each kind of file in the package.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createConnection } from 'mysql2/promise';
import { expect, onTestFinished } from 'vitest';
import type { Host } from './host.ts';

export interface Installation {
  readonly host: Host;
  readonly cwd: string;
  readonly command: readonly [string, ...string[]];
}

/** The server ends with the test. */
export async function serve({ host, cwd, command }: Installation, flags: string[], variables = {}) {
  const folder = await mkdtemp(join(host.folder, 'server-'));
  const common = ['--port=0', '--http-port=0', '--rpc-port=0', '--memory=1G', `--data=${folder}/data`];
  const child = spawn(command[0], [...command.slice(1), 'serve', ...common, `--import-dir=${folder}`, ...flags], {
    cwd,
    env: { ...host.environment, ...variables },
    // A group of its own can be signalled as a terminal does it, which reaches the server through npx too.
    detached: true,
  });
  const closed = once(child, 'close');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  onTestFinished(async () => {
    if (child.pid && child.exitCode === null) process.kill(-child.pid, 'SIGTERM');
    await closed;
  });
  await expect.poll(() => child.exitCode !== null || / -P \d+ /.test(output), { timeout: 200_000 }).toBe(true);
  expect(output).toMatch(/ -P \d+ /);
  const port = Number(/ -P (\d+) /.exec(output)?.[1]);
  return { folder, port, url: String(/http:\/\/[\d.]+:\d+/.exec(output)) };
}

export async function expectWorkingServer(installation: Installation, flags: string[] = [], variables = {}) {
  const { folder, port, url } = await serve(installation, flags, variables);
  const { host, cwd, command } = installation;
  const file = join(folder, 'sales.csv');
  await writeFile(file, 'city,amount\nOslo,12.50\nPune,7.25\nOslo,3.00\n');
  await host.run(cwd, ...command, 'load', `--port=${port}`, file);
  const count = ['sql', `--port=${port}`, '--format=csv', '--execute=SELECT COUNT(*) AS n FROM quern.sales'];
  expect(await host.run(cwd, ...command, ...count)).toMatch(/^n\r?\n3\r?\n$/);

  const sql = await createConnection({ host: '127.0.0.1', port, user: 'root', database: 'quern', rowsAsArray: true });
  onTestFinished(() => sql.destroy());
  const rowsOf = async (text: string) => (await sql.query(text))[0];
  const totals = [
    ['Oslo', '15.50'],
    ['Pune', '7.25'],
  ];
  for (const source of ['sales', "'out.parquet'", "'out.arrow'"]) {
    if (source !== 'sales') await sql.query(`SELECT * FROM sales INTO OUTFILE ${source}`);
    expect(await rowsOf(`SELECT city, SUM(amount) FROM ${source} GROUP BY 1 ORDER BY 1`)).toEqual(totals);
  }
  const collated = "SELECT COUNT(*) FROM sales WHERE city COLLATE utf8mb4_0900_ai_ci = 'ÓSLO' AND city REGEXP '^O'";
  expect(await rowsOf(collated)).toEqual([[2]]);
  await sql.query('CREATE TABLE many AS SELECT number AS id, MD5(number) AS digest FROM numbers(300000)');
  expect(await rowsOf('SELECT COUNT(*) FROM (SELECT DISTINCT digest FROM many) d')).toEqual([[300_000]]);

  const answer = await fetch(`${url}/query?format=jsonl`, { method: 'POST', body: 'SELECT MAX(id) m FROM quern.many' });
  expect(await answer.json()).toEqual({ m: 299_999 });
  expect(await (await fetch(`${url}/metrics`)).text()).toContain('quern_statements_total');
  const page = await (await fetch(url)).text();
  const assets = Array.from(page.matchAll(/(?:src|href)="([^"]+)"/g), ([, path]) => new URL(path, url));
  expect(assets.map(String)).toContainEqual(expect.stringContaining('.js'));
  for (const asset of assets) expect((await fetch(asset)).status).toBe(200);
}
