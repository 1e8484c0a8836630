// The second half of a build: from the blocks of every thread and worker to one indexed table.
import { type BuildSink, BYTES, rowCountOf, withNullable } from '@quern/core';
import { type Address, forRange, i64 } from '@quern/wasm';
import type { StepContext } from '../pipeline/step.ts';
import type { RowBlock } from '../rows/row-blocks.ts';
import { buildDenseIndex } from './dense-index.ts';
import { buildHashIndex } from './hash-index.ts';
import { buildBitmap, buildBloom, suitsFilterBitmap } from './key-filter.ts';
import { keyPacker, PackedKeys } from './packed-keys.ts';
import { repeatedStrings } from './repeated-strings.ts';
import {
  checkRowCount,
  isOneInteger,
  type JoinTable,
  type KeyFilter,
  type KeyIndex,
  keptOf,
  type TableVector,
} from './table.ts';
import { clearFlags, type TableColumn, tableColumn } from './table-columns.ts';
import { allocateClear, TableRows } from './table-rows.ts';

interface Indexed {
  readonly index: KeyIndex;
  readonly hasRepeats: boolean;
}

function chainAll(context: StepContext, next: Address, rowCount: number): Indexed {
  const chain = context.runtime.kernel('chain all', ['address', 'address'], (rows, count) => {
    forRange(i64(1), count, (row) => rows.at(row, 4).store(4, row.add(1)));
    rows.at(count, 4).store(4, i64(0));
  });
  chain(next, rowCount);
  return { index: { kind: 'all' }, hasRepeats: rowCount > 1 };
}

function* indexKeys(
  context: StepContext,
  { keys }: BuildSink,
  { vector, range }: TableColumn,
  rowCount: number,
  next: Address,
): Generator<void, Indexed> {
  if (!isOneInteger(keys)) {
    const rows = new TableRows(context, vector, BYTES, rowCount);
    return yield* buildHashIndex(context, rows, rows.column, new PackedKeys(keys), next);
  }
  const rows = new TableRows(context, vector, keys[0].expression.type, rowCount);
  const dense = range && context.uses('dense_join_keys') && (yield* buildDenseIndex(context, rows, range, next));
  if (dense) return dense;
  const layout = new PackedKeys([{ expression: rows.column, nullSafe: false }]);
  const [pack, arena] = [keyPacker(context, rows.batch, layout), context.newArena()];
  const records = rows.batch.add('record', withNullable(BYTES, true), () => pack(arena.handle));
  return yield* buildHashIndex(context, rows, records, layout, next);
}

/** `sharedRows` is set where workers will merge their filters, which must then be alike. */
function* filterOf(
  context: StepContext,
  rows: TableRows,
  { range }: TableColumn,
  sharedRows: number | undefined,
): Generator<void, KeyFilter> {
  if (sharedRows === undefined && range && suitsFilterBitmap(range, rows.rowCount)) {
    return { kind: 'bitmap', bitmap: yield* buildBitmap(context, rows, range), range };
  }
  return yield* buildBloom(context, rows, sharedRows ?? rows.rowCount, range);
}

const INDEX_NOTES = {
  all: 'rows without keys',
  array: 'rows indexed by an array',
  ranked: 'rows indexed by their rank in a bitmap',
  hashed: 'rows indexed by the hash of their packed keys',
};

/** Yields now and then. */
export function* buildTable(
  context: StepContext,
  sink: BuildSink,
  blocks: readonly RowBlock[],
  workerCount: number,
): Generator<void, JoinTable> {
  const rowCount = rowCountOf(blocks);
  checkRowCount(rowCount);
  const { columns: keptColumns, types, keyAt } = keptOf(sink);
  const kept: TableColumn[] = [];
  for (const [at, type] of types.entries()) kept.push(yield* tableColumn(context, blocks, at, type));
  const next = context.arena.allocate(4 * (rowCount + 1));
  const { index, hasRepeats } =
    keyAt < 0 ? chainAll(context, next, rowCount) : yield* indexKeys(context, sink, kept[keyAt], rowCount, next);
  context.note(INDEX_NOTES[index.kind], rowCount);

  const sharedRows = sink.distribution === 'partitioned' && workerCount > 1 ? sink.expectedRows : undefined;
  const filters = new Map<number, KeyFilter>();
  for (const { id, type } of sink.filtered) {
    const at = keptColumns.findIndex((column) => column.id === id);
    const { vector, range } = kept[at];
    if (at === keyAt && index.kind === 'ranked' && sharedRows === undefined) {
      filters.set(id, { kind: 'bitmap', bitmap: index.bitmap, range });
    } else
      filters.set(id, yield* filterOf(context, new TableRows(context, vector, type, rowCount), kept[at], sharedRows));
  }
  const columns = sink.columns.map((column, at): TableVector => {
    const { vector } = kept[at];
    const mayRepeat = vector.physical === 'string' && !vector.nulls && context.uses('dictionary_evaluation');
    return { column, vector, repeated: mayRepeat ? repeatedStrings(context, vector, rowCount) : undefined };
  });
  const keyFlags = kept[keyAt]?.vector.nulls;
  return {
    rowCount,
    columns: new Map(columns.map((kept) => [kept.column.id, kept])),
    noRow: clearFlags(context, rowCount),
    index,
    next: hasRepeats ? next : 0,
    hasNullKey: !!keyFlags && context.heap.view(Uint8Array, keyFlags + 1, rowCount).includes(1),
    matched: sink.tracksMatches ? allocateClear(context, rowCount + 1) : 0,
    filters,
  };
}
