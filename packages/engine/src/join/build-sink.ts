// The first half of a build, on one thread: from rows to blocks, with their keys in the form that the table indexes.
import type { BuildSink } from '@quern/core';
import { CELL, codedVector, loadedDictionary, plainVector, type Vector } from '@quern/wasm';
import { computation } from '../compiler/computation.ts';
import type { Batch } from '../pipeline/batch.ts';
import type { Step, StepContext } from '../pipeline/step.ts';
import { Router } from '../rows/router.ts';
import { type RowBlock, RowBlocks } from '../rows/row-blocks.ts';
import { ByEntry } from './by-entry.ts';
import { keyPacker, PackedKeys } from './packed-keys.ts';
import { checkRowCount, isOneInteger, keptOf } from './table.ts';

function keyProvider(context: StepContext, batch: Batch, { keys }: BuildSink): () => Vector {
  if (isOneInteger(keys)) return computation(context, batch, keys[0].expression);
  const [pack, records] = [keyPacker(context, batch, new PackedKeys(keys)), context.newArena()];
  const byEntry = ByEntry.for(context, batch, keys, {
    counter: 'dictionary entries packed',
    resultBytes: CELL.bytes,
    prepare(entries, key) {
      const packEntries = keyPacker(context, entries, new PackedKeys([key]));
      return (cells) => {
        context.heap.copy(cells, packEntries(records.handle).data, CELL.bytes * entries.count);
        return entries.count;
      };
    },
  });
  return () => {
    const packed = byEntry?.results();
    if (!packed) return pack(records.handle);
    const { coded, dictionary, results } = packed;
    const entries = plainVector('string', results, keys[0].nullSafe ? 0 : dictionary.entries.nulls, true, true);
    return codedVector(coded.data, coded.width, loadedDictionary(entries, dictionary.size), true);
  };
}

/** `hold` gets the rows for each worker where the table is partitioned, and else one list for all. */
export function buildSink(
  context: StepContext,
  batch: Batch,
  sink: BuildSink,
  workerCount: number,
  hold: (shares: RowBlock[][]) => void,
): Step {
  const { columns, types } = keptOf(sink);
  const providers = columns.map((column) => () => batch.vector(column));
  if (types.length > providers.length) providers.push(keyProvider(context, batch, sink));
  const shareCount = sink.distribution === 'partitioned' ? workerCount : 1;
  const shares = Array.from({ length: shareCount }, () => new RowBlocks(context, types));
  const keys = sink.keys.map(({ expression }) => expression);
  const router = shareCount > 1 ? new Router(context, batch, keys, workerCount) : undefined;
  return {
    push() {
      const vectors = providers.map((provider) => provider());
      context.profile.rows += batch.count;
      checkRowCount(context.profile.rows);
      if (router) router.route((worker) => shares[worker].append(vectors, batch));
      else shares[0].append(vectors, batch);
    },
    finish: () => hold(shares.map((share) => share.take())),
  };
}
