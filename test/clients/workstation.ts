// Where client programs run: a server, and an empty home folder so that no settings of the user's reach them.
import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll } from 'vitest';
import { startTestServer } from '../support/server.ts';

export const HOST = '127.0.0.1';
const MAX_OUTPUT_BYTES = 256 * 2 ** 20;
const TIMEOUT_MS = 170_000;

/** The path of a file of this folder. */
export const fixture = (name: string): string => join(import.meta.dirname, name);

export class Workstation {
  readonly port: number;
  readonly home: string;

  constructor(port: number, home: string) {
    this.port = port;
    this.home = home;
  }

  /** The flags that MariaDB's programs share. */
  get login(): string[] {
    return ['--no-defaults', '--protocol=tcp', `--host=${HOST}`, `--port=${this.port}`, '--user=root'];
  }

  /** Gives the standard output. Throws, with all the output, if the program fails or is not installed. */
  async run(command: string, args: readonly string[], input: string | Buffer = ''): Promise<Buffer> {
    const running = promisify(execFile)(command, args, {
      cwd: this.home,
      env: { PATH: process.env.PATH, HOME: this.home, LANG: 'C.UTF-8', TZ: 'UTC' },
      encoding: 'buffer',
      maxBuffer: MAX_OUTPUT_BYTES,
      timeout: TIMEOUT_MS,
    });
    // A program that fails leaves its input unread, and its exit code tells of that.
    running.child.stdin?.on('error', () => {}).end(input);
    try {
      return (await running).stdout;
    } catch (error) {
      const { message, stdout } = error as Error & { stdout: Buffer };
      throw new Error(`${message}\n${stdout}`);
    }
  }

  /** Runs one of MariaDB's programs against the server. */
  async tool(command: string, args: readonly string[], input?: string | Buffer): Promise<string> {
    return String(await this.run(command, [...this.login, ...args], input));
  }

  /** Pipes a script to the `mariadb` client, and gives the cells of all its results. */
  async rows(script: string | Buffer, ...args: string[]): Promise<string[][]> {
    const output = await this.tool('mariadb', ['--skip-column-names', ...args], script);
    return output
      .split('\n')
      .slice(0, -1)
      .map((line) => line.split('\t'));
  }
}

/** Lasts, with its server, until the tests of the calling file are over. */
export async function openWorkstation(
  start: () => Promise<{ readonly port: number; close(): Promise<void> }> = startTestServer,
): Promise<Workstation> {
  const [server, home] = await Promise.all([start(), mkdtemp(join(tmpdir(), 'quern-home-'))]);
  afterAll(async () => {
    await server.close();
    await rm(home, { recursive: true });
  });
  return new Workstation(server.port, home);
}
