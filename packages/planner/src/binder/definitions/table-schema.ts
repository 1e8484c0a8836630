import {
  BYTES,
  collationOf,
  DEFAULT_COLLATION,
  INT,
  MAX_COLUMN_PRECISION,
  MAX_STRING_BYTES,
  notSupported,
  QuernError,
  type SqlType,
  type TableColumn,
  type TableSchema,
  withCollation,
  withNullable,
} from '@quern/core';
import { checkMembers, findScalar } from '@quern/functions';
import type { CreateTable, ExpressionNode } from '@quern/sql';
import type { ResultColumn } from '../../logical-plan.ts';
import type { BindContext } from '../context.ts';
import { bindConstant, evaluate, isNumber } from '../expression.ts';
import { checkName, MAX_COLUMNS, nameKey, positionsOf, tooManyColumns } from '../names.ts';
import { toStored } from '../stored-values.ts';
import { bindIndexes, keyColumnsNamed } from './table-indexes.ts';

type UnnumberedColumn = Omit<TableColumn, 'id'>;

const LITERAL_KINDS: readonly ExpressionNode['kind'][] = ['null', 'number', 'string', 'bits', 'temporal'];
/** The longest CHAR and VARCHAR that a query's result becomes. */
const MAX_RESULT_LENGTH = { fixed: 255, varying: 16_383 };

function bindDefault(node: ExpressionNode, name: string, type: SqlType, context: BindContext): TableColumn['default'] {
  const invalid = (cause?: unknown): QuernError =>
    new QuernError('invalidDefault', `Invalid default value for '${name}'`, { cause });
  if (node.kind === 'function' && findScalar(node.name)?.name === 'now') {
    const now = bindConstant(node, context).type;
    if (type.kind !== 'datetime' || now.kind !== 'datetime' || now.fractionDigits !== type.fractionDigits)
      throw invalid();
    return { kind: 'now' };
  }
  if (!LITERAL_KINDS.includes(node.kind)) throw notSupported('a DEFAULT other than a literal or CURRENT_TIMESTAMP');
  try {
    return {
      kind: 'value',
      value: evaluate(toStored(bindConstant(node, context, isNumber(type)), type, context.session)).value,
    };
  } catch (error) {
    throw error instanceof QuernError ? invalid(error) : error;
  }
}

/** The nearest type that a column can have. */
function storableType(type: SqlType): SqlType {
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

/** A table's column that is selected unchanged keeps its definition. */
function selectedColumn({ name, column: { type }, origin }: ResultColumn): UnnumberedColumn {
  if (!origin) return { name, type: storableType(type) };
  return { name, type: withNullable(origin.type, type.nullable), default: origin.default, comment: origin.comment };
}

/** Columns that are only defined come first, then the selected ones, each under its definition if it has one. */
function bindColumns(statement: CreateTable, selected: readonly ResultColumn[], context: BindContext): TableColumn[] {
  const primaryKey = statement.indexes.find(({ kind }) => kind === 'primary');
  const primaryNames = new Set(primaryKey?.parts.map(({ column }) => nameKey(column)));
  const typeOf = (name: string, type: SqlType): SqlType =>
    primaryNames.has(nameKey(name)) ? withNullable(type, false) : type;
  const defined = statement.columns.map((definition): UnnumberedColumn => {
    const { name, comment, hasOwnCollation, isDeclaredNull } = definition;
    const collated = hasOwnCollation
      ? definition.type
      : withCollation(definition.type, statement.collation ?? DEFAULT_COLLATION);
    const type = isDeclaredNull ? collated : typeOf(name, collated);
    checkMembers(type, name);
    return { name, type, default: definition.default && bindDefault(definition.default, name, type, context), comment };
  });
  const [definedAt, selectedAt] = [positionsOf(defined), positionsOf(selected)];
  const columnOf = (result: ResultColumn): UnnumberedColumn => {
    const position = definedAt.get(nameKey(result.name));
    if (position !== undefined) return defined[position];
    const column = selectedColumn(result);
    return { ...column, type: typeOf(column.name, column.type) };
  };
  const columns = [...defined.filter(({ name }) => !selectedAt.has(nameKey(name))), ...selected.map(columnOf)];
  return columns.map((column, id) => ({ ...column, id }));
}

/** `selected` are the columns of the query in CREATE TABLE ... SELECT. */
export function bindTableSchema(
  statement: CreateTable,
  context: BindContext,
  selected: readonly ResultColumn[] = [],
): TableSchema {
  if (statement.columns.length > MAX_COLUMNS) throw tooManyColumns();
  const columns = bindColumns(statement, selected, context);
  if (columns.length > MAX_COLUMNS) throw tooManyColumns();
  if (columns.length === 0) throw new QuernError('tableWithoutColumns', 'A table must have at least 1 column');
  for (const { name } of columns) checkName(name, 'column');
  const indexes = bindIndexes(statement.indexes, columns);
  const declared = keyColumnsNamed(statement.sortKey, columns).map(({ id }) => id);
  const sortKey = declared.length > 0 ? declared : (indexes.find(({ kind }) => kind === 'primary')?.columns ?? []);
  return { columns, sortKey, indexes, collation: statement.collation, comment: statement.comment };
}
