// The first half of a build, on one thread: from rows to blocks, with their keys in the form that the table indexes.
import type { BuildSink } from '@quern/core';
import type { Vector } from '@quern/wasm';
import { computation } from '../compiler/computation.ts';
import type { Batch } from '../pipeline/batch.ts';
import type { Step, StepContext } from '../pipeline/step.ts';
import { Router } from '../rows/router.ts';
import { type RowBlock, RowBlocks } from '../rows/row-blocks.ts';
import { keyPacker, PackedKeys } from './packed-keys.ts';
import { checkRowCount, isOneInteger, keptOf } from './table.ts';

function keyProvider(context: StepContext, batch: Batch, { keys }: BuildSink): () => Vector {
  if (isOneInteger(keys)) return computation(context, batch, keys[0].expression);
  const [pack, records] = [keyPacker(context, batch, new PackedKeys(keys)), context.newArena()];
  return () => pack(records.handle);
}

/** `hold` gets the rows for each worker where the table is partitioned, and else one list for all. */
export function buildSink(
  context: StepContext,
  batch: Batch,
  sink: BuildSink,
  workerCount: number,
  hold: (shares: RowBlock[][]) => void,
): Step {
  const { types } = keptOf(sink);
  const providers = sink.columns.map((column) => () => batch.vector(column));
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
