// Replays deploy/Dockerfile in a scratch folder. The machine's own programs and this Node stand in for the base image.
import { statSync } from 'node:fs';
import { cp, mkdir, readFile, realpath, writeFile } from 'node:fs/promises';
import { dirname, join, matchesGlob, relative, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { type Host, run } from './network.ts';

export const REPOSITORY = resolve(import.meta.dirname, '../../..');
const BASE_IMAGE = /^node:24-\w+-slim$/;
const BASE_USERS = 'root:x:0:0::/root:/bin/sh\nnode:x:1000:1000::/home/node:/bin/sh\n';
const BASE_GROUPS = 'root:x:0:\nnode:x:1000:\n';
const BASE_PATH = '/opt/node/bin:/usr/sbin:/usr/bin';

export interface Image {
  readonly root: string;
  /** A number, with an optional `:group`. */
  user: string;
  workingDir: string;
  entrypoint: string[];
  command: string[];
  readonly environment: Record<string, string>;
}

export interface Mount {
  readonly source: string;
  readonly target: string;
  readonly isReadOnly: boolean;
}

export interface Confinement {
  readonly mounts: readonly Mount[];
  readonly isRootReadOnly: boolean;
  readonly user: string;
  readonly environment: Readonly<Record<string, string>>;
}

const quote = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

/** Becomes a user without privileges, in the image's folder and with only the given variables. */
export function asUser(image: Image, { user, environment }: Confinement, command: readonly string[]): string[] {
  const [userId, groupId = '0'] = user.split(':');
  const variables = Object.entries({ ...image.environment, ...environment }).map(([name, value]) => `${name}=${value}`);
  const identity = [`--reuid=${userId}`, `--regid=${groupId}`, '--clear-groups', '--no-new-privs', '--pdeathsig=keep'];
  return ['setpriv', ...identity, 'env', '-i', `--chdir=${image.workingDir}`, ...variables, ...command];
}

/** Runs `command` as process 1 of its own namespaces, where the image is the root. It dies with the test runner. */
export function confined(image: Image, confinement: Confinement, command: readonly string[]): string[] {
  const { root } = image;
  const base = [
    { source: '/usr', target: '/usr', isReadOnly: true },
    { source: process.execPath, target: '/opt/node/bin/node', isReadOnly: true },
    ...['null', 'urandom'].map((name) => ({ source: `/dev/${name}`, target: `/dev/${name}`, isReadOnly: false })),
  ];
  const steps = [
    ['mount', '--bind', root, root],
    ...[...base, ...confinement.mounts].flatMap(({ source, target, isReadOnly }) => [
      ['mkdir', '-p', dirname(root + target)],
      [...(statSync(source).isDirectory() ? ['mkdir', '-p'] : ['touch']), root + target],
      ['mount', '--bind', '-o', isReadOnly ? 'ro' : 'rw', source, root + target],
    ]),
    ['mount', '-t', 'proc', 'proc', `${root}/proc`],
    ['mount', '-o', `remount,bind,${confinement.isRootReadOnly ? 'ro' : 'rw'}`, root],
    ['exec', 'chroot', root, ...asUser(image, confinement, command)],
  ];
  const script = steps.map((words) => words.map(quote).join(' ')).join('\n');
  return ['setpriv', '--pdeathsig=KILL', 'unshare', '--mount', '--pid', '--kill-child', 'sh', '-ec', script];
}

/** As in Docker, the last pattern that matches a path or a folder above it decides. */
async function contextFilter(dockerfile: string): Promise<(path: string) => boolean> {
  const patterns = (await readFile(`${dockerfile}.dockerignore`, 'utf8')).split('\n').filter(Boolean);
  // Unlike Docker's, Node's wildcards pass over names that begin with a dot.
  const matches = (path: string, glob: string): boolean =>
    path !== '.' && path !== '' && (matchesGlob(path.replace(/^\./, '_'), glob) || matches(dirname(path), glob));
  return (path) =>
    patterns.findLast((pattern) => matches(relative(REPOSITORY, path), pattern.replace(/^!/, '')))?.startsWith('!') ??
    true;
}

async function layBase(root: string): Promise<void> {
  await run(['install', '-d', '-m', '755', root, ...['etc', 'proc', 'root'].map((name) => join(root, name))]);
  await run(['install', '-d', '-m', '1777', join(root, 'tmp')]);
  await run(['ln', '-s', ...['bin', 'sbin', 'lib', 'lib64'].map((name) => `usr/${name}`), root]);
  await writeFile(join(root, 'etc/passwd'), BASE_USERS);
  await writeFile(join(root, 'etc/group'), BASE_GROUPS);
  await writeFile(join(root, 'etc/nsswitch.conf'), 'hosts: files\n');
}

/** With no network: the packages come from the cache that the checkout's own `npm ci` filled. */
async function runStep(image: Image, step: string): Promise<void> {
  const [, cacheTarget, script] = /^(?:--mount=type=cache,target=(\S+) )?(.*)$/.exec(step) ?? [];
  const setting = async (name: string) => (await run(['npm', 'config', 'get', name])).trim();
  const npm = await realpath((await run(['which', 'npm'])).trim());
  const mounts = [{ source: resolve(npm, '../..'), target: '/opt/node/npm', isReadOnly: true }];
  if (cacheTarget) mounts.push({ source: await setting('cache'), target: cacheTarget, isReadOnly: false });
  const environment = { HOME: '/root', npm_config_offline: 'true', npm_config_registry: await setting('registry') };
  await mkdir(join(image.root, 'opt/node/bin'), { recursive: true });
  await run(['ln', '-sf', '../npm/bin/npm-cli.js', join(image.root, 'opt/node/bin/npm')]);
  const confinement = { mounts, isRootReadOnly: false, user: image.user, environment };
  await run(['unshare', '--net', ...confined(image, confinement, ['sh', '-c', script])]);
}

/** Stands in for a name service: the image's containers, also running ones, find these names from now on. */
export async function publishNames({ root }: Image, names: ReadonlyMap<string, Host>): Promise<void> {
  const lines = [...names].map(([name, { address }]) => `${address} ${name}\n`);
  await writeFile(join(root, 'etc/hosts'), lines.join(''));
}

/** Copies a folder's contents, from the repository or from an earlier stage. */
async function copyStep(image: Image, words: string[], stages: Map<string, Image>, dockerfile: string): Promise<void> {
  const stage = stages.get(words[0].replace('--from=', ''));
  const [source, target] = words.slice(-2);
  const filter = stage ? undefined : await contextFilter(dockerfile);
  const options = { recursive: true, verbatimSymlinks: true, filter };
  await cp(join(stage?.root ?? REPOSITORY, source), join(image.root, image.workingDir, target), options);
}

async function newStage(root: string): Promise<Image> {
  await layBase(root);
  return { root, user: '0', workingDir: '/', entrypoint: [], command: [], environment: { PATH: BASE_PATH } };
}

/** Each stage gets a folder in `scratch`. Throws at an instruction that it cannot replay. */
export async function buildImage(dockerfile: string, scratch: string): Promise<Image> {
  const stages = new Map<string, Image>();
  let image: Image | undefined;
  const lines = (await readFile(dockerfile, 'utf8')).replaceAll(/\\\n\s*/g, '').split('\n');
  for (const line of lines.filter((text) => text && !text.startsWith('#'))) {
    const [instruction, ...words] = line.split(' ');
    const rest = words.join(' ');
    if (instruction === 'FROM' && BASE_IMAGE.test(words[0])) {
      const name = words.at(2) ?? 'image';
      image = await newStage(join(scratch, name));
      stages.set(name, image);
    } else if (!image) throw new Error(`Cannot replay: ${line}`);
    else if (instruction === 'WORKDIR') {
      image.workingDir = rest;
      await mkdir(join(image.root, rest), { recursive: true });
    } else if (instruction === 'COPY') await copyStep(image, words, stages, dockerfile);
    else if (instruction === 'RUN') await runStep(image, rest);
    else if (instruction === 'USER') image.user = rest;
    else if (instruction === 'ENV') Object.assign(image.environment, ...words.map((pair) => parseEnv(pair)));
    else if (instruction === 'ENTRYPOINT') image.entrypoint = JSON.parse(rest);
    else if (instruction === 'CMD') image.command = JSON.parse(rest);
    else if (instruction !== 'EXPOSE') throw new Error(`Cannot replay: ${line}`);
  }
  if (!image) throw new Error('The Dockerfile is empty');
  return image;
}
