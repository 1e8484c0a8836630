// Drivers and pools send many queries such as `SELECT 1` and `SELECT @@version LIMIT 1`, which binding has answered.
import { type Chunk, chunkOf, type Value } from '@quern/core';
import type { BoundQuery } from './logical-plan.ts';

export const CONSTANT_ROW = 'constant_row';

/** The result of a query that gives one row of literals, and reads nothing. */
export function constantRowOf({ plan, columns }: BoundQuery, disabled: readonly string[]): Chunk | undefined {
  const top = plan.kind === 'limit' && plan.offset === 0 && plan.count > 0 ? plan.input : plan;
  if (top.kind !== 'project' || top.input.kind !== 'values' || top.input.chunk.rowCount !== 1) return undefined;
  const literals = new Map<number, Value>();
  for (const { column, expression } of top.outputs) {
    if (expression.kind === 'literal') literals.set(column.id, expression.value);
  }
  if (disabled.includes(CONSTANT_ROW) || !columns.every(({ column }) => literals.has(column.id))) return undefined;
  const types = columns.map(({ column }) => column.type);
  return chunkOf(types, [columns.map(({ column }) => literals.get(column.id) ?? null)]);
}
