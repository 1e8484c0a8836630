// The kinds of value that flags take. A flag with a value can also be given as a QUERN_* variable.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseS3Address } from '@quern/coordinator';
import { splitAddress } from '@quern/core';
import { InvalidArgumentError, Option } from 'commander';
import { z } from 'zod';
import { MIN_MEMORY_BYTES } from './resources.ts';

const MAX_PORT = 65_535;
const SIZE = /^(\d+(?:\.\d+)?)([KMG]?)(?:i?B)?$/i;
const DURATION = /^(\d+(?:\.\d+)?)(ms|s|m|h|d)$/;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const HOST_AND_PORT = /^([\w.-]+|\[[\da-f:.]+]):\d+$/i;

export function wholeNumber(min: number, max: number): z.ZodType<number, string> {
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

/** The files from which flags took secrets, which SQL must not reach. */
export const secretPaths = new Set<string>();

function readSecret(path: string, context: z.RefinementCtx): string {
  secretPaths.add(resolve(path));
  try {
    return readFileSync(path, 'utf8').replace(/\r?\n$/, '');
  } catch (error) {
    context.addIssue(error instanceof Error ? error.message : String(error));
    return z.NEVER;
  }
}

export const port = wholeNumber(0, MAX_PORT);
export const host = z.string().regex(/^[\w.:-]+$/, 'Expected a host name or an IP address.');
export const secretFile = z.string().transform(readSecret).pipe(z.string().min(1, 'The file is empty.'));

export const folder = z
  .string()
  .refine((path) => path !== '' && !path.includes('://'), 'Expected the path of a folder.')
  .transform((path) => resolve(path));

export const s3Prefix = z
  .string()
  .refine((text) => parseS3Address(text), 'Expected s3://BUCKET or s3://BUCKET/PREFIX.');

const PLACE_ERROR = 'Expected the path of a folder, or s3://BUCKET/PREFIX.';
/** Servers differ in what they make of an empty step or a backslash in a key. */
const s3Place = z.string().refine((text) => parseS3Address(text) && !/\/\/.*\/\/|\\/.test(text), PLACE_ERROR);
/** Where a database or its backups are. */
export const place = z.union([s3Place, folder], PLACE_ERROR);

export const hostAndPort = z
  .string()
  .regex(HOST_AND_PORT, 'Expected HOST:PORT.')
  .refine((text) => splitAddress(text).port <= MAX_PORT, `Expected a port up to ${MAX_PORT}.`);

export const hostWithOptionalPort = z.union(
  [hostAndPort.transform(splitAddress), z.union([z.hostname(), z.ipv6()]).transform((name) => ({ host: name }))],
  'Expected HOST or HOST:PORT.',
);

const SIZE_ERROR = `Expected a size of at least ${MIN_MEMORY_BYTES / 2 ** 20}M, such as 4G.`;
export const size = z.string().transform(bytesOf).pipe(z.number(SIZE_ERROR).min(MIN_MEMORY_BYTES, SIZE_ERROR));
const CACHE_SIZE_ERROR = 'Expected a size from 0 to 1024G, such as 20G.';
export const cacheSize = z
  .string()
  .transform(bytesOf)
  .pipe(z.number(CACHE_SIZE_ERROR).max(2 ** 40, CACHE_SIZE_ERROR));
export const duration = z
  .string()
  .transform(millisecondsOf)
  .pipe(z.number('Expected 0, or a time such as 90s, 30m, 1h or 7d.'));

export function flag(
  syntax: string,
  description: string,
  schema: z.ZodType<unknown, string>,
  fallback?: string,
): Option {
  const option = new Option(syntax, description).argParser((text) => {
    const { data, error } = schema.safeParse(text);
    if (error) throw new InvalidArgumentError(error.issues[0].message);
    return data;
  });
  option.env(`QUERN_${option.name().toUpperCase().replaceAll('-', '_')}`);
  return fallback === undefined ? option : option.default(schema.parse(fallback), fallback);
}

/** It can be given several times, and its variable holds a list with commas. */
export function listFlag(syntax: string, description: string, schema: z.ZodType<unknown, string>): Option {
  const option = flag(syntax, description, schema);
  const parseItem = option.parseArg;
  return option.argParser((text, earlier: unknown[] = []) => [
    ...earlier,
    ...text.split(',').map((item) => parseItem?.(item, undefined)),
  ]);
}
