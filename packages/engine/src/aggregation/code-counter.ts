// Where all keys and arguments are functions of one coded column, only how often each code occurs matters. The rows
// of a segment are counted by code, and each entry that occurred is then aggregated once, with its count as a weight.
import { type AggregateSink, BIGINT, type Column, columnsIn } from '@quern/core';
import { isVolatile } from '@quern/functions';
import type { Batch } from '../pipeline/batch.ts';
import type { StepContext } from '../pipeline/step.ts';
import { extremeColumnOf } from './code-extremes.ts';
import { DirectTable } from './direct-table.ts';
import { GroupLayout } from './group-layout.ts';
import type { PreAggregation } from './pre-aggregation.ts';

/** The array is flushed before a count can outgrow four bytes. */
const COUNT_RANGE = { min: 0n, max: 2n ** 31n - 1n };

/** Gives nothing for other aggregations, or for those that a direct array or the extreme codes do as well. */
export function codeCounter(
  context: StepContext,
  layout: GroupLayout,
  input: Batch,
  target: PreAggregation,
): DirectTable | undefined {
  const expressions = layout.expressionsOf('rows');
  const [column, other] = columnsIn(expressions).values();
  if (column?.type.kind !== 'string' || other || layout.states.arguments.length === 0) return undefined;
  const { keys, aggregates } = layout.sink;
  if (keys.length === 0 && aggregates.every((call) => call.args.length === 0 || extremeColumnOf(call)))
    return undefined;
  if (expressions.some(isVolatile)) return undefined;
  const weight: Column = { kind: 'column', id: column.id + 1, name: 'weight', type: BIGINT };
  const sink: AggregateSink = {
    kind: 'aggregate',
    keys: [{ column, expression: column }],
    aggregates: [{ column: weight, name: 'count', args: [], range: COUNT_RANGE }],
    maxRows: layout.sink.maxRows,
  };
  const inputFrom = (entries: Batch): (() => void) => {
    const add = target.inputFrom(entries, 'rows', weight);
    return () => {
      context.note('dictionary entries aggregated by their counts', entries.count);
      add();
    };
  };
  return DirectTable.for(context, new GroupLayout(context, sink), input, { inputFrom });
}
