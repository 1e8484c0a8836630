// Enforces PRIMARY KEY and UNIQUE, with ordinary queries over the segments that could hold a repeated key.
import assert from 'node:assert';
import {
  type Index,
  QuernError,
  type Segment,
  type SegmentStatistics,
  type Table,
  type TableColumn,
} from '@quern/core';
import { groupingKey } from '@quern/functions';
import { bindQuery } from '@quern/planner';
import { textOf } from '../variables/session-variables.ts';
import type { StatementContext } from './context.ts';
import { parseSelect, singleRow } from './query.ts';

const QUOTED_KEY_LENGTH = 192;

interface KeyPart {
  readonly column: TableColumn;
  /** What must be unique, as SQL over the table of this name. */
  readonly valueIn: (table: string) => string;
  /** False where two values can be equal although their bytes differ. */
  readonly isBounded: boolean;
}

function partsOf({ columns, prefixLengths }: Index, table: Table): KeyPart[] {
  return columns.map((id, position) => {
    const { type } = table.columns.find((column) => column.id === id) ?? assert.fail('An index lacks its column');
    const length = prefixLengths?.[position];
    const name = `part${position}`;
    const value = { kind: 'column', id, name, type } as const;
    return {
      column: { id, name, type },
      valueIn: (source) => (length ? `LEFT(${source}.${name}, ${length})` : `${source}.${name}`),
      isBounded: !length && (type.kind !== 'string' || groupingKey(value) === value),
    };
  });
}

function areApart(left: SegmentStatistics, right: SegmentStatistics): boolean {
  const isBelow = ({ bounds, prefixes }: SegmentStatistics, other: SegmentStatistics): boolean =>
    (bounds !== undefined && other.bounds !== undefined && bounds.max < other.bounds.min) ||
    (prefixes !== undefined && other.prefixes !== undefined && Buffer.compare(prefixes.max, other.prefixes.min) < 0);
  return isBelow(left, right) || isBelow(right, left);
}

const mayShareKey = (left: Segment, right: Segment, parts: readonly KeyPart[]): boolean =>
  !parts.some(({ column: { id }, isBounded }) => isBounded && areApart(left.statistics[id], right.statistics[id]));

/** A key with a NULL in it equals no other. */
const withKeys = (segments: readonly Segment[], { columns }: Index): Segment[] =>
  segments.filter(({ statistics, rowCount }) => columns.every((id) => statistics[id].nullCount < rowCount));

export const holdsNull = (segments: readonly Segment[], { id }: TableColumn): boolean =>
  segments.some(({ statistics }) => statistics[id].nullCount > 0);

/** Fails with the key that the query finds. Its tables declare no index, or the planner would trust it. */
async function refuseFound(
  sql: string,
  sources: Readonly<Record<string, readonly Segment[]>>,
  index: Index,
  table: Table,
  context: StatementContext,
): Promise<void> {
  const { id, database } = table;
  const columns = partsOf(index, table).map(({ column }) => column);
  const tables = Object.entries(sources).map(([name, segments]) => ({
    id,
    database,
    name,
    columns,
    sortKey: [],
    segments,
  }));
  // In a zone that sets its clocks back, two instants would look the same.
  const nested = context.nested({ database, timeZone: 'UTC' }, tables);
  const key = await singleRow(bindQuery(parseSelect(sql), nested), nested);
  if (!key) return;
  const entry = key.map(textOf).join('-').slice(0, QUOTED_KEY_LENGTH);
  throw new QuernError('duplicateEntry', `Duplicate entry '${entry}' for key '${table.name}.${index.name}'`);
}

export async function checkUniqueWithin(
  segments: readonly Segment[],
  index: Index,
  table: Table,
  context: StatementContext,
): Promise<void> {
  const added = withKeys(segments, index);
  if (added.reduce((rows, { rowCount }) => rows + rowCount, 0) < 2) return;
  const parts = partsOf(index, table);
  const key = parts.map(({ valueIn }) => valueIn('added')).join();
  const hasNoNull = parts.map(({ column }) => `${column.name} IS NOT NULL`).join(' AND ');
  const sql = `SELECT ${key} FROM added WHERE ${hasNoNull} GROUP BY ${key} HAVING COUNT(*) > 1 LIMIT 1`;
  await refuseFound(sql, { added }, index, table, context);
}

/** The keys of new segments, checked against successive versions of their table. No work is done twice. */
export class KeyCheck {
  private readonly segments: readonly Segment[];
  private readonly context: StatementContext;
  /** How many of the table's segments each index has been checked against. A table only gains them at its end. */
  private readonly checkedCounts = new Map<Index, number>();

  constructor(segments: readonly Segment[], context: StatementContext) {
    this.segments = segments;
    this.context = context;
  }

  async against(table: Table): Promise<void> {
    // A primary key may have been added since the rows were written.
    const emptied = table.columns.find((column) => !column.type.nullable && holdsNull(this.segments, column));
    if (emptied) throw new QuernError('nullNotAllowed', `Column '${emptied.name}' cannot be null`);
    for (const index of table.indexes ?? []) {
      if (index.kind === 'plain') continue;
      const checkedCount = this.checkedCounts.get(index);
      if (checkedCount === undefined) await checkUniqueWithin(this.segments, index, table, this.context);
      await this.checkAbsentFrom(table.segments.slice(checkedCount), index, table);
      this.checkedCounts.set(index, table.segments.length);
    }
  }

  private async checkAbsentFrom(segments: readonly Segment[], index: Index, table: Table): Promise<void> {
    const parts = partsOf(index, table);
    const added = withKeys(this.segments, index);
    const present = withKeys(segments, index).filter((old) => added.some((fresh) => mayShareKey(old, fresh, parts)));
    if (present.length === 0) return;
    const key = parts.map(({ valueIn }) => valueIn('added')).join();
    const isSame = parts.map(({ valueIn }) => `${valueIn('present')} = ${valueIn('added')}`).join(' AND ');
    const sql = `SELECT ${key} FROM present JOIN added ON ${isSame} LIMIT 1`;
    await refuseFound(sql, { present, added }, index, table, this.context);
  }
}
