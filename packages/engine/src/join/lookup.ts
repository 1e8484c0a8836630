// Finds, for each live row of a batch, the first row of a table that has its keys.
import type { JoinKey } from '@quern/core';
import { intOf } from '@quern/functions';
import {
  type Address,
  type Arena,
  BLOCK_ROWS,
  type Dictionary,
  type I32,
  type I64,
  i32,
  type Vector,
  vectorFrom,
  type Width,
} from '@quern/wasm';
import { computation } from '../compiler/computation.ts';
import { rowKernel } from '../compiler/dictionary-evaluation.ts';
import type { Row, Rows } from '../compiler/row-kernel.ts';
import { selectRows } from '../operators/row-filter.ts';
import type { Batch } from '../pipeline/batch.ts';
import type { StepContext } from '../pipeline/step.ts';
import { denseParameters, emitDenseSlot } from './dense-index.ts';
import { hashLookup } from './hash-lookup.ts';
import { selectLive } from './live-rows.ts';
import type { JoinTable } from './table.ts';
import { storeWords } from './table-rows.ts';

/**
 * Writes each live row's first match, or 0, at its position in `heads`, and the positions that have one to
 * `selection`. Gives how many do.
 */
export type Lookup = (heads: Address, selection: Address) => number;

/** Emits the loop of a lookup. */
export const emitLookup = (rows: Rows, heads: I64, selection: I64, headOf: (row: Row) => I32): I64 =>
  selectRows({ ...rows, implementation: 'branch_free' }, selection, (row) => {
    const head = headOf(row);
    heads.at(row.position, 4).store(4, head);
    return head.ne(0);
  });

function rowLookup(context: StepContext, batch: Batch, keys: readonly JoinKey[], table: JoinTable): Lookup {
  const { index } = table;
  if (index.kind === 'hashed') return hashLookup(context, batch, keys, index);
  if (index.kind === 'all') {
    const first = Math.min(1, table.rowCount);
    return (heads, selection) =>
      selectLive(context, 'first row', batch, selection, [heads, first], (position, target, row) => {
        target.at(position, 4).store(4, row);
        return row.toI32();
      });
  }
  const parameters = storeWords(context, denseParameters(index));
  const kernel = rowKernel(context, batch, {
    key: `look up ${index.kind}`,
    expressions: [keys[0].expression],
    emit(rows, heads, selection, words) {
      const slotOf = emitDenseSlot(index.kind, words);
      return emitLookup(rows, heads, selection, (row) => {
        const value = row.value(0);
        const head = slotOf(intOf(value)).loadI32();
        return value.isNull?.select(i32(0), head) ?? head;
      });
    },
  });
  return (heads, selection) => kernel.run(heads, selection, parameters);
}

/** A dictionary's entries are looked up instead of its rows if there are at least this many rows to each. */
const MIN_ROWS_PER_ENTRY = 2;

/** For one string key: looks up each entry of its dictionary once, where that is less work. */
class EntryLookup {
  private readonly context: StepContext;
  private readonly batch: Batch;
  private readonly entries: Batch;
  private readonly lookUpEntries: Lookup;
  private readonly arena: Arena;
  private dictionary: Dictionary | undefined;
  private firstEntry = 0;
  private entryHeads: Address = 0;

  constructor(context: StepContext, batch: Batch, { expression, nullSafe }: JoinKey, table: JoinTable) {
    this.context = context;
    this.batch = batch;
    this.arena = context.newArena();
    this.entries = context.newBatch();
    const entry = this.entries.add('entry', expression.type, () => {
      if (!this.dictionary) throw new Error('No dictionary is being looked up');
      return vectorFrom(this.dictionary.entries, this.firstEntry);
    });
    this.lookUpEntries = rowLookup(context, this.entries, [{ expression: entry, nullSafe }], table);
  }

  /** Gives nothing where the rows should be looked up themselves. */
  run({ dictionary, data, width }: Vector, heads: Address, selection: Address): number | undefined {
    if (!dictionary) return undefined;
    if (dictionary !== this.dictionary) {
      if (dictionary.size * MIN_ROWS_PER_ENTRY > this.batch.liveRowsAhead) return undefined;
      this.adopt(dictionary, selection);
    }
    const words = [heads, data, this.entryHeads];
    return selectLive(
      this.context,
      `heads by code ${width}`,
      this.batch,
      selection,
      words,
      (position, to, codes, from) => {
        const head = (width === 0 ? from : from.at(codes.at(position, width).loadI64(width as Width), 4)).loadI32();
        to.at(position, 4).store(4, head);
        return head.ne(0);
      },
    );
  }

  private adopt(dictionary: Dictionary, scratch: Address): void {
    this.dictionary = dictionary;
    this.arena.reset();
    this.entryHeads = this.arena.allocate(4 * dictionary.size);
    dictionary.loadAll();
    for (this.firstEntry = 0; this.firstEntry < dictionary.size; this.firstEntry += BLOCK_ROWS) {
      this.entries.begin(Math.min(BLOCK_ROWS, dictionary.size - this.firstEntry));
      this.lookUpEntries(this.entryHeads + 4 * this.firstEntry, scratch);
    }
    this.context.note('dictionary entries looked up', dictionary.size);
  }
}

export function lookupIn(context: StepContext, batch: Batch, keys: readonly JoinKey[], table: JoinTable): Lookup {
  const byRow = rowLookup(context, batch, keys, table);
  if (keys.length !== 1 || keys[0].expression.type.kind !== 'string' || !context.uses('dictionary_evaluation'))
    return byRow;
  const vectorOfKey = computation(context, batch, keys[0].expression);
  const byEntry = new EntryLookup(context, batch, keys[0], table);
  return (heads, selection) => byEntry.run(vectorOfKey(), heads, selection) ?? byRow(heads, selection);
}
