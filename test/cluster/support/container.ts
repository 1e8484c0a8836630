// A process of a replayed image, as a container runtime would start it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { onTestFinished } from 'vitest';
import { asUser, type Confinement, confined, type Image } from './image.ts';
import { type Host, run } from './network.ts';

export interface ContainerOptions extends Confinement {
  readonly host: Host;
  readonly command: readonly string[];
}

export class Container {
  output = '';
  /** The exit code, or null after a fatal signal. */
  readonly exited: Promise<number | null>;
  readonly options: ContainerOptions;
  private readonly image: Image;
  private readonly supervisorId?: number;

  constructor(image: Image, options: ContainerOptions) {
    const [command, ...args] = [...options.host.wrapper, ...confined(image, options, options.command)];
    const supervisor = spawn(command, args, { stdio: ['ignore', 'pipe', 'pipe'] });
    for (const stream of [supervisor.stdout, supervisor.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => {
        this.output += text;
      });
    }
    this.image = image;
    this.options = options;
    this.supervisorId = supervisor.pid;
    this.exited = once(supervisor, 'close').then(([code]) => code);
    onTestFinished(async ({ task }) => {
      if (task.result?.state === 'fail') console.error(`${options.command.join(' ')}:\n${this.output.slice(-3000)}`);
      supervisor.kill('SIGKILL');
      await this.exited;
    });
  }

  /** As `docker exec` does. Gives the output, and throws if the command fails. */
  async execute(command: readonly string[]): Promise<string> {
    const entry = ['nsenter', `--target=${await this.processId()}`, '--net', '--mount', '--pid', '--root'];
    return run([...entry, ...asUser(this.image, this.options, command)]);
  }

  async stop(signal: NodeJS.Signals): Promise<number | null> {
    process.kill(await this.processId(), signal);
    return this.exited;
  }

  private async processId(): Promise<number> {
    const id = Number(await readFile(`/proc/${this.supervisorId}/task/${this.supervisorId}/children`, 'utf8'));
    if (!(id > 0)) throw new Error(`The container is not running:\n${this.output}`);
    return id;
  }
}
