import type { WorkerReport } from '@quern/core';
import type { BoundStatement } from '@quern/planner';
import type { StatementContext } from './context.ts';
import { planOf, run } from './query.ts';

/** Runs a plan that writes segments. Those that end up in no commit, transaction or temporary table are removed. */
export async function runWrite(bound: BoundStatement, outer: StatementContext): Promise<WorkerReport[]> {
  // The query's id begins the names of its files, so each run needs its own.
  const context = outer.nested();
  const { queryId, services, state, reply } = context;
  const plan = planOf(bound, context);
  try {
    const reports = await run(plan, context, { onResult: bound.kind === 'write' ? bound.rejecting?.() : undefined });
    reply.signal.throwIfAborted();
    const segments = reports.flatMap((report) => report.segments);
    state.writtenSegments = state.writtenSegments.concat(segments.filter(({ bytes }) => !bytes));
    return reports;
  } catch (error) {
    context.defer(() => services.catalog.discard(queryId));
    throw error;
  }
}
