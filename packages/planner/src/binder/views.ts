import { QuernError, type View } from '@quern/core';
import { parse } from '@quern/sql';
import type { Environment, Relation } from './environment.ts';
import { bindSelect } from './select.ts';
import { renamed } from './source.ts';

/** The errors that mean that something which the view reads has been dropped or replaced. */
const STALE = new Set(['unknownTable', 'unknownColumn', 'ambiguousColumn', 'columnListMismatch']);

/** A view's query sees nothing of the query that names it. */
export function bindView(view: View, { context, statement, views, depth }: Environment): Relation {
  const label = `${view.database}.${view.name}`;
  if (views.some(({ database, name }) => database === view.database && name === view.name))
    throw new QuernError('viewRecursion', `View '${label}' contains view recursion`);
  const select = parse(view.sql);
  if (select.kind !== 'select') throw new Error(`The view ${label} is not a query`);
  try {
    const environment = { context: context.withinView(view), statement, views: [...views, view], depth };
    return renamed(bindSelect(select, environment), view.columnNames);
  } catch (error) {
    if (!(error instanceof QuernError && STALE.has(error.kind))) throw error;
    throw new QuernError('invalidView', `View '${label}' references invalid table(s) or column(s): ${error.message}`);
  }
}
