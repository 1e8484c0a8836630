import { type Index, QuernError, type Table, type TableColumn, withNullable } from '@quern/core';
import type { Outcome } from '@quern/mysql';
import { bindIndexes, keyColumnsNamed } from '@quern/planner';
import type { AlterIndexes, IndexDefinition } from '@quern/sql';
import type { StatementContext } from './context.ts';
import { changeTable } from './table-changes.ts';
import { checkUniqueWithin, holdsNull } from './unique-keys.ts';

function without(indexes: readonly Index[], name: string): Index[] {
  const kept = indexes.filter((index) => index.name.toLowerCase() !== name.toLowerCase());
  if (kept.length < indexes.length) return kept;
  throw new QuernError('cannotDropKey', `Can't DROP '${name}'; check that column/key exists`);
}

/** The columns of a new primary key become NOT NULL. */
function columnsUnder(added: readonly IndexDefinition[], { columns, segments }: Table): TableColumn[] {
  const names = added.flatMap(({ kind, parts }) => (kind === 'primary' ? parts.map(({ column }) => column) : []));
  const key = keyColumnsNamed([...new Set(names)], columns);
  return columns.map((column) => {
    if (!key.includes(column)) return column;
    if (holdsNull(segments, column)) {
      throw new QuernError('invalidUseOfNull', `Invalid use of NULL value in '${column.name}', for a PRIMARY KEY`);
    }
    const isNullByDefault = column.default?.kind === 'value' && column.default.value === null;
    return { ...column, type: withNullable(column.type, false), default: isNullByDefault ? undefined : column.default };
  });
}

export async function alterIndexes(
  { table, dropped, added }: AlterIndexes,
  context: StatementContext,
): Promise<Outcome> {
  await changeTable(context.tableNamed(table), context, async (current) => {
    const kept = dropped.reduce<readonly Index[]>(without, current.indexes ?? []);
    const columns = columnsUnder(added, current);
    const indexes = bindIndexes(added, columns, kept);
    for (const index of indexes) {
      if (index.kind !== 'plain' && !kept.includes(index))
        await checkUniqueWithin(current.segments, index, current, context);
    }
    return { kind: 'setIndexes', database: current.database, name: current.name, indexes, columns };
  });
  return { info: 'Records: 0  Duplicates: 0  Warnings: 0' };
}
