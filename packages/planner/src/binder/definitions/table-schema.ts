// The definition that CREATE TABLE gives.
import {
  BYTES,
  collationOf,
  columnIdsIn,
  INT,
  MAX_COLUMN_PRECISION,
  MAX_STRING_BYTES,
  QuernError,
  type SqlType,
  type Table,
  type TableColumn,
  type TableSchema,
  withCollation,
  withNullable,
} from '@quern/core';
import type { ColumnDefinition, CreateTable } from '@quern/sql';
import type { ResultColumn } from '../../logical-plan.ts';
import { type BindContext, databaseOf } from '../context.ts';
import { MAX_COLUMNS, nameKey, positionsOf, tooManyColumns } from '../names.ts';
import { bindColumn, bindDefault } from './table-columns.ts';
import { primaryKeyIn, withConstraints, withPrimaryKey } from './table-constraints.ts';
import { keyColumnsNamed } from './table-indexes.ts';
import { checkColumnNames, checkedSchema, schemaOf } from './whole-schema.ts';

/** The longest CHAR and VARCHAR that a query's result becomes. */
const MAX_RESULT_LENGTH = { fixed: 255, varying: 16_383 };

/** The nearest type that a column can have. */
export function storableType(type: SqlType): SqlType {
  switch (type.kind) {
    case 'null':
      return { ...BYTES, form: 'fixed', maxLength: 0, nullable: true };
    case 'integer':
      return type.boolean ? withNullable(INT, type.nullable) : type;
    case 'decimal':
      return { ...type, precision: Math.min(type.precision, MAX_COLUMN_PRECISION) };
    case 'string': {
      const text = withCollation(type, collationOf(type));
      const isLong = type.form !== 'large' && type.maxLength > MAX_RESULT_LENGTH[type.form];
      return isLong ? { ...text, form: 'large', maxLength: MAX_STRING_BYTES } : text;
    }
    default:
      return type;
  }
}

/** A table's column that is selected unchanged keeps its definition, but for what ties it to that table. */
function selectedColumn({ name, column: { type }, origin }: ResultColumn, id: number): TableColumn {
  // A file's instants may lie outside the years that a TIMESTAMP holds.
  if (!origin) return { id, name, type: storableType(type.kind === 'datetime' ? { ...type, timestamp: false } : type) };
  const { default: declared, comment, isUnsigned, digits, onUpdateNow } = origin;
  const readsColumns = declared?.kind === 'expression' && columnIdsIn(declared.expression).length > 0;
  const kept = { default: readsColumns ? undefined : declared, comment, isUnsigned, digits, onUpdateNow };
  return { id, name, type: withNullable(origin.type, type.nullable), ...kept };
}

/** Columns that are only defined come first, then the selected ones, each under its definition if it has one. */
function bindColumns(statement: CreateTable, selected: readonly ResultColumn[], context: BindContext): TableColumn[] {
  const { columns: defined, collation } = statement;
  const [definedAt, selectedAt] = [positionsOf(defined), positionsOf(selected)];
  const definitionOf = (name: string): ColumnDefinition | undefined => defined[definedAt.get(nameKey(name)) ?? -1];
  const sources = [
    ...defined.filter(({ name }) => !selectedAt.has(nameKey(name))),
    ...selected.map((result) => definitionOf(result.name) ?? result),
  ];
  const plain = sources.map((source, id) =>
    'column' in source ? selectedColumn(source, id) : bindColumn(source, id, collation, context),
  );
  if (plain.length === 0) throw new QuernError('tableWithoutColumns', 'A table must have at least 1 column');
  checkColumnNames(plain);
  const declaredNull = defined.filter(({ isDeclaredNull }) => isDeclaredNull).map(({ name }) => name);
  const columns = withPrimaryKey(plain, primaryKeyIn(statement), declaredNull);
  const table = { name: statement.table.name, columns };
  return columns.map((column) => {
    const clause = definitionOf(column.name)?.default;
    return clause ? { ...column, default: bindDefault(clause, column, table, context) } : column;
  });
}

/** `selected` are the columns of the query in CREATE TABLE ... SELECT. */
export function bindTableSchema(
  statement: CreateTable,
  context: BindContext,
  selected: readonly ResultColumn[] = [],
): TableSchema {
  if (statement.columns.length > MAX_COLUMNS) throw tooManyColumns();
  const { table, collation, comment } = statement;
  const columns = bindColumns(statement, selected, context);
  const bare = { database: databaseOf(table, context), name: table.name, columns, sortKey: [], collation, comment };
  const schema = withConstraints(bare, statement, context);
  const declared = statement.sortKey && keyColumnsNamed(statement.sortKey, columns).map(({ id }) => id);
  const sortKey = declared ?? schema.indexes?.find(({ kind }) => kind === 'primary')?.columns ?? [];
  return checkedSchema({ ...schema, sortKey }, context.session);
}

/** For a table whose every file will hold every column. */
export const withoutFillers = (schema: TableSchema): TableSchema =>
  schemaOf({ ...schema, columns: schema.columns.map(({ filler, ...column }) => column) });

/** As in MySQL, CREATE TABLE ... LIKE leaves out foreign keys, and gives checks the new table's name. */
export const schemaLike = (original: Table, name: string): TableSchema =>
  withoutFillers({
    ...original,
    checks: original.checks?.map((check, position) => ({ ...check, name: `${name}_chk_${position + 1}` })),
    foreignKeys: undefined,
  });
