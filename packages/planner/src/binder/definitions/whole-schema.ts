// The rules that hold between the parts of a table's definition, however it came about.
import {
  type Column,
  columnIdsIn,
  QuernError,
  type StoredExpression,
  type TableColumn,
  type TableSchema,
} from '@quern/core';
import { asCondition, type SessionContext } from '@quern/functions';
import { checkName, MAX_COLUMNS, positionsOf, tooManyColumns } from '../names.ts';
import { inSessionTime, toStored } from '../stored-values.ts';
import { bindStored } from './stored-expression.ts';

/** The definition alone, without whatever else the object holds. */
export function schemaOf(table: TableSchema): TableSchema {
  const { columns, sortKey, indexes, checks, foreignKeys, nextColumnId, collation, comment } = table;
  const listed = <T>(items: readonly T[] | undefined) => (items?.length ? items : undefined);
  return {
    columns,
    sortKey,
    indexes,
    checks: listed(checks),
    foreignKeys: listed(foreignKeys),
    nextColumnId,
    collation,
    comment,
  };
}

function checkAutoIncrement({ columns, indexes = [] }: TableSchema): void {
  const numbered = columns.filter(({ autoIncrement }) => autoIncrement);
  if (numbered.length < 2 && numbered.every(({ id }) => indexes.some((index) => index.columns.includes(id)))) return;
  const rule = 'there can be only one auto column and it must be defined as a key';
  throw new QuernError('wrongAutoKey', `Incorrect table definition; ${rule}`);
}

/** Binds each expression once, so that a mistake in it fails the definition and not every later write. */
function checkExpressions({ columns, checks = [] }: TableSchema, session: SessionContext): void {
  const positions = new Map(columns.map(({ id }, position) => [id, position]));
  const bind = (stored: StoredExpression, subject: string, kind: 'columnInCheck' | 'badDefaultExpression') =>
    bindStored(stored, session, (id) => {
      const column: TableColumn | undefined = columns[positions.get(id) ?? -1];
      if (!column) throw new QuernError(kind, `${subject} uses a column, hence that column cannot be dropped.`);
      if (column.autoIncrement) {
        const refusal = kind === 'columnInCheck' ? 'checkReadsAutoIncrement' : kind;
        throw new QuernError(refusal, `${subject} cannot refer to an auto-increment column.`);
      }
      const value: Column = { kind: 'column', id, name: column.name, type: column.type };
      return inSessionTime(value, session);
    });
  for (const { name, condition } of checks) asCondition(bind(condition, `Check constraint '${name}'`, 'columnInCheck'));
  for (const [position, { name, type, default: declared }] of columns.entries()) {
    if (declared?.kind !== 'expression') continue;
    const subject = `Default value expression of column '${name}'`;
    toStored(bind(declared.expression, subject, 'badDefaultExpression'), type, session);
    const read = columnIdsIn(declared.expression).map((id) => positions.get(id) ?? 0);
    if (read.some((other) => other >= position && columns[other].default?.kind === 'expression')) {
      const problem = 'cannot refer to itself, or to a later column whose default is an expression';
      throw new QuernError('badDefaultExpression', `${subject} ${problem}.`);
    }
  }
}

export function checkColumnNames(columns: readonly TableColumn[]): void {
  if (columns.length > MAX_COLUMNS) throw tooManyColumns();
  positionsOf(columns);
  for (const { name } of columns) checkName(name, 'column');
}

export function checkedSchema(table: TableSchema, session: SessionContext): TableSchema {
  checkAutoIncrement(table);
  checkExpressions(table, session);
  return schemaOf(table);
}
