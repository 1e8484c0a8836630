// Settles the spellings of a load that may have bad rows, by counting the values that speak against each.
import assert from 'node:assert';
import { BIGINT, type Column, type FileOptions, type FileSource, type Spelling, type SqlType } from '@quern/core';
import { conventionsFor, electSpellings, objectionsIn, shapeOfField, spellingOf } from '@quern/functions';
import type { StatementContext } from '../statements/context.ts';
import { singleRow } from '../statements/query.ts';

/** One for each of the source's columns, which are raw, and are to be read as `types`. */
export async function voteOnSpellings(
  source: FileSource,
  types: readonly SqlType[],
  options: FileOptions,
  context: StatementContext,
): Promise<Spelling[]> {
  let id = source.columns.reduce((next, { column }) => Math.max(next, column.id + 1), 0);
  const newColumn = (name: string, type: SqlType): Column => ({ kind: 'column', id: id++, name, type });
  const outputs = source.columns.map(({ column }) => {
    const expression = shapeOfField(column);
    return { column: newColumn(column.name, expression.type), expression };
  });
  const aggregates = outputs
    .flatMap(({ column }, index) => objectionsIn(column, types[index]))
    .map((objection) => ({ name: 'count', args: [objection], distinct: false, column: newColumn('votes', BIGINT) }));
  const plan = { kind: 'aggregate', input: { kind: 'project', input: source, outputs }, keys: [], aggregates } as const;
  const columns = aggregates.map(({ column }) => ({ name: column.name, column }));
  const row = await singleRow({ kind: 'query', plan, columns }, context.nested());
  const counts = (row ?? assert.fail('An aggregate gave no row')).map(({ value }) => Number(value));
  const objections = types.map((type) => new Map(conventionsFor(type).map((one) => [one, counts.shift() ?? 0])));
  return electSpellings(objections, spellingOf(source.files[0].file, options));
}
