// Every flag of the commands, each of which can also be given as a QUERN_* variable.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseS3Address } from '@quern/coordinator';
import { type Address, splitAddress } from '@quern/rpc';
import { InvalidArgumentError, Option } from 'commander';
import { z } from 'zod';
import { MIN_MEMORY_BYTES } from './resources.ts';

export interface CommonFlags {
  readonly data: string;
  readonly host: string;
  readonly rpcPort: number;
  readonly logLevel: string;
}

interface SecretFlag {
  /** The file's contents. */
  readonly secretFile?: string;
}

export interface ClientFlags extends CommonFlags {
  readonly port: number;
  readonly importDir?: string;
  readonly allowS3?: readonly string[];
  readonly warmUp: number;
  /** In milliseconds. */
  readonly retention: number;
  /** The file's contents. */
  readonly rootPasswordFile?: string;
}

export interface ResourceFlags {
  readonly memory?: number;
  readonly threads?: number;
}

export interface WorkerFlags extends CommonFlags, SecretFlag, ResourceFlags {
  readonly coordinator: string;
  readonly advertise?: Partial<Address>;
}

export type CoordinatorFlags = ClientFlags & SecretFlag;

export interface ServeFlags extends ClientFlags, ResourceFlags {
  readonly workers: number;
}

const MAX_PORT = 65_535;
const MAX_WARM_UP_MS = 60_000;
const MAX_THREADS = 256;
const MAX_LOCAL_WORKERS = 64;
const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'];
const SIZE = /^(\d+(?:\.\d+)?)([KMG]?)(?:i?B)?$/i;
const DURATION = /^(\d+(?:\.\d+)?)(ms|s|m|h|d)$/;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const HOST_AND_PORT = /^([\w.-]+|\[[\da-f:.]+]):\d+$/i;

function wholeNumber(min: number, max: number): z.ZodType<number, string> {
  const error = `Expected a whole number from ${min} to ${max}.`;
  return z.string().regex(/^\d+$/, error).transform(Number).pipe(z.number(error).min(min, error).max(max, error));
}

function bytesOf(size: string): number {
  const [, amount, unit = ''] = SIZE.exec(size) ?? [];
  return Math.floor(Number(amount) * 1024 ** ['', 'K', 'M', 'G'].indexOf(unit.toUpperCase()));
}

function millisecondsOf(duration: string): number {
  const [, amount, unit] = DURATION.exec(duration) ?? [];
  return duration === '0' ? 0 : Math.round(Number(amount) * UNIT_MS[unit]);
}

function readSecret(path: string, context: z.RefinementCtx): string {
  try {
    return readFileSync(path, 'utf8').replace(/\r?\n$/, '');
  } catch (error) {
    context.addIssue(error instanceof Error ? error.message : String(error));
    return z.NEVER;
  }
}

const port = wholeNumber(0, MAX_PORT);
const host = z.string().regex(/^[\w.:-]+$/, 'Expected a host name or an IP address.');
const secretFile = z.string().transform(readSecret).pipe(z.string().min(1, 'The file is empty.'));

const folder = z
  .string()
  .refine((path) => path !== '' && !path.includes('://'), 'Expected the path of a folder.')
  .transform((path) => resolve(path));

const s3Prefix = z.string().refine((text) => parseS3Address(text), 'Expected s3://BUCKET or s3://BUCKET/PREFIX.');

const hostAndPort = z
  .string()
  .regex(HOST_AND_PORT, 'Expected HOST:PORT.')
  .refine((text) => splitAddress(text).port <= MAX_PORT, `Expected a port up to ${MAX_PORT}.`);

const hostWithOptionalPort = z.union(
  [hostAndPort.transform(splitAddress), z.union([z.hostname(), z.ipv6()]).transform((name) => ({ host: name }))],
  'Expected HOST or HOST:PORT.',
);

const SIZE_ERROR = `Expected a size of at least ${MIN_MEMORY_BYTES / 2 ** 20}M, such as 4G.`;
const size = z.string().transform(bytesOf).pipe(z.number(SIZE_ERROR).min(MIN_MEMORY_BYTES, SIZE_ERROR));
const duration = z
  .string()
  .transform(millisecondsOf)
  .pipe(z.number('Expected 0, or a time such as 90s, 30m, 1h or 7d.'));

function flag(syntax: string, description: string, schema: z.ZodType<unknown, string>, fallback?: string): Option {
  const option = new Option(syntax, description).argParser((text) => {
    const { data, error } = schema.safeParse(text);
    if (error) throw new InvalidArgumentError(error.issues[0].message);
    return data;
  });
  option.env(`QUERN_${option.name().toUpperCase().replaceAll('-', '_')}`);
  return fallback === undefined ? option : option.default(schema.parse(fallback), fallback);
}

/** It can be given several times, and its variable holds a list with commas. */
function listFlag(syntax: string, description: string, schema: z.ZodType<unknown, string>): Option {
  const option = flag(syntax, description, schema);
  const parseItem = option.parseArg;
  return option.argParser((text, earlier: unknown[] = []) => [
    ...earlier,
    ...text.split(',').map((item) => parseItem?.(item, undefined)),
  ]);
}

const commonFlags = (rpcPort: string): Option[] => [
  flag('--data <folder>', "the database's folder, which all nodes share", folder, './quern-data'),
  flag('--host <address>', 'the address to listen on', host, '127.0.0.1'),
  flag('--rpc-port <port>', 'the port for other nodes; 0 picks a free one', port, rpcPort),
  flag('--log-level <level>', LOG_LEVELS.join(', '), z.enum(LOG_LEVELS), 'info'),
];

const resourceFlags = [
  flag('--memory <size>', "each worker's memory, such as 4G (default: a share of the machine's)", size),
  flag('--threads <count>', "each worker's threads (default: a share of the cores)", wholeNumber(1, MAX_THREADS)),
];

const secretFlag = flag('--secret-file <file>', "holds the secret that a cluster's nodes share", secretFile);

const clientFlags = [
  flag('--port <port>', 'the port for MySQL clients; 0 picks a free one', port, '3307'),
  ...commonFlags('9307'),
  flag('--root-password-file <file>', "holds root's password", secretFile),
  flag(
    '--import-dir <folder>',
    'the only place where SQL may read and write files (default: import in the data folder)',
    folder,
  ),
  listFlag('--allow-s3 <prefix>', 'an s3://bucket/prefix where SQL may read and write; repeatable', s3Prefix),
  flag('--retention <time>', 'how far back AS OF TIMESTAMP and UNDROP TABLE reach', duration, '1h'),
  flag(
    '--warm-up <ms>',
    'time spent compiling the query paths before the port opens',
    wholeNumber(0, MAX_WARM_UP_MS),
    '1000',
  ),
];

export const COORDINATOR_FLAGS = [...clientFlags, secretFlag];

export const WORKER_FLAGS = [
  flag('--coordinator <host:port>', "the coordinator's RPC address", hostAndPort).makeOptionMandatory(),
  ...commonFlags('0'),
  secretFlag,
  flag('--advertise <host[:port]>', 'where other workers reach this one', hostWithOptionalPort),
  ...resourceFlags,
];

export const SERVE_FLAGS = [
  flag('--workers <count>', 'worker processes; 0 keeps one in this process', wholeNumber(0, MAX_LOCAL_WORKERS), '0'),
  ...clientFlags,
  ...resourceFlags,
];
