// The package's entry for programs. It runs in the program's own Node, which may be Node 20, and so starts the server
// as a child process. That also keeps Quern's V8 flags, threads and signal handlers out of the program.
import { fork } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

/** The flags of `quern serve`. A size is a number of bytes or text such as `'4G'`, and a time is text such as `'90s'`. */
export interface ServeOptions {
  /** A folder or `s3://bucket/prefix`, by default `./quern-data`. Each server needs its own. */
  readonly data?: string;
  /** By default 127.0.0.1. */
  readonly host?: string;
  /** For MySQL clients. Like the other ports, it is a free one by default. */
  readonly port?: number;
  readonly httpPort?: number;
  readonly rpcPort?: number;
  /** Worker processes. The default, 0, keeps one worker in the server's process. */
  readonly workers?: number;
  /** For each worker, as are `threads` and `cacheSize`. */
  readonly memory?: number | string;
  readonly threads?: number;
  readonly cacheSize?: number | string;
  readonly tempDir?: string;
  /** The only folder where SQL may read and write files, by default `import` in the data folder. */
  readonly importDir?: string;
  /** The `s3://bucket/prefix` addresses where SQL may read and write. */
  readonly allowS3?: readonly string[];
  readonly rootPasswordFile?: string;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
  readonly requireTls?: boolean;
  /** How far back AS OF TIMESTAMP and UNDROP TABLE reach. */
  readonly retention?: string;
  /** How long running statements may go on after `close()`. */
  readonly drainTime?: string;
  /** In milliseconds. */
  readonly warmUp?: number;
  readonly logLevel?: 'debug' | 'info' | 'warn' | 'error' | 'silent';
}

export interface ServerOptions extends ServeOptions {
  /** Variables to add to the server's environment, such as S3's credentials. */
  readonly env?: Readonly<Record<string, string>>;
  /** Is given each record of the server's log, as a line of JSON. Without it, nothing is logged. */
  readonly onLog?: (line: string) => void;
}

/** Where a server that is ready can be reached. */
export interface Listening {
  readonly host: string;
  /** For MySQL clients. */
  readonly port: number;
  /** For the console and the HTTP interface. */
  readonly httpPort: number;
}

export interface Server extends Listening {
  /** Resolves when the server has ended: with an error if it failed or was killed. */
  readonly closed: Promise<Error | undefined>;
  /** Lets running statements end, and resolves when the server's processes have gone. */
  close(): Promise<void>;
}

const LAUNCHER = fileURLToPath(new URL('../bin/quern.js', import.meta.url));
const FREE_PORTS = ['--port=0', '--http-port=0', '--rpc-port=0'];
const MAX_COMPLAINT_LENGTH = 8192;

function flagsOf(options: ServeOptions): string[] {
  return Object.entries(options).flatMap(([name, value]: [string, unknown]) => {
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    if (value === undefined || value === false) return [];
    return value === true ? [flag] : [value].flat().map((item) => `${flag}=${item}`);
  });
}

/** Leaves out what was meant for the program's own Node, or for a server that is started from a shell. */
const inheritedVariables = () =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(QUERN_|NODE_OPTIONS$)/.test(name)));

/** Resolves when the server takes clients. It runs until it is closed or the program ends, however that happens. */
export async function startServer({ env, onLog, ...options }: ServerOptions = {}): Promise<Server> {
  const flags = flagsOf({ ...options, logLevel: onLog ? options.logLevel : 'silent' });
  const child = fork(LAUNCHER, ['serve', ...FREE_PORTS, ...flags], {
    env: { ...inheritedVariables(), ...env },
    execArgv: [],
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    // Ctrl-C is then the program's to handle, and it can still use the database while it does.
    detached: true,
  });
  let complaint = '';
  if (child.stderr) {
    createInterface(child.stderr).on('line', (line) => {
      if (line.startsWith('{')) onLog?.(line);
      else complaint = `${complaint}${line.replace(/^(quern|error): /, '')}\n`.slice(0, MAX_COMPLAINT_LENGTH);
    });
  }
  // Workers share the pipe, so it closes only when they too have gone.
  const closed = new Promise<Error | undefined>((resolve) => {
    child.on('error', resolve).on('close', (code, signal) => {
      const reason = complaint.trim() || `The server ended (${signal ?? `exit code ${code}`})`;
      resolve(code === 0 ? undefined : new Error(reason));
    });
  });
  const listening = await new Promise<Listening>((resolve, reject) => {
    child.once('message', resolve);
    void closed.then((error) => reject(error ?? new Error('The server was stopped while it was starting')));
  });
  let isClosing = false;
  return {
    ...listening,
    closed,
    async close() {
      // A second signal would cut the statements short.
      if (!isClosing) child.kill();
      isClosing = true;
      await closed;
    },
  };
}
