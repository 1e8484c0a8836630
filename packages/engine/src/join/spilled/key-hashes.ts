// The two sides of a join hold their keys in different forms, and must hash equal ones alike.
import type { BuildSink, Column, JoinKey } from '@quern/core';
import { textOf } from '@quern/functions';
import { choose, i32 } from '@quern/wasm';
import { rowKernel } from '../../compiler/dictionary-evaluation.ts';
import type { Batch } from '../../pipeline/batch.ts';
import type { StepContext } from '../../pipeline/step.ts';
import { PackedKeys, RECORD } from '../packed-keys.ts';
import { isOneInteger, keptOf } from '../table.ts';
import type { KeyHash } from './partitioner.ts';

export function hashOfColumns(keys: readonly JoinKey[]): KeyHash {
  const layout = new PackedKeys(keys);
  return {
    key: layout.key,
    expressions: keys.map(({ expression }) => expression),
    emit(row) {
      const values = layout.valuesOf(row);
      return { hash: layout.hashOf(values), isUnmatchable: layout.isUnmatchable(values) };
    },
  };
}

/** `kept` has a column for each of the vectors that the build keeps. */
export function hashOfKept(sink: BuildSink, kept: readonly Column[]): KeyHash {
  if (sink.keys.length === 0) return hashOfColumns([]);
  const key = kept[keptOf(sink).keyAt];
  if (isOneInteger(sink.keys)) return hashOfColumns([{ expression: key, nullSafe: false }]);
  return {
    key: 'record',
    expressions: [key],
    emit(row) {
      const record = row.value(0);
      const load = () => textOf(record).address.loadI32(4, RECORD.hash);
      return { hash: choose(record.isNull ?? i32(0), () => i32(0), load), isUnmatchable: record.isNull };
    },
  };
}

/** The hash of most of the batch's rows, where most have the same. */
export function medianHash(context: StepContext, batch: Batch, { key, expressions, emit }: KeyHash): number {
  const hashes = context.arena.allocate(4 * batch.count);
  rowKernel(context, batch, {
    key: `list hashes ${key}`,
    expressions,
    emit: (rows, target) =>
      rows.forEach((row) => {
        target.at(row.index, 4).store(4, emit(row).hash);
      }),
  }).run(hashes);
  return context.heap.view(Uint32Array, hashes, batch.count).toSorted()[batch.count >> 1];
}
