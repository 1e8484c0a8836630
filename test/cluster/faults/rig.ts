// Nodes on one folder, whose queries a test can hold up or make misbehave. All end with the test.
import { mkdtemp, readdir, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Connection, createConnection } from 'mysql2/promise';
import { onTestFinished, vi } from 'vitest';
import { QuernProcess } from '../../support/quern-process.ts';

export const PATIENCE = { timeout: 40_000, interval: 20 };

const SABOTAGE = new URL('./sabotage.ts', import.meta.url).href;
const BATCH_ROWS = 8192;
export const SLOW_ROW_COUNT = 4096;
/** Has the column `number`, from 0 up. It takes minutes while the brake is on. */
export const SLOW_ROWS = `(SELECT number DIV ${BATCH_ROWS} AS number FROM numbers(${SLOW_ROW_COUNT * BATCH_ROWS})
  WHERE IF(number % ${BATCH_ROWS} = 0, SHA2(CONCAT('dawdle ', number), 512) <> '', FALSE)) AS slow`;
export const SLOW_SUM = `SELECT COUNT(DISTINCT number), SUM(number) FROM ${SLOW_ROWS}`;
export const SLOW_ANSWER = [[SLOW_ROW_COUNT, (SLOW_ROW_COUNT * (SLOW_ROW_COUNT - 1)) / 2]];

export const misbehaving = (misdeed: string): string =>
  `SELECT MAX(SHA2(CONCAT('${misdeed} ', number), 512)) FROM numbers(1000000)`;

export const countOf = (node: QuernProcess, message: string): number =>
  node.logs.filter(({ msg }) => msg === message).length;

export const signal = ({ id }: QuernProcess, name: NodeJS.Signals): boolean => process.kill(Number(id), name);

export class Rig {
  /** For the nodes that start from now on. */
  store?: { readonly data: string; readonly variables: Record<string, string> };
  private readonly folder: string;
  private readonly nodes: QuernProcess[] = [];

  static async create(): Promise<Rig> {
    const rig = new Rig(await mkdtemp(join(tmpdir(), 'quern-faults-')));
    onTestFinished(async () => {
      await Promise.all(rig.nodes.map((node) => node.stop('SIGKILL')));
      await rm(rig.folder, { recursive: true });
    });
    return rig;
  }

  private constructor(folder: string) {
    this.folder = folder;
  }

  serve(...flags: string[]): QuernProcess {
    return this.startFacingClients('serve', ['--threads=2', '--memory=512M', ...flags]);
  }

  async coordinator(...flags: string[]): Promise<[QuernProcess, address: string]> {
    const node = this.startFacingClients('coordinator', flags);
    return [node, (await node.waitFor(/Waiting for a worker on (\S+)\n/))[1]];
  }

  async worker(coordinators: string, ...flags: string[]): Promise<QuernProcess> {
    const node = this.start(['worker', `--coordinator=${coordinators}`, '--threads=2', '--memory=512M', ...flags]);
    await node.waitFor(/joined the cluster/);
    return node;
  }

  /** To the port of the node's `term`th spell as leader, in the database `test`. */
  async connect(node: QuernProcess, term = 1): Promise<Connection> {
    const [, port] = await node.waitFor(new RegExp(`(?:[^]*? -P (\\d+) ){${term}}`, 'y'));
    const options = { user: 'root', rowsAsArray: true, decimalNumbers: true };
    const sql = await createConnection({ host: '127.0.0.1', port: Number(port), ...options });
    sql.on('error', () => sql.destroy());
    await sql.query('CREATE DATABASE IF NOT EXISTS test');
    await sql.query('USE test');
    return sql;
  }

  /** Puts the brake on, starts a statement over `SLOW_ROWS`, and resolves once each of the nodes is at work on it. */
  async holdUp<T>(nodes: readonly QuernProcess[], start: () => Promise<T>): Promise<{ result: Promise<T> }> {
    await writeFile(this.brakePath, '');
    const marks = nodes.map(({ output }) => output.length);
    const result = start();
    result.catch(() => {});
    await vi.waitUntil(() => nodes.every(({ output }, at) => output.includes('dawdling', marks[at])), PATIENCE);
    return { result };
  }

  releaseBrake(): Promise<void> {
    return rm(this.brakePath);
  }

  filesIn(name: string): Promise<string[]> {
    return readdir(join(this.dataDir, name)).catch(() => []);
  }

  async bytesIn(name: string): Promise<number> {
    const files = await Promise.all((await this.filesIn(name)).map((file) => stat(join(this.dataDir, name, file))));
    return files.reduce((sum, { size }) => sum + size, 0);
  }

  get dataDir(): string {
    return join(this.folder, 'data');
  }

  private get brakePath(): string {
    return join(this.folder, 'brake');
  }

  private startFacingClients(command: string, flags: readonly string[]): QuernProcess {
    return this.start([command, '--port=0', '--rpc-port=0', '--http-port=0', '--warm-up=0', ...flags]);
  }

  private start(args: readonly string[]): QuernProcess {
    const variables = { NODE_OPTIONS: `--import=${SABOTAGE} --max-old-space-size=200`, BRAKE_PATH: this.brakePath };
    const node = new QuernProcess([...args, `--data=${this.store?.data ?? this.dataDir}`], {
      ...variables,
      ...this.store?.variables,
    });
    this.nodes.push(node);
    return node;
  }
}
