// VALUES as a query.
import { type Expression, type Literal, QuernError, type Value } from '@quern/core';
import { castTo, commonType, datedFor } from '@quern/functions';
import { partsOf, type RowList, selectOf } from '@quern/sql';
import { values } from '../nodes.ts';
import type { Environment, Relation } from './environment.ts';
import { bindConstant, evaluate } from './expression.ts';
import { MAX_COLUMNS, tooManyColumns } from './names.ts';
import { bindSelect } from './select.ts';
import { concatenated, resultsOf } from './set-operations.ts';

export const countMismatch = (row: number): QuernError =>
  new QuernError('valueCountMismatch', `Column count doesn't match value count at row ${row + 1}`);

function constantRows(rows: readonly (readonly Literal[])[], { context, statement }: Environment): Relation {
  const columns = rows[0].map((_, index) =>
    statement.factory.create(`column_${index}`, commonType(rows.map((row) => row[index].type))),
  );
  const heldValue = (cell: Expression, index: number): Value => {
    const { type } = columns[index];
    return evaluate(castTo(datedFor(cell, type, context.session), type)).value;
  };
  return {
    plan: values(
      columns,
      rows.map((row) => row.map(heldValue)),
    ),
    columns: resultsOf(columns),
  };
}

export function bindRowList({ rows }: RowList, environment: Environment): Relation {
  if (rows[0].length > MAX_COLUMNS) throw tooManyColumns();
  const mismatch = rows.findIndex((row) => row.length !== rows[0].length);
  if (mismatch >= 0) throw countMismatch(mismatch);
  const readsTables = rows.some((row) =>
    row.flatMap(partsOf).some((part) => part.kind === 'column' || 'select' in part),
  );
  if (readsTables)
    return concatenated(
      rows.map((row) => bindSelect(selectOf(row), environment)),
      environment,
    );
  return constantRows(
    rows.map((row) => row.map((node) => bindConstant(node, environment.context))),
    environment,
  );
}
