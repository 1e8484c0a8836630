import { type Index, QuernError } from '@quern/core';
import type { Outcome } from '@quern/mysql';
import { bindIndexes } from '@quern/planner';
import type { AlterIndexes } from '@quern/sql';
import type { StatementContext } from './context.ts';
import { changeTable } from './table-changes.ts';
import { checkUniqueWithin } from './unique-keys.ts';

function without(indexes: readonly Index[], name: string): Index[] {
  const kept = indexes.filter((index) => index.name.toLowerCase() !== name.toLowerCase());
  if (kept.length < indexes.length) return kept;
  throw new QuernError('cannotDropKey', `Can't DROP '${name}'; check that column/key exists`);
}

export async function alterIndexes(
  { table, dropped, added }: AlterIndexes,
  context: StatementContext,
): Promise<Outcome> {
  await changeTable(context.tableNamed(table), context, async (current) => {
    const kept = dropped.reduce<readonly Index[]>(without, current.indexes ?? []);
    const indexes = bindIndexes(added, current.columns, kept);
    for (const index of indexes) {
      if (index.kind !== 'plain' && !kept.includes(index))
        await checkUniqueWithin(current.segments, index, current, context);
    }
    return { kind: 'setIndexes', database: current.database, name: current.name, indexes };
  });
  return { info: 'Records: 0  Duplicates: 0  Warnings: 0' };
}
