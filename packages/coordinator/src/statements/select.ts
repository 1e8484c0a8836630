// A SELECT that is a statement of its own, wherever its rows go.
import type { Outcome } from '@quern/mysql';
import { bindQuery } from '@quern/planner';
import type { Select } from '@quern/sql';
import { selectAssigning } from './assigning-select.ts';
import { selectInto } from './assignments.ts';
import type { StatementContext } from './context.ts';
import { exportRows } from './export.ts';
import { select, singleRow } from './query.ts';
import { withoutAssignments } from './row-variables.ts';
import { afterSessionCalls } from './session-calls.ts';

async function discardRow(statement: Select, context: StatementContext): Promise<Outcome> {
  await singleRow(await context.bind(() => bindQuery(statement, context)), context);
  return {};
}

export async function runSelect(written: Select, context: StatementContext): Promise<Outcome> {
  const statement = context.state.variables.limited(await afterSessionCalls(written, context));
  const { into, outfile } = statement;
  const { sendQuery } = context.state;
  if (outfile) return exportRows(statement, outfile, context);
  if (into?.length === 0) return discardRow(statement, context);
  if (into) return selectInto(statement, into, context);
  if (!sendQuery) {
    const assigned = withoutAssignments(statement);
    return assigned ? selectAssigning(assigned, context) : select(statement, context);
  }
  await sendQuery(await context.bind(() => bindQuery(statement, context)), context);
  return {};
}
