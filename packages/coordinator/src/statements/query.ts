// Planning a statement and running it on the cluster: SELECT and EXPLAIN.
import assert from 'node:assert';
import { type Chunk, type Literal, literal, notSupported, QuernError, valueAt, type WorkerReport } from '@quern/core';
import type { Outcome } from '@quern/mysql';
import {
  type BoundStatement,
  bindDelete,
  bindInsert,
  bindQuery,
  bindUpdate,
  explain,
  planStatement,
  type QueryPlan,
} from '@quern/planner';
import { parse, type Select, type Statement } from '@quern/sql';
import type { StatementContext } from './context.ts';
import { sendListing } from './listing.ts';

interface RunOptions {
  /** Without it, the rows are dropped. */
  readonly onResult?: (chunk: Chunk) => Promise<void>;
  readonly profile?: boolean;
}

export const planOf = (bound: BoundStatement, { state, services }: StatementContext): QueryPlan =>
  planStatement(bound, state.variables.settings.disabledOptimizations, services.cluster.workerCount);

export function run(
  { fragments }: QueryPlan,
  context: StatementContext,
  options: RunOptions = {},
): Promise<WorkerReport[]> {
  const { onResult = () => Promise.resolve(), profile = false } = options;
  const { services, queryId, state, reply } = context;
  const settings = { ...state.variables.settings, profile };
  return services.cluster.execute({ queryId, fragments, settings }, onResult, reply.signal);
}

/** For text that is known to be a query. */
export function parseSelect(sql: string): Select {
  const query = parse(sql);
  assert(query.kind === 'select');
  return query;
}

/** Runs a query for the coordinator's own use. It must give one row at most. */
export async function singleRow(
  bound: BoundStatement & { kind: 'query' },
  context: StatementContext,
): Promise<Literal[] | undefined> {
  let row: Literal[] | undefined;
  const onResult = async ({ rowCount, columns }: Chunk): Promise<void> => {
    if (rowCount === 0) return;
    if (row || rowCount > 1) throw new QuernError('tooManyRows', 'Result consisted of more than one row');
    row = bound.columns.map(({ column: { type } }, index) => {
      const value = valueAt(columns[index], 0, type);
      return literal(value instanceof Uint8Array ? new Uint8Array(value) : value, type);
    });
  };
  await run(planOf(bound, context), context, { onResult });
  return row;
}

export async function select(statement: Select, context: StatementContext): Promise<Outcome> {
  const { reply } = context;
  const bound = await context.bind(() => bindQuery(statement, context));
  const plan = planOf(bound, context);
  reply.beginResult(bound.columns.map(({ name, column, origin }) => ({ name, type: column.type, origin })));
  await run(plan, context, { onResult: (chunk) => reply.sendRows(chunk) });
  return {};
}

type Explain = Statement & { kind: 'explain' };

/** A statement that changes several tables has a plan for each. */
function bindExplained(statement: Explain['statement'], context: StatementContext): BoundStatement[] {
  if (statement.kind === 'select') return [bindQuery(statement, context)];
  if (statement.kind === 'insert') return [bindInsert(statement, context)];
  const changes = statement.kind === 'update' ? bindUpdate(statement, context) : bindDelete(statement, context);
  return changes.map(({ bound }) => bound);
}

export async function explainStatement({ statement, analyze }: Explain, context: StatementContext): Promise<Outcome> {
  if (analyze && statement.kind !== 'select') throw notSupported(`EXPLAIN ANALYZE of ${statement.kind.toUpperCase()}`);
  const plans = (await context.bind(() => bindExplained(statement, context))).map((bound) => planOf(bound, context));
  const reports = analyze ? await run(plans[0], context, { profile: true }) : undefined;
  const lines = plans.flatMap((plan) => explain(plan, reports));
  return sendListing({ columns: ['EXPLAIN'], rows: lines.map((line) => [line]) }, context.reply);
}
