// A table's definition after ALTER TABLE: what it drops goes first, then the rest follows its columns.
import {
  type Check,
  columnIdsIn,
  type ForeignKey,
  type Index,
  QuernError,
  type Table,
  type TableColumn,
  type TableSchema,
} from '@quern/core';
import type { AlterAction, AlterTable } from '@quern/sql';
import type { BindContext } from '../context.ts';
import { nameKey } from '../names.ts';
import { alteredColumns, cannotDrop, nextColumnIdOf } from './altered-columns.ts';
import { withConstraints } from './table-constraints.ts';
import { indexOver, keyColumnsNamed, renamedIndexes } from './table-indexes.ts';
import { checkedSchema } from './whole-schema.ts';

interface Kept {
  readonly indexes: readonly Index[];
  readonly checks: readonly Check[];
  readonly foreignKeys: readonly ForeignKey[];
}

const unknownCheck = (name: string): QuernError =>
  new QuernError('unknownCheck', `Check constraint '${name}' is not found in the table.`);

function afterAction(kept: Kept, action: AlterAction): Kept {
  if (!('name' in action)) return kept;
  const { indexes, checks, foreignKeys } = kept;
  const isNamed = ({ name }: { name: string }): boolean => nameKey(name) === nameKey(action.name);
  const without = <T extends { name: string }>(items: readonly T[], missing: (name: string) => QuernError): T[] => {
    if (!items.some(isNamed)) throw missing(action.name);
    return items.filter((item) => !isNamed(item));
  };
  switch (action.kind) {
    case 'dropIndex':
      return { ...kept, indexes: without(indexes, cannotDrop) };
    case 'dropCheck':
      return { ...kept, checks: without(checks, unknownCheck) };
    case 'dropForeignKey':
      return { ...kept, foreignKeys: without(foreignKeys, cannotDrop) };
    case 'dropConstraint':
      if (checks.some(isNamed)) return afterAction(kept, { ...action, kind: 'dropCheck' });
      if (foreignKeys.some(isNamed)) return afterAction(kept, { ...action, kind: 'dropForeignKey' });
      if (indexes.find(isNamed)?.kind === 'plain') throw cannotDrop(action.name);
      return afterAction(kept, { ...action, kind: 'dropIndex' });
    case 'enforceCheck': {
      if (!checks.some(isNamed)) throw unknownCheck(action.name);
      const { isEnforced } = action;
      return { ...kept, checks: checks.map((check) => (isNamed(check) ? { ...check, isEnforced } : check)) };
    }
    default:
      return kept;
  }
}

/** As in MySQL, a check goes with its column if it reads no other. */
function following({ indexes, checks, foreignKeys }: Kept, byId: ReadonlyMap<number, TableColumn>): Kept {
  const broken = foreignKeys.find(({ columns }) => !columns.every((id) => byId.has(id)));
  if (broken) {
    throw new QuernError(
      'columnInForeignKey',
      `Cannot drop a column needed in a foreign key constraint '${broken.name}'`,
    );
  }
  const isOrphaned = ({ condition }: Check): boolean => {
    const ids = [...new Set(columnIdsIn(condition))];
    return ids.length === 1 && !byId.has(ids[0]);
  };
  return {
    indexes: indexes.flatMap((index) => indexOver(index, byId) ?? []),
    checks: checks.filter((check) => !isOrphaned(check)),
    foreignKeys,
  };
}

export function bindAlteredSchema(statement: AlterTable, table: Table, context: BindContext): TableSchema {
  const { actions, options } = statement;
  const { indexes = [], checks = [], foreignKeys = [] } = table;
  const kept = actions.reduce(afterAction, { indexes, checks, foreignKeys });
  const primaryKey = kept.indexes.find(({ kind }) => kind === 'primary')?.columns ?? [];
  const { columns, collation } = alteredColumns(statement, table, primaryKey, context);
  const byId = new Map(columns.map((column) => [column.id, column]));
  const renames = actions.filter((action) => action.kind === 'renameIndex');
  const followed = following({ ...kept, indexes: renamedIndexes(kept.indexes, renames, table.name) }, byId);
  // Rows that are sorted by (a, b, c) are in no order of c without b.
  const gap = table.sortKey.findIndex((id) => !byId.has(id));
  const keptSortKey = gap < 0 ? table.sortKey : table.sortKey.slice(0, gap);
  const altered = {
    ...table,
    ...followed,
    columns,
    collation,
    sortKey: options.sortKey ? keyColumnsNamed(options.sortKey, columns).map(({ id }) => id) : keptSortKey,
    nextColumnId: nextColumnIdOf({ columns, nextColumnId: nextColumnIdOf(table) }),
    comment: options.comment ?? table.comment,
  };
  return checkedSchema(withConstraints(altered, statement, context), context.session);
}
