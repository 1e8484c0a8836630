// One thread's part of a parallel sort: it keeps its rows as records, and sorts their addresses in runs.
import { setImmediate } from 'node:timers/promises';
import type { SortSink } from '@quern/core';
import type { Address } from '@quern/wasm';
import type { Batch } from '../pipeline/batch.ts';
import type { Step, StepContext } from '../pipeline/step.ts';
import { listEntries, listRows, type SortDefinition, sortEntries } from './radix-sort.ts';
import { ADDRESS_BYTES, RecordLayout, type Run, recordWriter } from './records.ts';
import { ENTRY } from './sort-words.ts';

/** Bounds the memory that sorting borrows, and the longest pass, during which the thread does nothing else. */
const RUN_ROWS = 1 << 20;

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
  const write = recordWriter(context, batch, layout, arena);
  const definition: SortDefinition = { key: layout.orderKeyOf(keys), keys, reader: () => layout.keyReader(keys) };
  const scratch = context.newArena();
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
    const addresses = arena.allocate(ADDRESS_BYTES * count);
    listRows(runtime, entries, count, addresses, ADDRESS_BYTES);
    runs.push({ addresses, count });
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
      if (count >= RUN_ROWS) defer(endRun());
    },
    async finish() {
      if (count > 0) await endRun();
      hold({ runs });
    },
  };
}
