// Cuts a plan into pipelines. One ends at each aggregate, and where rows must meet on one thread to be ordered or counted.
import type { Fragment, Operator, ScanSource, SegmentReference, Sink, Source } from '@quern/core';
import type { Demand } from './analysis/demand.ts';
import { maxRowsOf } from './analysis/facts.ts';
import type { Aggregate, Limit, Plan, Scan, TopN } from './logical-plan.ts';
import { segmentsOf } from './nodes.ts';

/** A fragment that has no sink yet. */
type Pipeline = Omit<Fragment, 'id' | 'output' | 'sink'>;

/** Rows that are made or already held by one thread stay there, and in order, unless there are more than this. */
const MAX_SINGLE_ROWS = 65_536;

const start = (placement: Fragment['placement'], source: Source): Pipeline => ({ placement, source, operators: [] });

const append = (pipeline: Pipeline, ...operators: Operator[]): Pipeline => ({
  ...pipeline,
  operators: [...pipeline.operators, ...operators],
});

const referencesOf = (scan: Scan): SegmentReference[] => segmentsOf(scan).map(({ id, rowCount }) => ({ id, rowCount }));

function scanSource(scan: Scan): ScanSource {
  const { table, columns, conditions = [], rowId } = scan;
  return { kind: 'scan', table: table.name, segments: referencesOf(scan), columns, conditions, rowId };
}

class FragmentBuilder {
  readonly fragments: Fragment[] = [];

  /** Gives the fragment's id. */
  finish(pipeline: Pipeline, sink: Sink): number {
    return this.fragments.push({ id: this.fragments.length, output: this.fragments.length, ...pipeline, sink }) - 1;
  }

  pipelineOf(plan: Plan, demand: Demand): Pipeline {
    switch (plan.kind) {
      case 'scan':
        return start('parallel', scanSource(plan));
      case 'numbers':
        return start(plan.count <= MAX_SINGLE_ROWS ? 'single' : 'parallel', plan);
      case 'values':
        return start('single', plan);
      case 'file':
        return start('parallel', plan);
    }
    const inputDemand = demand.below(plan);
    const input = this.pipelineOf(plan.input, inputDemand);
    switch (plan.kind) {
      case 'filter':
        return append(input, { kind: 'filter', conditions: plan.conditions });
      case 'project':
        return append(input, { kind: 'project', outputs: plan.outputs });
      case 'expand':
        return append(input, { kind: 'expand', columns: plan.columns, variants: plan.variants });
      case 'fetch': {
        const { rowId, scan } = plan;
        return append(input, { kind: 'fetch', rowId, segments: referencesOf(scan), columns: scan.columns });
      }
      case 'aggregate':
        return this.aggregate(plan, input);
      case 'sort': {
        const columns = [...inputDemand.columns.values()];
        return append(this.gather(input, inputDemand), { kind: 'sort', keys: plan.keys, columns });
      }
      case 'limit':
        return this.limit(plan, input, inputDemand);
      case 'topN':
        return this.topN(plan, input, inputDemand);
    }
  }

  /** Brings the rows to one thread, unless they are on one. Each thread runs `reduce` on its rows first. */
  private gather(input: Pipeline, demand: Demand, ...reduce: Operator[]): Pipeline {
    if (input.placement === 'single') return input;
    const from = this.finish(append(input, ...reduce), { kind: 'gather', columns: [...demand.columns.values()] });
    return start('single', { kind: 'gather', from });
  }

  private aggregate(plan: Aggregate, input: Pipeline): Pipeline {
    const { keys, wanted } = plan;
    const maxRows = maxRowsOf(plan.input);
    const aggregates = plan.aggregates.map(({ column, name, args, range }) => ({ column, name, args, range }));
    const from = this.finish(input, {
      kind: 'aggregate',
      keys,
      aggregates,
      maxRows,
      wanted,
    });
    const isSmall = keys.length === 0 || (input.placement === 'single' && maxRows <= MAX_SINGLE_ROWS);
    return start(isSmall ? 'single' : 'parallel', { kind: 'groups', from });
  }

  private limit({ offset, count, perThread }: Limit, input: Pipeline, demand: Demand): Pipeline {
    const reduce: Operator[] = perThread ? [{ kind: 'limit', offset: 0, count: offset + count }] : [];
    return append(this.gather(input, demand, ...reduce), { kind: 'limit', offset, count });
  }

  private topN({ keys, offset, count }: TopN, input: Pipeline, demand: Demand): Pipeline {
    const best: Operator = { kind: 'sort', keys, columns: [...demand.columns.values()], limit: offset + count };
    const gathered = append(this.gather(input, demand, best), best);
    return offset > 0 ? append(gathered, { kind: 'limit', offset, count }) : gathered;
  }
}

export function buildFragments(plan: Plan, demand: Demand, sink: Sink): Fragment[] {
  const builder = new FragmentBuilder();
  builder.finish(builder.pipelineOf(plan, demand), sink);
  return builder.fragments;
}
