// Lets several parts of a plan read one run of a subplan.
import { BOOLEAN, type Column, type Expression, mapArguments } from '@quern/core';
import type { ColumnFactory, Plan, Shared } from '../logical-plan.ts';
import { mapExpressions, mapInputs, outputColumnsOf } from '../nodes.ts';
import { copyOf } from './building.ts';

/** The new column for each id. */
export type Renames = ReadonlyMap<number, Column>;

/** A reference keeps its own type, which says whether a join beneath it adds NULLs. */
export function renamed(column: Column, renames: Renames): Column {
  const replacement = renames.get(column.id);
  return replacement ? { ...column, id: replacement.id } : column;
}

export const renamedIn = (expression: Expression, renames: Renames): Expression =>
  expression.kind === 'column'
    ? renamed(expression, renames)
    : mapArguments(expression, (argument) => renamedIn(argument, renames));

/** Renames what the node itself reads. */
export const renameReads = <Node extends Plan>(plan: Node, renames: Renames): Node =>
  mapExpressions(plan, (expression) => renamedIn(expression, renames)) as Node;

function renameMade(plan: Plan, renames: Renames): Plan {
  const item = <Item extends { readonly column: Column }>(made: Item): Item => ({
    ...made,
    column: renamed(made.column, renames),
  });
  switch (plan.kind) {
    case 'scan':
      return { ...plan, columns: plan.columns.map(item), rowId: plan.rowId && renamed(plan.rowId, renames) };
    case 'file':
      return { ...plan, columns: plan.columns.map(item) };
    case 'shared':
      return { ...plan, columns: plan.columns.map(item) };
    case 'numbers':
      return item(plan);
    case 'values':
    case 'expand':
    case 'union':
      return { ...plan, columns: plan.columns.map((column) => renamed(column, renames)) };
    case 'recursion':
      return {
        ...plan,
        columns: plan.columns.map((column) => renamed(column, renames)),
        distinctBy: plan.distinctBy?.map((key) => renamedIn(key, renames)),
      };
    case 'project':
      return { ...plan, outputs: plan.outputs.map(item) };
    case 'aggregate':
      return { ...plan, keys: plan.keys.map(item), aggregates: plan.aggregates.map(item) };
    case 'window':
      return { ...plan, calls: plan.calls.map(item) };
    case 'join':
      return plan.mark ? { ...plan, mark: item(plan.mark) } : plan;
    default:
      return plan;
  }
}

export function renameOutputs(plan: Plan, renames: Renames): Plan {
  // A definition's columns are seen only through its readers.
  const inputs = mapInputs(plan, (input, index) =>
    plan.kind === 'share' && index === 0 ? input : renameOutputs(input, renames),
  );
  return renameMade(renameReads(inputs, renames), renames);
}

/** A reader of the same columns under new ids. */
export function anotherReader(reader: Shared, columns: ColumnFactory): [Shared, Renames] {
  const read = reader.columns.map(({ column, source }) => ({ column: copyOf(column, columns), source }));
  const copies = new Map(reader.columns.map(({ column }, index) => [column.id, read[index].column]));
  return [{ ...reader, columns: read }, copies];
}

export const newShareId = (columns: ColumnFactory): number => columns.create('share', BOOLEAN).id;

/** Turns a plan into a share's definition, and a reader that gives the plan's columns under their present ids. */
export function splitIntoShare(plan: Plan, columns: ColumnFactory) {
  const read = outputColumnsOf(plan).map((column) => ({ column, source: copyOf(column, columns) }));
  const sources: Renames = new Map(read.map(({ column, source }) => [column.id, source]));
  const reader: Shared = { kind: 'shared', id: newShareId(columns), columns: read };
  return { definition: renameOutputs(plan, sources), reader };
}
