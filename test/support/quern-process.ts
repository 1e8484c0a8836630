// A `quern` process, started as a user would start it.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

const LAUNCHER = fileURLToPath(new URL('../../packages/cli/bin/quern.js', import.meta.url));

export class QuernProcess {
  /** The exit code, or null after a fatal signal. Waits for the process's own children too, as they share its output. */
  readonly exited: Promise<number | null>;
  /** Standard output and standard error so far. */
  output = '';
  private readonly child: ChildProcessWithoutNullStreams;

  /** `wrapper` is a command that replaces itself with its further arguments, as `nice` does. */
  constructor(
    args: readonly string[],
    variables: Record<string, string> = {},
    wrapper: readonly string[] = [],
    launcher = LAUNCHER,
  ) {
    const [command, ...rest] = [...wrapper, process.execPath, launcher, ...args];
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('QUERN_'));
    // With an IPC channel, the process ends if the test runner dies.
    this.child = spawn(command, rest, {
      env: { ...Object.fromEntries(inherited), ...variables },
      stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
    }) as ChildProcessWithoutNullStreams;
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        this.output += text;
        this.child.emit('output');
      });
    }
    this.exited = once(this.child, 'close').then(([code]) => code);
  }

  get id(): number | undefined {
    return this.child.pid;
  }

  /** The log records so far. */
  get logs(): Record<string, unknown>[] {
    return (this.output.match(/^{.*}$/gm) ?? []).map((line) => JSON.parse(line));
  }

  /** Throws, with the output, if the process ends first. */
  async waitFor(pattern: RegExp): Promise<RegExpExecArray> {
    let hasExited = false;
    while (true) {
      const match = pattern.exec(this.output);
      if (match) return match;
      if (hasExited) throw new Error(`quern ended without printing ${pattern}:\n${this.output}`);
      hasExited = await Promise.race([once(this.child, 'output').then(() => false), this.exited.then(() => true)]);
    }
  }

  /** Gives it the whole of its standard input. */
  pipeIn(text: string): void {
    this.child.stdin.end(text);
  }

  async mysqlPort(): Promise<number> {
    const [, port] = await this.waitFor(/ -P (\d+) /);
    return Number(port);
  }

  async httpPort(): Promise<number> {
    const [, port] = await this.waitFor(/^HTTP on .*:(\d+)$/m);
    return Number(port);
  }

  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    this.child.kill(signal);
    return this.exited;
  }
}
