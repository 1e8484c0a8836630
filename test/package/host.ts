// A user's machine: its own Node and npm, and folders outside the checkout.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { cp, mkdir, readdir, writeFile } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import { promisify } from 'node:util';

export const REPOSITORY = resolve(import.meta.dirname, '../..');

/** What `npm run` and the test runner have added, besides where packages come from. */
const ADDED = /^(npm_(?!config_(registry|cache)$)|NODE$|NODE_(OPTIONS|PATH|COMPILE_CACHE|ENV)$|QUERN_|INIT_CWD$)/;

export class Host {
  readonly folder: string;
  readonly environment: NodeJS.ProcessEnv;

  constructor(folder: string) {
    const path = process.env.PATH?.split(delimiter).filter((entry) => !entry.includes('node_modules'));
    const inherited = Object.entries(process.env).filter(([name]) => !ADDED.test(name));
    this.folder = folder;
    this.environment = {
      ...Object.fromEntries(inherited),
      PATH: path?.join(delimiter),
      XDG_CACHE_HOME: join(folder, 'cache'),
      npm_config_prefer_offline: 'true',
    };
  }

  /** Gives the standard output. Throws, with all output, unless the exit code is 0. */
  async run(cwd: string, command: string, ...args: string[]): Promise<string> {
    const { stdout } = await promisify(execFile)(command, args, { cwd, env: this.environment }).catch((error) => {
      throw new Error(`${error.message}\n${error.stdout}`);
    });
    return stdout;
  }

  async newProject(name: string): Promise<string> {
    const project = join(this.folder, name);
    await mkdir(project);
    await writeFile(join(project, 'package.json'), JSON.stringify({ name, private: true, type: 'module' }));
    return project;
  }

  /** A git repository of the working tree as it is now, committed or not. Nothing in it is installed or built. */
  async copyRepository(): Promise<string> {
    const copy = join(this.folder, 'repository');
    const listing = await this.run(REPOSITORY, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
    for (const file of listing.split('\0').filter((name) => name && existsSync(join(REPOSITORY, name)))) {
      await cp(join(REPOSITORY, file), join(copy, file));
    }
    await this.run(copy, 'git', 'init', '--quiet');
    await this.run(copy, 'git', 'add', '--all');
    await this.run(copy, 'git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Copy');
    return copy;
  }

  /** Gives the paths of the tarballs that `npm pack` makes. */
  async pack(checkout: string): Promise<string[]> {
    const destination = join(this.folder, 'packed');
    await mkdir(destination);
    await this.run(checkout, 'npm', 'pack', '--pack-destination', destination);
    return (await readdir(destination)).map((name) => join(destination, name));
  }
}
