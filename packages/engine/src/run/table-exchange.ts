// One worker's part in making a join's table: moving the build's rows to the workers that probe them, and merging the
// runtime filters of a table that is divided among workers.
import { BIGINT, type BuildSink, BYTES, type Chunk, type Column, chunkOf, type Fragment, valueAt } from '@quern/core';
import type { ChunkReader, ChunkWriter } from '../exchange.ts';
import { type JoinTable, type KeyFilter, keptOf } from '../join/table.ts';
import { byPosition, type RowBlock } from '../rows/row-blocks.ts';
import type { Held } from '../threads/messages.ts';
import type { Charges, QueryJobs } from './query-jobs.ts';
import { feed } from './stream.ts';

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
  sink: BuildSink,
  { targets, sources, isProbed, chargeSending, chargeReceiving }: TableRoutes,
  produced: Promise<readonly Held[]>,
): Promise<JoinTable | undefined> {
  const columns = keptOf(sink).types.map((type, id): Column => ({ kind: 'column', id, name: 'kept', type }));
  const isPartitioned = sink.distribution === 'partitioned';
  const blocksFor = async (worker: number): Promise<RowBlock[]> =>
    (await produced).flatMap(({ shares }) => shares?.[isPartitioned ? worker : 0] ?? []);

  async function send(worker: number, writers: readonly ChunkWriter[]): Promise<void> {
    const blocks = await blocksFor(worker);
    const fragment = mover({ kind: 'stored', from: -1, columns: byPosition(columns) }, { kind: 'gather', columns });
    const write = async (chunk: Chunk): Promise<boolean> =>
      (await Promise.all(writers.map((writer) => writer.write(chunk)))).includes(true);
    if (blocks.length > 0) {
      await jobs.finish(jobs.start({ kind: 'fragment', fragment, blocks }, write), ({ steps }) => chargeSending(steps));
    }
    for (const writer of writers) writer.end();
  }

  async function receive(source: ChunkReader): Promise<readonly RowBlock[]> {
    const fragment = mover({ kind: 'gather', from: -1 }, { kind: 'store', columns });
    const [job] = jobs.start({ kind: 'fragment', fragment, input: { kind: 'gather', columns } });
    const [[{ held }]] = await Promise.all([
      jobs.finish([job], ({ steps }) => chargeReceiving(steps)),
      feed(source, (chunk) => job.deliver(chunk)).then(() => job.endInput()),
    ]);
    return held?.shares?.[0] ?? [];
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
  if (!isProbed) return undefined;
  const finished = (await produced).at(0)?.table;
  if (finished) return finished;
  const builder = jobs.start({ kind: 'table', sink, blocks: [...own, ...received.flat()] });
  const [{ held }] = await jobs.finish(builder, ({ steps }) => chargeReceiving(steps));
  return held?.table;
}

const FILTER_TYPES = [BYTES, BIGINT, BIGINT];

function bloomOf(filter: KeyFilter): Extract<KeyFilter, { kind: 'bloom' }> {
  if (filter.kind !== 'bloom') throw new Error('Only Bloom filters are merged');
  return filter;
}

/** Each worker sends each of its filters to every other, as one chunk, and adds theirs to its own. */
export async function withMergedFilters(
  { heap }: QueryJobs,
  table: JoinTable,
  writers: readonly ChunkWriter[],
  readers: readonly ChunkReader[],
): Promise<JoinTable> {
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
      const { words, range } = filters[at];
      const theirs = new Int32Array(new Uint8Array(bits).buffer);
      const ours = heap.view(Int32Array, words, theirs.length);
      for (let word = 0; word < theirs.length; word++) ours[word] |= theirs[word];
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
