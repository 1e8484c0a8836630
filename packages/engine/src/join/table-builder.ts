// The second half of a build: from the blocks of every thread and worker to one indexed table.
import { type BuildSink, BYTES, rowCountOf, withNullable } from '@quern/core';
import { type Address, forRange } from '@quern/wasm';
import { readBlock } from '../memory/spill-file.ts';
import type { StepContext } from '../pipeline/step.ts';
import type { RowBlock } from '../rows/row-blocks.ts';
import type { StoredBlock } from '../rows/stored-rows.ts';
import { buildDenseIndex } from './dense-index.ts';
import { buildHashIndex } from './hash-index.ts';
import { emptyFilter, fillerOf } from './key-filter.ts';
import { keyPacker, PackedKeys } from './packed-keys.ts';
import { repeatedStrings } from './repeated-strings.ts';
import { isOneInteger, type JoinTable, type KeyFilter, type KeyIndex, keptOf, type TableVector } from './table.ts';
import { clearFlags, type TableColumn, tableColumn } from './table-columns.ts';
import { allocateClearInSteps, STRIDE, TableRows } from './table-rows.ts';

interface Indexed {
  readonly index: KeyIndex;
  readonly hasRepeats: boolean;
}

function* chainAll(context: StepContext, next: Address, rowCount: number): Generator<void, Indexed> {
  const chain = context.runtime.kernel('chain all', ['address', 'address', 'address'], (rows, first, end) => {
    forRange(first, end, (row) => rows.at(row, 4).store(4, row.add(1)));
  });
  for (let first = 1; first < rowCount; first += STRIDE.rows) {
    chain(next, first, Math.min(first + STRIDE.rows, rowCount));
    yield;
  }
  context.heap.fill(next + 4 * rowCount, 4, 0);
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

const INDEX_NOTES = {
  all: 'rows without keys',
  array: 'rows indexed by an array',
  ranked: 'rows indexed by their rank in a bitmap',
  hashed: 'rows indexed by the hash of their packed keys',
};

/** Yields now and then. It makes the sink's runtime filters only if `filtering` is given. */
export function* buildTable(
  context: StepContext,
  sink: BuildSink,
  stored: readonly StoredBlock[],
  filtering?: { readonly sharedRows: number | undefined },
): Generator<void, JoinTable> {
  const rowCount = rowCountOf(stored);
  const { columns: keptColumns, types, keyAt } = keptOf(sink);
  const blocks: RowBlock[] = [];
  for (const block of stored) {
    blocks.push('vectors' in block ? block : readBlock(context, block, types, context.arena));
    yield;
  }
  const kept: TableColumn[] = [];
  for (const [at, type] of types.entries()) kept.push(yield* tableColumn(context, blocks, at, type));
  const next = context.arena.allocate(4 * (rowCount + 1));
  const { index, hasRepeats } =
    keyAt < 0 ? yield* chainAll(context, next, rowCount) : yield* indexKeys(context, sink, kept[keyAt], rowCount, next);
  context.note(INDEX_NOTES[index.kind], rowCount);

  const sharedRows = filtering?.sharedRows;
  const filters = new Map<number, KeyFilter>();
  for (const { id, type } of filtering ? sink.filtered : []) {
    const at = keptColumns.findIndex((column) => column.id === id);
    const { vector, range } = kept[at];
    if (at === keyAt && index.kind === 'ranked' && sharedRows === undefined) {
      filters.set(id, { kind: 'bitmap', bitmap: index.bitmap, range });
    } else {
      const filter = yield* emptyFilter(context, range, rowCount, sharedRows);
      yield* new TableRows(context, vector, type, rowCount).visit(fillerOf(filter));
      filters.set(id, filter);
    }
  }
  const columns = new Map<number, TableVector>();
  for (const [at, column] of sink.columns.entries()) {
    const { vector } = kept[at];
    const mayRepeat = vector.physical === 'string' && !vector.nulls && context.uses('dictionary_evaluation');
    const repeated = mayRepeat ? yield* repeatedStrings(context, vector, rowCount) : undefined;
    columns.set(column.id, { column, vector, repeated });
  }
  const keyFlags = kept[keyAt]?.vector.nulls;
  const hasNullKey = !!keyFlags && context.heap.view(Uint8Array, keyFlags + 1, rowCount).includes(1);
  return {
    rowCount,
    columns,
    noRow: clearFlags(context, rowCount),
    index,
    next: hasRepeats ? next : 0,
    build: { isEmpty: rowCount === 0, hasNullKey },
    matched: sink.tracksMatches ? yield* allocateClearInSteps(context, rowCount + 1) : 0,
    filters,
  };
}
