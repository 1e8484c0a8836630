// One thread's part of a parallel sort: it keeps its rows as records, sorts them in runs, and stores each run in order.
import { setImmediate } from 'node:timers/promises';
import type { SortSink } from '@quern/core';
import type { Address } from '@quern/wasm';
import type { Batch } from '../pipeline/batch.ts';
import type { Step, StepContext } from '../pipeline/step.ts';
import { listEntries, type SortDefinition, sortEntries } from './radix-sort.ts';
import { RecordLayout, type Run, recordWriter } from './records.ts';
import { storeInOrder } from './reordering.ts';
import { rowCountOf } from './run-merger.ts';
import { ENTRY } from './sort-words.ts';

/**
 * The first runs fit the cache. Later ones grow with the rows so far, so that they stay few to merge. The limit bounds
 * the memory that sorting borrows, and the longest pass, during which the thread does nothing else.
 */
const RUN_ROWS = { least: 1 << 18, most: 1 << 20, share: 1 / 8 };

/** What one thread leaves in the heap. */
export interface SortedRows {
  readonly runs: readonly Run[];
}

export interface SortHost {
  hold(rows: SortedRows): void;
  /** The pipeline waits for the work before it goes on. */
  defer(work: Promise<void>): void;
}

/** The records of one batch. */
interface Block {
  readonly records: Address;
  readonly count: number;
}

export function sortSink(
  context: StepContext,
  batch: Batch,
  { keys, columns }: Omit<SortSink, 'kind'>,
  { hold, defer }: SortHost,
): Step {
  const { runtime, arena } = context;
  const layout = new RecordLayout(columns);
  const scratch = context.newArena();
  const write = recordWriter(context, batch, layout, scratch, arena);
  const definition: SortDefinition = { key: layout.orderKeyOf(keys), keys, reader: () => layout.keyReader(keys) };
  const runs: Run[] = [];
  let blocks: Block[] = [];
  let count = 0;

  /** Yields between slices. */
  function* sortRun(): Generator<void> {
    const entries = scratch.allocate(ENTRY.bytes * count);
    let listed = 0;
    for (const block of blocks) {
      listEntries(runtime, entries + ENTRY.bytes * listed, block.count, block.records, layout.bytes);
      listed += block.count;
    }
    if (keys.length > 0) yield* sortEntries(runtime, scratch, definition, 0, entries, count);
    runs.push(yield* storeInOrder(runtime, arena, layout, entries, count));
    context.measureMemory();
    scratch.reset();
    [blocks, count] = [[], 0];
  }

  async function endRun(): Promise<void> {
    for (const _ of sortRun()) await setImmediate();
  }

  return {
    push() {
      blocks.push({ records: write(), count: batch.count });
      count += batch.count;
      context.profile.rows += batch.count;
      const { least, most, share } = RUN_ROWS;
      if (count >= Math.min(Math.max(least, share * rowCountOf(runs)), most)) defer(endRun());
    },
    async finish() {
      if (count > 0) await endRun();
      hold({ runs });
    },
  };
}
