// A SELECT that is a statement of its own, wherever its rows go.
import type { Outcome } from '@quern/mysql';
import { bindQuery } from '@quern/planner';
import type { Select } from '@quern/sql';
import { afterSleeping } from '../activity/sleep.ts';
import { selectInto } from './assignments.ts';
import type { StatementContext } from './context.ts';
import { exportRows } from './export.ts';
import { select } from './query.ts';

export async function runSelect(written: Select, context: StatementContext): Promise<Outcome> {
  const statement = await afterSleeping(written, context);
  const { into, outfile } = statement;
  const { sendQuery } = context.state;
  if (outfile) return exportRows(statement, outfile, context);
  if (into) return selectInto(statement, into, context);
  if (!sendQuery) return select(statement, context);
  await sendQuery(await context.bind(() => bindQuery(statement, context)), context);
  return {};
}
