import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createConnection } from 'mysql2/promise';
import { expect, onTestFinished, test } from 'vitest';
import { rowsOf } from '../../../test/support/client.ts';
import { QuernProcess } from '../../../test/support/quern-process.ts';

test("the demo fills its sample once, and leaves a user's changes and tables alone", async () => {
  const data = await mkdtemp(join(tmpdir(), 'quern-demo-'));
  onTestFinished(() => rm(data, { recursive: true }));
  const start = (): QuernProcess => {
    const flags = ['--rows=20000', `--data=${data}`, '--port=0', '--http-port=0', '--warm-up=0', '--threads=1'];
    const demo = new QuernProcess(['demo', ...flags], { NO_COLOR: '1' });
    onTestFinished(async () => void (await demo.stop('SIGKILL')));
    return demo;
  };
  const connect = async (demo: QuernProcess) =>
    createConnection({
      host: '127.0.0.1',
      port: await demo.mysqlPort(),
      user: 'root',
      database: 'demo',
      rowsAsArray: true,
    });

  const first = start();
  const client = await connect(first);
  expect(first.output).toContain('Filling demo.orders: 20,000 rows in');
  expect(first.output.match(/┘\n\d+ rows in /g)).toHaveLength(3);
  expect(first.output).toContain(`Console:  http://127.0.0.1:${await first.httpPort()}\n`);
  expect(
    await rowsOf(
      client,
      `SELECT COUNT(DISTINCT id), COUNT(DISTINCT country), MAX(ordered_at) < CURRENT_DATE, AVG(product_id <= 100) > 0.3
       FROM orders`,
    ),
  ).toEqual([[20_000, 12, 1, 1]]);
  await client.query('DELETE FROM orders WHERE id > 5');
  await client.end();
  expect(await first.stop('SIGINT')).toBe(0);

  const second = start();
  const later = await connect(second);
  expect(second.output).toContain('Reusing demo.orders: 5 rows\n');
  await later.query('CREATE OR REPLACE TABLE orders AS SELECT 1 AS mine');
  await later.end();
  await second.stop();

  const third = start();
  expect(await third.exited).toBe(1);
  expect(third.output).toContain('quern: demo.orders exists and is not the sample. Choose another --data\n');
});
