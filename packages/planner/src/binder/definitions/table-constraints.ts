// Adds keys, checks and foreign keys to a table's definition.
import { type Check, type ForeignKey, QuernError, type TableColumn, type TableSchema, withNullable } from '@quern/core';
import {
  type CheckDefinition,
  type Constraints,
  type ForeignKeyDefinition,
  type IndexDefinition,
  partsOf,
} from '@quern/sql';
import type { BindContext } from '../context.ts';
import { checkName, nameKey } from '../names.ts';
import { isChanging } from './changing-functions.ts';
import { bindIndexes, keyColumnsNamed } from './table-indexes.ts';
import { storedFrom } from './written-expression.ts';

export interface NamedSchema extends TableSchema {
  readonly database: string;
  readonly name: string;
}

/** Of checks, and of foreign keys. */
const MAX_CONSTRAINTS = 256;

/** Names the constraints of one kind. One without a name takes the prefix and the next free number. */
function withNames<T extends { readonly name?: string }>(
  definitions: readonly T[],
  present: readonly { readonly name: string }[],
  prefix: string,
  duplicate: (name: string) => QuernError,
): (T & { name: string })[] {
  if (present.length + definitions.length > MAX_CONSTRAINTS) {
    throw new QuernError('tooManyKeys', `Too many constraints specified; max ${MAX_CONSTRAINTS} of a kind allowed`);
  }
  const taken = new Set(present.map(({ name }) => nameKey(name)));
  for (const { name } of definitions) {
    if (name === undefined) continue;
    checkName(name, 'column');
    if (taken.has(nameKey(name))) throw duplicate(name);
    taken.add(nameKey(name));
  }
  let number = 0;
  const nextName = (): string => (taken.has(nameKey(`${prefix}${++number}`)) ? nextName() : `${prefix}${number}`);
  return definitions.map((definition) => ({ ...definition, name: definition.name ?? nextName() }));
}

function bindChecks(definitions: readonly CheckDefinition[], table: NamedSchema, context: BindContext): Check[] {
  const duplicate = (name: string) => new QuernError('duplicateCheck', `Duplicate check constraint name '${name}'.`);
  const named = withNames(definitions, table.checks ?? [], `${table.name}_chk_`, duplicate);
  return named.map(({ name, condition, isEnforced }) => {
    const refuse = (part: string): QuernError =>
      new QuernError('badCheck', `An expression of a check constraint '${name}' contains ${part}`);
    const changing = partsOf(condition.node).find(isChanging);
    if (changing?.kind === 'function') throw refuse(`disallowed function: ${changing.name}`);
    return { name, condition: storedFrom(condition, table, refuse, context.session), isEnforced };
  });
}

function bindForeignKeys(definitions: readonly ForeignKeyDefinition[], table: NamedSchema): ForeignKey[] {
  const duplicate = (name: string) =>
    new QuernError('duplicateForeignKey', `Duplicate foreign key constraint name '${name}'`);
  return withNames(definitions, table.foreignKeys ?? [], `${table.name}_ibfk_`, duplicate).map((definition) => {
    const { name, columns, parent, parentColumns } = definition;
    if (columns.length !== parentColumns.length) {
      const problem = `Incorrect foreign key definition for '${name}'`;
      throw new QuernError('badForeignKey', `${problem}: Key reference and table reference don't match`);
    }
    return {
      ...definition,
      columns: keyColumnsNamed(columns, table.columns).map(({ id }) => id),
      parent: { database: parent.database ?? table.database, name: parent.name },
    };
  });
}

/** As in MySQL, a foreign key brings an index unless one starts with its columns. Migrations drop it by name. */
function withForeignKeyIndex(table: NamedSchema, { name, columns }: ForeignKeyDefinition): NamedSchema {
  const ids = keyColumnsNamed(columns, table.columns).map(({ id }) => id);
  if (table.indexes?.some((index) => ids.every((id, position) => index.columns[position] === id))) return table;
  const index: IndexDefinition = { kind: 'plain', name, parts: columns.map((column) => ({ column })) };
  return { ...table, indexes: bindIndexes([index], table.columns, table.indexes) };
}

/** The columns of a primary key are NOT NULL, unless they are among those that were declared NULL. */
export function withPrimaryKey(
  columns: readonly TableColumn[],
  key: readonly string[],
  declaredNull: readonly string[],
): TableColumn[] {
  const names = new Set(key.map(nameKey)).difference(new Set(declaredNull.map(nameKey)));
  return columns.map((column) => {
    if (!names.has(nameKey(column.name))) return column;
    const isNullByDefault = column.default?.kind === 'value' && column.default.value === null;
    return { ...column, type: withNullable(column.type, false), default: isNullByDefault ? undefined : column.default };
  });
}

export const primaryKeyIn = ({ indexes }: Constraints): string[] =>
  indexes.flatMap(({ kind, parts }) => (kind === 'primary' ? parts.map(({ column }) => column) : []));

export function withConstraints(table: NamedSchema, added: Constraints, context: BindContext): NamedSchema {
  const checks = [...(table.checks ?? []), ...bindChecks(added.checks, table, context)];
  const foreignKeys = [...(table.foreignKeys ?? []), ...bindForeignKeys(added.foreignKeys, table)];
  const indexes = bindIndexes(added.indexes, table.columns, table.indexes);
  return added.foreignKeys.reduce(withForeignKeyIndex, { ...table, indexes, checks, foreignKeys });
}
