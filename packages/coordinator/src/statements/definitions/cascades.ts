// A change that a foreign key would carry over to other rows is refused, since those rows would silently stay as they are.
import { type ForeignKey, notSupported, type Table, type TableColumn } from '@quern/core';
import type { StatementContext } from '../context.ts';
import { isSameColumn, isSameName } from './foreign-keys.ts';

/** With `foreign_key_checks` off, MySQL does not cascade either. */
export function refuseCascade(
  table: Table,
  change: readonly TableColumn[] | 'delete',
  context: StatementContext,
): void {
  if (context.state.temporaryTables.some(({ id }) => id === table.id)) return;
  const isReached = ({ parentColumns }: ForeignKey): boolean =>
    change === 'delete' || change.some(({ name }) => parentColumns.some((other) => isSameColumn(name, other)));
  for (const child of context.snapshot.allTables()) {
    for (const key of child.foreignKeys ?? []) {
      const action = change === 'delete' ? key.onDelete : key.onUpdate;
      if (!action || action === 'RESTRICT' || action === 'NO ACTION') continue;
      if (!isSameName(key.parent, table) || !isReached(key)) continue;
      if (context.variable('foreign_key_checks', 'session').value === 0n) return;
      throw notSupported(
        `ON ${change === 'delete' ? 'DELETE' : 'UPDATE'} ${action}, which foreign key '${key.name}' of table ` +
          `'${child.name}' asks for. Drop that key, or SET foreign_key_checks = 0 and change that table's rows yourself`,
      );
    }
  }
}
