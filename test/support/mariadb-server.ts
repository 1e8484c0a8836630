// A temporary MariaDB with Quern's defaults, as the oracle for MySQL's behaviour.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Connection, type ConnectionOptions, createConnection } from 'mysql2/promise';

/** Debian keeps the server outside an ordinary user's PATH. */
const SERVER = '/usr/sbin/mariadbd';
const ORACLE_SETTINGS = [
  '--skip-networking',
  '--innodb-log-file-size=8M',
  '--character-set-server=utf8mb4',
  '--collation-server=utf8mb4_nopad_bin',
  '--skip-character-set-client-handshake',
  '--default-time-zone=+00:00',
  '--innodb-flush-log-at-trx-commit=0',
  // MySQL 8 rounds fractional seconds, where MariaDB by default cuts them.
  '--sql-mode=STRICT_ALL_TABLES,ONLY_FULL_GROUP_BY,NO_ZERO_DATE,NO_ZERO_IN_DATE,ERROR_FOR_DIVISION_BY_ZERO,TIME_ROUND_FRACTIONAL',
];

export interface MariadbServer {
  connect(options: ConnectionOptions): Promise<Connection>;
  /** Shuts it down cleanly, and gives the function that starts it again on its data. */
  stop(): Promise<() => Promise<void>>;
  close(): Promise<void>;
}

/** Resolves when it is ready, with the function that ends it. */
async function launchServer(args: readonly string[]): Promise<(signal: NodeJS.Signals) => Promise<void>> {
  const server = spawn(SERVER, args);
  const exited = once(server, 'close');
  await new Promise<void>((resolve, reject) => {
    let log = '';
    server.stderr.on('data', (text) => {
      log += text;
      if (log.includes('ready for connections')) resolve();
    });
    exited.then(() => reject(new Error(`MariaDB ended:\n${log}`)), reject);
  });
  return async (signal) => {
    server.kill(signal);
    await exited;
  };
}

export async function startMariadb(settings: readonly string[] = ORACLE_SETTINGS): Promise<MariadbServer> {
  const folder = await mkdtemp(join(tmpdir(), 'quern-oracle-'));
  const socketPath = join(folder, 'socket');
  const common = ['--no-defaults', `--datadir=${folder}`, `--user=${userInfo().username}`];
  await promisify(execFile)('mariadb-install-db', [...common, '--auth-root-authentication-method=normal']);
  const launch = () => launchServer([...common, `--socket=${socketPath}`, ...settings]);
  let end = await launch();
  return {
    connect: (options) => createConnection({ socketPath, user: 'root', ...options }),
    async stop() {
      await end('SIGTERM');
      return async () => {
        end = await launch();
      };
    },
    async close() {
      await end('SIGKILL');
      await rm(folder, { recursive: true });
    },
  };
}

/** With the settings that Debian ships, on a free port of the loopback address. */
export async function startListeningMariadb(): Promise<MariadbServer & { readonly port: number }> {
  // MariaDB takes port 0 to mean 3306.
  const placeholder = createServer().listen(0, '127.0.0.1');
  await once(placeholder, 'listening');
  const { port } = placeholder.address() as AddressInfo;
  await once(placeholder.close(), 'close');
  const settings = ['--bind-address=127.0.0.1', `--port=${port}`, '--character-set-server=utf8mb4'];
  return { ...(await startMariadb(settings)), port };
}
