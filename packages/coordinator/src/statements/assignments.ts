// SET, and SELECT ... INTO.
import { type Literal, QuernError } from '@quern/core';
import type { Outcome } from '@quern/mysql';
import { bindConstant, bindQuery } from '@quern/planner';
import { hasSubquery, type Select, selectOf, type ValueNode, type VariableAssignment } from '@quern/sql';
import { commitTransaction } from '../transactions/control.ts';
import type { VariableChange } from '../variables/session-variables.ts';
import type { StatementContext } from './context.ts';
import { singleRow } from './query.ts';

async function evaluate(node: ValueNode, context: StatementContext): Promise<Literal | undefined> {
  if (node.kind === 'default') return undefined;
  if (!hasSubquery(node)) return bindConstant(node, context);
  const nested = context.nested();
  return (await singleRow(await nested.bind(() => bindQuery(selectOf([node]), nested)), nested))?.[0];
}

export async function setVariables(
  assignments: readonly VariableAssignment[],
  context: StatementContext,
): Promise<Outcome> {
  const changes: VariableChange[] = [];
  for (const { scope, name, value } of assignments)
    changes.push({ scope, name, value: await evaluate(value, context) });
  const { state } = context;
  const variables = state.variables.with(changes);
  if (variables.autocommit && !state.variables.autocommit) await commitTransaction(context);
  state.variables = variables;
  return {};
}

export async function selectInto(
  select: Select,
  names: readonly string[],
  context: StatementContext,
): Promise<Outcome> {
  const { state } = context;
  const bound = await context.bind(() => bindQuery(select, context));
  if (bound.columns.length !== names.length) {
    throw new QuernError('columnCountMismatch', 'The used SELECT statements have a different number of columns');
  }
  const row = await singleRow(bound, context);
  if (row)
    state.variables = state.variables.with(names.map((name, index) => ({ scope: 'user', name, value: row[index] })));
  else
    state.warnings.push({
      level: 'Warning',
      error: new QuernError('noData', 'No data - zero rows fetched, selected, or processed'),
    });
  return { affectedRows: row ? 1 : 0 };
}
