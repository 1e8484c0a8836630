// Looks keys up in a hash index. A table beyond the cache is probed in passes, since Wasm has no prefetch and only a
// short loop lets the CPU overlap its misses: hash the rows, find a record with each hash, then compare the keys.
import { BYTES, type JoinKey, withNullable } from '@quern/core';
import { textOf } from '@quern/functions';
import { BLOCK_ROWS, block, forRange, type I32, type I64, i32, i64, type Label, variable } from '@quern/wasm';
import { rowKernel } from '../compiler/dictionary-evaluation.ts';
import type { Row } from '../compiler/row-kernel.ts';
import type { Batch } from '../pipeline/batch.ts';
import type { StepContext } from '../pipeline/step.ts';
import { type HashIndex, hashParameters, recordIn, Slots } from './hash-index.ts';
import { emitLookup, type Lookup } from './lookup.ts';
import { keyPacker, PackedKeys, RECORD } from './packed-keys.ts';
import { storeWords, wordAt } from './table-rows.ts';

const CACHED_SLOT_BITS = 15;
/** The rows whose slots and records are fetched together. They must still be in the cache when they are compared. */
const GROUP_ROWS = 256;
/** Where the address of the hashes lies among the parameters. */
const HASHES = 3;

/** How a probe row's keys are read. */
interface ProbeKey {
  readonly isUnmatchable: I32 | undefined;
  hash(): I32;
  jumpIfDifferent(record: I64, different: Label): void;
}

function fromColumns(layout: PackedKeys, row: Row): ProbeKey {
  const values = layout.valuesOf(row);
  return {
    isUnmatchable: layout.isUnmatchable(values),
    hash: () => layout.hashOf(values),
    jumpIfDifferent: (record, different) => layout.jumpIfDifferent(values, record, different),
  };
}

function fromRecord(layout: PackedKeys, row: Row): ProbeKey {
  const value = row.value(0);
  const own = textOf(value).address;
  return {
    isUnmatchable: value.isNull,
    hash: () => own.loadI32(4, RECORD.hash),
    jumpIfDifferent: (record, different) => different.jumpIf(layout.areEqual(own, record).not()),
  };
}

/** Reads the slots of some hashes, and then their records. */
function emitTouch(parameters: I64, start: I64, end: I64): I32 {
  const [slots, hashes, seen] = [new Slots(parameters), wordAt(parameters, HASHES), variable(i32(0))];
  const entryAt = (index: I64): I64 => slots.home(hashes.at(index, 4).loadI32()).loadI64();
  forRange(start, end, (index) => seen.update((bits) => bits.or(entryAt(index).toI32())));
  forRange(start, end, (index) => {
    const home = slots.home(hashes.at(index, 4).loadI32());
    const [first, second] = [home.loadI64(), home.loadI64(8, 8)];
    const hash = hashes.at(index, 4).loadI32();
    const likely = first
      .toI32()
      .eq(hash)
      .select(first, second.toI32().eq(hash).select(second, i64(0)));
    seen.update((bits) => bits.or(recordIn(likely).loadI32(4, RECORD.keys)));
  });
  return seen.get();
}

export function hashLookup(context: StepContext, batch: Batch, keys: readonly JoinKey[], index: HashIndex): Lookup {
  const layout = new PackedKeys(keys);
  const isDirect = context.uses('direct_probing');
  const inPasses = index.slotBits > CACHED_SLOT_BITS;
  const parameters = storeWords(context, [...hashParameters(index), context.arena.allocate(4 * BLOCK_ROWS), 0]);
  const [probed, expressions] = isDirect
    ? [batch, keys.map(({ expression }) => expression)]
    : packedRows(context, batch, layout);
  const keyOf = (row: Row): ProbeKey => (isDirect ? fromColumns : fromRecord)(layout, row);
  const name = `${isDirect} ${layout.key}`;
  const hasher = inPasses
    ? rowKernel(context, probed, {
        key: `hash keys ${name}`,
        expressions,
        emit(rows, words) {
          const hashes = wordAt(words, HASHES);
          rows.forEach((row) => {
            hashes.at(row.index, 4).store(4, keyOf(row).hash());
          });
        },
      })
    : undefined;
  const finder = rowKernel(context, probed, {
    key: `look up ${inPasses} ${name}`,
    expressions,
    gathersEntries: true,
    emit(rows, heads, selection, words) {
      const [slots, hashes] = [new Slots(words), wordAt(words, HASHES)];
      return emitLookup(rows, heads, selection, (row) => {
        const head = variable(i32(0));
        block((done) => {
          if (inPasses) touchGroup(words, row.index, rows.count);
          const key = keyOf(row);
          if (key.isUnmatchable) done.jumpIf(key.isUnmatchable);
          slots.search(inPasses ? hashes.at(row.index, 4).loadI32() : key.hash(), (record, different) => {
            key.jumpIfDifferent(record, different);
            head.set(record.loadI32(4, RECORD.row));
          });
        });
        return head.get();
      });
    },
  });
  return (heads, selection) => {
    if (probed !== batch) probed.mirror(batch);
    hasher?.run(parameters);
    return finder.run(heads, selection, parameters);
  };
}

/** At the first row of each group, fetches what the group will read. Storing the result keeps the reads. */
function touchGroup(parameters: I64, index: I64, count: I64): void {
  block((done) => {
    done.jumpIf(index.and(GROUP_ROWS - 1).ne(0));
    const end = index.add(GROUP_ROWS);
    parameters.store(4, emitTouch(parameters, index, end.lt(count).select(end, count)), 8 * (HASHES + 1));
  });
}

/** With `direct_probing` off: a batch whose one column is the other's keys, packed. */
function packedRows(context: StepContext, batch: Batch, layout: PackedKeys) {
  const [packed, pack] = [context.newBatch(), keyPacker(context, batch, layout)];
  return [packed, [packed.add('record', withNullable(BYTES, true), () => pack(packed.strings.handle))]] as const;
}
