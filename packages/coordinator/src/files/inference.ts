// Finds the types and spellings of a file's raw fields from all of its rows, with one query that the workers share.
import assert from 'node:assert';
import { createHash } from 'node:crypto';
import {
  BIGINT,
  type FileField,
  type FileOptions,
  type FileSource,
  type InferredField,
  JSON_TYPE,
  TEXT,
  withNullable,
} from '@quern/core';
import { concludeFields, spellingOf } from '@quern/functions';
import type { StatementContext } from '../statements/context.ts';
import { singleRow } from '../statements/query.ts';

/** A query's aggregates are one kernel. For thousands of columns, V8 takes minutes and gigabytes to optimise it. */
const COLUMNS_AT_ONCE = 256;
const MAX_KEPT_SURVEYS = 256;
/** By a digest of all that they depend on. The least recently used comes first. */
const surveys = new Map<string, readonly bigint[]>();

async function surveyAtOnce(source: FileSource, context: StatementContext): Promise<bigint[]> {
  const firstId = source.columns.reduce((id, { column }) => Math.max(id, column.id + 1), 0);
  const aggregates = source.columns.map(({ column }, position) => ({
    name: 'field_shapes',
    args: [column],
    distinct: false,
    column: { kind: 'column', id: firstId + position, name: column.name, type: BIGINT } as const,
  }));
  const plan = { kind: 'aggregate', input: source, keys: [], aggregates } as const;
  const columns = aggregates.map(({ column }) => ({ name: column.name, column }));
  const row = await singleRow({ kind: 'query', plan, columns }, context.nested());
  return (row ?? assert.fail('An aggregate gave no row')).map(({ value }) => (typeof value === 'bigint' ? value : 0n));
}

async function survey(source: FileSource, context: StatementContext): Promise<bigint[]> {
  const shapes: bigint[] = [];
  for (let first = 0; first < source.columns.length; first += COLUMNS_AT_ONCE) {
    const columns = source.columns.slice(first, first + COLUMNS_AT_ONCE);
    shapes.push(...(await surveyAtOnce({ ...source, columns }, context)));
  }
  return shapes;
}

async function shapesOf(source: FileSource, context: StatementContext): Promise<readonly bigint[]> {
  const digest = createHash('sha256').update(`${source.maxMalformed}`);
  for (const { file, origins } of source.files) {
    const read = source.columns.map(({ index }) => origins[index]).map((at) => (typeof at === 'number' ? at : null));
    digest.update(JSON.stringify([file.version, file.format, file.columns, file.pieces, read]));
  }
  const key = digest.digest('hex');
  const shapes = surveys.get(key) ?? (await survey(source, context));
  surveys.delete(key);
  surveys.set(key, shapes);
  for (const oldest of surveys.keys().take(Math.max(0, surveys.size - MAX_KEPT_SURVEYS))) surveys.delete(oldest);
  return shapes;
}

/** Where files differ, the kind that assumes the least. */
function rawKindOf({ files }: FileSource, index: number): FileField['raw'] {
  const kinds = new Set(
    files.flatMap(({ file, origins: { [index]: at } }) => (typeof at === 'number' ? [file.columns[at].raw] : [])),
  );
  const [first] = kinds;
  return kinds.size === 1 ? first : 'strings';
}

/** One for each of the source's columns, which must all be raw. */
export async function inferFields(
  source: FileSource,
  options: FileOptions,
  context: StatementContext,
): Promise<InferredField[]> {
  if (source.columns.length === 0) return [];
  const shapes = options.allText ? [] : await shapesOf(source, context);
  const given = spellingOf(source.files[0].file, options);
  const fields = source.columns.map(({ column, index }, position) => ({
    shape: shapes[position] ?? 0n,
    raw: rawKindOf(source, index),
    spelling: { ...given, origin: `column '${column.name}' of '${source.label}'` },
  }));
  return concludeFields(fields).map((field, position) =>
    fields[position].raw === 'json'
      ? { ...field, type: withNullable(options.allText ? TEXT : JSON_TYPE, true) }
      : field,
  );
}
