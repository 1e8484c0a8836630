import { liveRowCountOf } from '@quern/core';
import type { StatementContext } from '../statements/context.ts';
import { integer, systemTable, text } from './declaration.ts';

const listSegments = ({ snapshot, access }: StatementContext) =>
  snapshot
    .allTables()
    .filter(({ database, name }) => access.rights.has('SELECT', database, name))
    .flatMap((table) => table.segments.map((segment) => ({ table, segment, rows: liveRowCountOf([segment]) })));

export const segments = systemTable(listSegments, {
  database_name: text(({ table }) => table.database),
  table_name: text(({ table }) => table.name),
  segment_id: text(({ segment }) => segment.id),
  row_count: integer(({ rows }) => rows),
  deleted_rows: integer(({ segment, rows }) => segment.rowCount - rows),
  size_bytes: integer(({ segment }) => segment.sizeBytes),
  location: text(({ segment }) => (segment.bytes ? 'log' : 'file')),
});
