// What a client waits for, beside MariaDB: a trivial query, a point query, a large result, and the server's start.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Command } from 'commander';
import { type Connection, createConnection, type RowDataPacket } from 'mysql2/promise';
import { startListeningMariadb } from '../test/support/mariadb-server.ts';
import { QuernProcess } from '../test/support/quern-process.ts';
import { wholeNumberFrom } from './command.ts';
import { startTable } from './report.ts';

interface Server {
  readonly port: number;
  /** A table with the column `number`, from 0 up. */
  numbers(count: number): string;
  /** Gives the function that starts it again on its data. */
  stop(): Promise<() => Promise<void>>;
  close(): Promise<void>;
}

const { rows, calls, rounds, launcher } = new Command('npm run bench:clients --')
  .option('--rows <count>', 'rows in the table', wholeNumberFrom(1), 1_000_000)
  .option('--calls <count>', 'calls of each small query, after as many unmeasured', wholeNumberFrom(1), 5000)
  .option('--rounds <count>', 'reads of the whole table, and starts', wholeNumberFrom(1), 5)
  .option('--launcher <file>', "an installed package's `quern` command (default: this checkout's)")
  .parse()
  .opts<{ rows: number; calls: number; rounds: number; launcher?: string }>();

/** Quern warms up while it is idle after a start. */
const SETTLING_MS = 2000;
const STRIDE = 7919;
const WHOLE_TABLE = 'SELECT * FROM t';

async function startQuern(): Promise<Server> {
  const folder = await mkdtemp(join(tmpdir(), 'quern-bench-'));
  const launch = (port: number) =>
    new QuernProcess(
      ['serve', `--data=${folder}`, `--port=${port}`, '--http-port=0', '--rpc-port=0'],
      {},
      [],
      launcher,
    );
  let server = launch(0);
  const port = await server.mysqlPort();
  return {
    port,
    numbers: (count) => `numbers(${count})`,
    async stop() {
      await server.stop();
      return async () => {
        server = launch(port);
        await server.mysqlPort();
      };
    },
    async close() {
      await server.stop();
      await rm(folder, { recursive: true });
    },
  };
}

const startMariadb = async (): Promise<Server> => ({
  ...(await startListeningMariadb()),
  numbers: (count) => `(SELECT CAST(seq AS SIGNED) AS number FROM seq_0_to_${count - 1}) AS numbers`,
});

const connect = ({ port }: Server): Promise<Connection> =>
  createConnection({ host: '127.0.0.1', port, user: 'root', rowsAsArray: true });

const clientArguments = ({ port }: Server, sql: string): string[] => [
  ...['--no-defaults', '-h127.0.0.1', `-P${port}`, '-uroot', '--default-character-set=utf8mb4'],
  ...['--batch', '--quick', '-e', sql, 'bench'],
];

async function fill(server: Server, connection: Connection): Promise<void> {
  await connection.query('CREATE DATABASE bench');
  await connection.query('USE bench');
  await connection.query(`CREATE TABLE t (
    id INT PRIMARY KEY, amount DECIMAL(12, 2), ratio DOUBLE, day DATE, at DATETIME, c VARCHAR(40))`);
  await connection.query(`INSERT INTO t
    SELECT number, number * 37 % 1000003 / 100, number / 7e0, DATE '2020-01-01' + INTERVAL number % 2000 DAY,
      TIMESTAMP '2020-01-01 00:00:00' + INTERVAL number * 61 SECOND, MD5(number)
    FROM ${server.numbers(rows)}`);
}

async function elapsedMs(run: () => Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  await run();
  return performance.now() - startMs;
}

async function medianOf(count: number, measure: (index: number) => Promise<number>): Promise<number> {
  const times: number[] = [];
  for (let index = 0; index < count; index++) times.push(await measure(index));
  return times.sort((left, right) => left - right)[count >> 1];
}

async function warmMedianMs(count: number, run: (index: number) => Promise<unknown>): Promise<number> {
  for (let index = 0; index < count; index++) await run(count + index);
  return medianOf(count, (index) => elapsedMs(() => run(index)));
}

async function readWholeTable(server: Server): Promise<void> {
  const client = spawn('mariadb', clientArguments(server, WHOLE_TABLE), { stdio: ['ignore', 'ignore', 'inherit'] });
  const [code] = await once(client, 'close');
  if (code !== 0) throw new Error('The mariadb client failed');
}

async function startMs(server: Server): Promise<number> {
  const start = await server.stop();
  return elapsedMs(async () => {
    await start();
    const connection = await connect(server);
    await connection.query('SELECT 1');
    connection.destroy();
  });
}

/** Each server is measured while the other is not running. */
async function measure(start: () => Promise<Server>) {
  const server = await start();
  try {
    const connection = await connect(server);
    await fill(server, connection);
    await setTimeout(SETTLING_MS);
    const readPoint = async (index: number): Promise<void> => {
      const [found] = await connection.execute<RowDataPacket[]>('SELECT c FROM t WHERE id = ?', [
        (index * STRIDE) % rows,
      ]);
      if (found.length !== 1) throw new Error(`A point query gave ${found.length} rows`);
    };
    const times = {
      'SELECT 1': await warmMedianMs(calls, () => connection.query('SELECT 1')),
      'Prepared point query': await warmMedianMs(calls, readPoint),
      [`${rows} rows to the mariadb client`]: await warmMedianMs(rounds, () => readWholeTable(server)),
    };
    await connection.end();
    const sorted = clientArguments(server, `${WHOLE_TABLE} ORDER BY id`);
    const { stdout: text } = await promisify(execFile)('mariadb', sorted, { maxBuffer: Number.POSITIVE_INFINITY });
    return { text, times: { ...times, 'From spawn to first answer': await medianOf(rounds, () => startMs(server)) } };
  } finally {
    await server.close();
  }
}

const quern = await measure(startQuern);
const mariadb = await measure(startMariadb);
if (quern.text !== mariadb.text) throw new Error('The two servers gave different rows');
const printRow = startTable(['Median, in ms', 'Quern', 'MariaDB'], Object.keys(quern.times));
const mariadbTimes = Object.values(mariadb.times);
for (const [index, [name, ms]] of Object.entries(quern.times).entries()) {
  printRow([name, ms.toFixed(3), mariadbTimes[index].toFixed(3)]);
}
