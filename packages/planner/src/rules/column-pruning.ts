import { type Column, columnsIn } from '@quern/core';
import { outputColumnsOf, project, values } from '../nodes.ts';
import type { Rule } from '../rule.ts';

/** Gives nothing where every item is used. */
function onlyUsed<Item extends { readonly column: Column }>(
  items: readonly Item[],
  isUsed: (id: number) => boolean,
): Item[] | undefined {
  const used = items.filter(({ column }) => isUsed(column.id));
  return used.length < items.length ? used : undefined;
}

/** A column that nothing reads cannot change the result. A group key can: it decides how many rows there are. */
export const columnPruning: Rule = {
  name: 'column_pruning',
  description: 'Drops the columns, expressions and aggregates that nothing reads',
  apply(plan, { demand }) {
    const isDemanded = (id: number): boolean => demand.columns.has(id);
    switch (plan.kind) {
      case 'scan': {
        const tested = columnsIn(plan.conditions ?? []);
        const columns = onlyUsed(plan.columns, (id) => isDemanded(id) || tested.has(id));
        return columns && { ...plan, columns };
      }
      case 'file': {
        const columns = onlyUsed(plan.columns, isDemanded);
        return columns && { ...plan, columns };
      }
      case 'project': {
        const outputs = onlyUsed(plan.outputs, isDemanded);
        return outputs || plan.outputs.length === 0 ? project(plan.input, outputs ?? []) : undefined;
      }
      case 'aggregate': {
        const aggregates = onlyUsed(plan.aggregates, isDemanded);
        if (aggregates?.length === 0 && plan.keys.length === 0) return values([], [[]]);
        return aggregates && { ...plan, aggregates };
      }
      case 'window': {
        const calls = onlyUsed(plan.calls, isDemanded);
        return calls && (calls.length > 0 ? { ...plan, calls } : plan.input);
      }
      case 'shared': {
        const columns = onlyUsed(plan.columns, isDemanded);
        return columns && { ...plan, columns };
      }
      case 'union':
      case 'expand': {
        const isUsed = plan.columns.map(({ id }) => isDemanded(id));
        if (!isUsed.includes(false)) return undefined;
        const used = <Item>(items: readonly Item[]): Item[] => items.filter((_, index) => isUsed[index]);
        const columns = used(plan.columns);
        if (plan.kind === 'expand') return { ...plan, columns, variants: plan.variants.map(used) };
        return {
          ...plan,
          columns,
          branches: plan.branches.map((branch) => ({ ...branch, columns: used(branch.columns) })),
        };
      }
      case 'join': {
        if (plan.type !== 'mark' && plan.type !== 'single') return undefined;
        const added = plan.mark ? [plan.mark.column] : outputColumnsOf(plan.right);
        return added.some(({ id }) => isDemanded(id)) ? undefined : plan.left;
      }
      default:
        return undefined;
    }
  },
};
