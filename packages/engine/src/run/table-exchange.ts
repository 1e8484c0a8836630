// One worker's part in making a join's table: moving the build's rows to the workers that probe them, and merging the
// runtime filters of a table that is divided among workers.
import { BIGINT, BYTES, type Chunk, chunkOf, type Fragment, physicalOf, valueAt } from '@quern/core';
import type { ChunkReader, ChunkWriter } from '../exchange.ts';
import { type KeyFilter, keptColumnsOf, tableBytesOf } from '../join/table.ts';
import { isSpilled, type PlacedTable, type TableOrder } from '../join/table-placement.ts';
import { byPosition } from '../rows/row-blocks.ts';
import type { StoredBlock } from '../rows/stored-rows.ts';
import type { Held } from '../threads/messages.ts';
import type { Charges, QueryJobs } from './query-jobs.ts';
import { feed } from './stream.ts';
import type { TableGate } from './table-gate.ts';

export interface TableRoutes extends Charges {
  /** By worker. */
  readonly targets: ReadonlyMap<number, ChunkWriter>;
  readonly sources: readonly ChunkReader[];
  /** Whether this worker needs the table. */
  readonly isProbed: boolean;
}

/** A fragment that is not in the plan, and moves a build's rows as they are kept. */
function mover(source: Fragment['source'], sink: Fragment['sink']): Fragment {
  return { id: -1, output: -1, placement: 'parallel', source, operators: [], sink };
}

export async function makeTable(
  jobs: QueryJobs,
  gate: TableGate,
  { sink, probeBytes }: Omit<TableOrder, 'blocks'>,
  { targets, sources, isProbed, chargeSending, chargeReceiving }: TableRoutes,
  produced: Promise<readonly Held[]>,
): Promise<PlacedTable | undefined> {
  const columns = keptColumnsOf(sink);
  const isPartitioned = sink.distribution === 'partitioned';
  const blocksFor = async (worker: number): Promise<StoredBlock[]> =>
    (await produced).flatMap(({ shares }) => shares?.[isPartitioned ? worker : 0] ?? []);

  async function send(worker: number, writers: readonly ChunkWriter[]): Promise<void> {
    const blocks = await blocksFor(worker);
    const fragment = mover({ kind: 'stored', from: -1, columns: byPosition(columns) }, { kind: 'gather', columns });
    const write = async (chunk: Chunk): Promise<boolean> =>
      (await Promise.all(writers.map((writer) => writer.write(chunk)))).includes(true);
    if (blocks.length > 0) {
      const senders = jobs.start({ kind: 'fragment', fragment, input: { kind: 'store', columns }, blocks }, write);
      await jobs.finish(senders, ({ steps }) => chargeSending(steps));
    }
    for (const writer of writers) writer.end();
  }

  async function receive(source: ChunkReader): Promise<Held[]> {
    const fragment = mover({ kind: 'gather', from: -1 }, { kind: 'store', columns });
    const [job] = jobs.start({ kind: 'fragment', fragment, input: { kind: 'gather', columns } });
    const [[{ held }]] = await Promise.all([
      jobs.finish([job], ({ steps }) => chargeReceiving(steps)),
      feed(source, (chunk) => job.deliver(chunk)).then(() => job.endInput()),
    ]);
    return held ? [held] : [];
  }

  const sends = isPartitioned
    ? [...targets].map(([worker, writer]) => send(worker, [writer]))
    : targets.size > 0
      ? [send(0, [...targets.values()])]
      : [];
  const [own, received] = await Promise.all([
    blocksFor(jobs.task.workerIndex),
    Promise.all(sources.map(receive)),
    ...sends,
  ]);
  const holders = [...(await produced), ...received.flat()];
  if (!isProbed) return void jobs.release(holders);
  const finished = holders.at(0)?.table;
  if (finished) return finished;
  const blocks = [...own, ...received.flat().flatMap(({ stored }) => stored ?? [])];
  return gate.pass(tableBytesOf(sink, blocks), async () => {
    const builder = jobs.start({ kind: 'table', sink, blocks, probeBytes });
    const [{ held }] = await jobs.finish(builder, ({ steps }) => chargeReceiving(steps));
    // A table in memory has copied all but the bytes of its strings.
    const hasStrings = columns.some(({ type }) => physicalOf(type) === 'string');
    if (held?.table && (isSpilled(held.table) || !hasStrings)) jobs.release(holders);
    return held?.table;
  });
}

const FILTER_TYPES = [BYTES, BIGINT, BIGINT];

function bloomOf(filter: KeyFilter): Extract<KeyFilter, { kind: 'bloom' }> {
  if (filter.kind !== 'bloom') throw new Error('Only Bloom filters are merged');
  return filter;
}

/**
 * Both hold the halves of 64-bit words. A worker with less memory has fewer words, and since the top bits of a hash pick
 * its word, each of those stands for a run of the other's.
 */
function addBits(ours: Int32Array, theirs: Int32Array): void {
  const length = Math.max(ours.length, theirs.length);
  const [ourShift, theirShift] = [ours, theirs].map((halves) => Math.log2(length / halves.length));
  for (let word = 0; word < length / 2; word++) {
    const [to, from] = [2 * (word >> ourShift), 2 * (word >> theirShift)];
    ours[to] |= theirs[from];
    ours[to + 1] |= theirs[from + 1];
  }
}

/** Each worker sends each of its filters to every other, as one chunk, and adds theirs to its own. */
export async function withMergedFilters(
  { heap }: QueryJobs,
  table: PlacedTable,
  writers: readonly ChunkWriter[],
  readers: readonly ChunkReader[],
): Promise<PlacedTable> {
  const ids = [...table.filters.keys()];
  const filters = [...table.filters.values()].map(bloomOf);
  const own = filters.map(({ words, wordBits, range }) =>
    chunkOf(FILTER_TYPES, [[heap.read(words, 8 << wordBits), range?.min ?? 0n, range?.max ?? 0n]]),
  );
  const send = async (writer: ChunkWriter): Promise<void> => {
    await Promise.all(own.map((chunk) => writer.write(chunk)));
    writer.end();
  };
  const receive = async (reader: ChunkReader): Promise<void> => {
    let at = 0;
    for await (const { columns } of reader) {
      const [bits, min, max] = FILTER_TYPES.map((type, index) => valueAt(columns[index], 0, type));
      if (!(bits instanceof Uint8Array) || typeof min !== 'bigint' || typeof max !== 'bigint')
        throw new Error('Not a filter');
      const { words, wordBits, range } = filters[at];
      addBits(heap.view(Int32Array, words, 2 << wordBits), new Int32Array(new Uint8Array(bits).buffer));
      const merged = range && {
        min: BigInt64Array.of(min, range.min).sort()[0],
        max: BigInt64Array.of(max, range.max).sort()[1],
      };
      filters[at] = { ...filters[at], range: merged };
      at++;
    }
    if (at < filters.length) throw new Error('A worker sent too few filters');
  };
  await Promise.all([...writers.map(send), ...readers.map(receive)]);
  return { ...table, filters: new Map(filters.map((filter, at) => [ids[at], filter])) };
}
