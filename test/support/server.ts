// A real `quern serve` on free ports, for tests that go through a MySQL client.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Connection, type ConnectionOptions, createConnection } from 'mysql2/promise';
import { QuernProcess } from './quern-process.ts';

export interface TestServerOptions {
  /** 0 or absent: one process. */
  readonly workers?: number;
  /** Outlives the server, unlike the temporary folder that is used without it. */
  readonly dataDir?: string;
  readonly importDir?: string;
  readonly threads?: number;
  /** Further flags of `quern serve`, which take precedence. */
  readonly flags?: readonly string[];
  /** Added to its environment. */
  readonly variables?: Record<string, string>;
  /** See `QuernProcess`. */
  readonly wrapper?: readonly string[];
}

export interface TestServer {
  readonly port: number;
  readonly dataDir: string;
  readonly importDir: string;
  /** For its logs, and for `stop('SIGKILL')`. */
  readonly process: QuernProcess;
  connect(options?: ConnectionOptions): Promise<Connection>;
  /** Also closes the connections. */
  close(): Promise<void>;
}

export async function startTestServer(options: TestServerOptions = {}): Promise<TestServer> {
  const { workers = 0, threads = 2, flags = [] } = options;
  const dataDir = options.dataDir ?? (await mkdtemp(join(tmpdir(), 'quern-test-')));
  const importDir = options.importDir ?? join(dataDir, 'import');
  const imports = dataDir.startsWith('s3://') && !options.importDir ? {} : { 'import-dir': importDir };
  const settings = { data: dataDir, ...imports, port: 0, 'rpc-port': 0, workers, threads, memory: '2G' };
  const args = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
  const process = new QuernProcess(
    ['serve', '--warm-up=0', '--http-port=0', ...args, ...flags],
    options.variables,
    options.wrapper,
  );
  const port = await process.mysqlPort();
  const connections: Connection[] = [];
  return {
    port,
    dataDir,
    importDir,
    process,
    async connect(connectionOptions) {
      const connection = await createConnection({ host: '127.0.0.1', port, user: 'root', ...connectionOptions });
      connections.push(connection);
      return connection;
    },
    async close() {
      for (const connection of connections) connection.destroy();
      await process.stop();
      if (!options.dataDir) await rm(dataDir, { recursive: true, force: true });
    },
  };
}
