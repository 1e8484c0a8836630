// The ends of a parallel sort: the merge of one worker's runs, and that of the workers' streams.
import type { Chunk, Column, SortKey, SortSink } from '@quern/core';
import { type Address, BLOCK_ROWS } from '@quern/wasm';
import type { Source, StepContext } from '../pipeline/step.ts';
import { ChunkSource } from '../rows/chunk-source.ts';
import { listEntries, listRows } from './radix-sort.ts';
import { ADDRESS_BYTES, defineRecordColumns, partOf, RecordLayout, type Run, recordWriter } from './records.ts';
import { RunMerger, rowCountOf } from './run-merger.ts';
import type { SortedRows } from './sort-sink.ts';
import { ENTRY } from './sort-words.ts';

const NO_ROWS: Run = { addresses: 0, count: 0 };

/** `refill` may continue runs that are used up. It is called only when none of their records is needed any more. */
function mergingSource(
  context: StepContext,
  layout: RecordLayout,
  keys: readonly SortKey[],
  runs: Run[],
  refill?: () => Promise<unknown>,
): Source {
  const batch = context.newBatch();
  const merger = new RunMerger(context, layout, keys);
  let slice = NO_ROWS;
  let addresses: Address = 0;
  defineRecordColumns(context, batch, layout, () => addresses);
  const advance = (): boolean => {
    if (slice.count === 0) {
      if (rowCountOf(runs) === 0) return false;
      slice = merger.take(runs);
    }
    batch.begin(Math.min(BLOCK_ROWS, slice.count));
    addresses = slice.addresses;
    slice = partOf(slice, batch.rowCount);
    return true;
  };
  return { batch, next: () => (refill && slice.count === 0 ? refill().then(advance) : advance()) };
}

export function sortedSource(context: StepContext, { columns, keys }: SortSink, held: readonly SortedRows[]): Source {
  const runs = held.flatMap((rows) => rows.runs);
  return mergingSource(context, new RecordLayout(columns), keys, runs);
}

/** Gives a function that turns the source's next batch into a run, in place of the one before. */
function runReader(context: StepContext, layout: RecordLayout, source: Source): () => Promise<Run> {
  const [{ runtime }, { batch }, arena] = [context, source, context.newArena()];
  const write = recordWriter(context, batch, layout, arena, arena);
  let hasEnded = false;
  return async () => {
    do hasEnded ||= !(await source.next());
    while (!hasEnded && batch.count === 0);
    if (hasEnded) return NO_ROWS;
    arena.reset();
    const [{ count }, addresses] = [batch, arena.allocate(ENTRY.bytes * batch.count)];
    listEntries(runtime, addresses, count, write(), layout.bytes);
    listRows(runtime, addresses, count, addresses, ADDRESS_BYTES);
    return { addresses, count };
  };
}

/** Each stream gives chunks of these columns, with its rows in the order of the keys. */
export function mergeSource(
  context: StepContext,
  columns: readonly Column[],
  keys: readonly SortKey[],
  streams: readonly (() => Promise<Chunk | undefined>)[],
): Source {
  const sources = streams.map((stream) => new ChunkSource(context, columns, stream));
  if (sources.length === 1) return sources[0];
  const layout = new RecordLayout(columns);
  const readers = sources.map((source) => runReader(context, layout, source));
  const runs = readers.map(() => NO_ROWS);
  return mergingSource(context, layout, keys, runs, async () => {
    for (const [index, read] of readers.entries()) if (runs[index].count === 0) runs[index] = await read();
  });
}
