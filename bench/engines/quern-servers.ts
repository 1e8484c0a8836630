// Where Quern runs: in processes that the benchmark starts, or in a cluster that is already up.
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { QuernProcess } from '../../test/support/quern-process.ts';

export interface Endpoint {
  readonly host: string;
  readonly port: number;
  readonly httpPort?: number;
  readonly password?: string;
}

export interface Server {
  /** Whether the benchmark restarts it, and lets it read this machine's files. */
  readonly isOwn: boolean;
  start(): Promise<Endpoint>;
  stop(): Promise<void>;
  bytesOnDisk(): Promise<number | undefined>;
}

export interface OwnServer extends Server {
  /** Of the first process so far. Only Linux tells. */
  peakResidentBytes(): Promise<number>;
  residentBytes(): Promise<number>;
}

/** `quern serve` on free ports, with its default threads, and its default memory unless one is given. */
export function ownServer(folder: string, importDir: string, workers: number, memory?: string): OwnServer {
  const data = join(folder, 'quern');
  const flags = {
    ...(memory && { memory }),
    data,
    'import-dir': importDir,
    port: 0,
    'rpc-port': 0,
    'http-port': 0,
    workers,
    'log-level': 'warn',
  };
  let running: QuernProcess | undefined;
  async function statusBytes(field: string): Promise<number> {
    const status = await readFile(`/proc/${running?.id}/status`, 'utf8');
    return 1024 * Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1]);
  }
  return {
    isOwn: true,
    async start() {
      running ??= new QuernProcess(['serve', ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`)]);
      return { host: '127.0.0.1', port: await running.mysqlPort(), httpPort: await running.httpPort() };
    },
    async stop() {
      if (running && (await running.stop()) !== 0) console.error(`Quern ended badly:\n${running.output}`);
      running = undefined;
    },
    peakResidentBytes: () => statusBytes('VmHWM'),
    residentBytes: () => statusBytes('VmRSS'),
    async bytesOnDisk() {
      let bytes = 0;
      for (const entry of await readdir(data, { recursive: true, withFileTypes: true })) {
        if (entry.isFile()) bytes += (await stat(join(entry.parentPath, entry.name))).size;
      }
      return bytes;
    },
  };
}

export function runningCluster(endpoint: Endpoint): Server {
  return { isOwn: false, start: async () => endpoint, stop: async () => {}, bytesOnDisk: async () => undefined };
}
