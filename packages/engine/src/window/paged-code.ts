// How a call's kernel reaches the rows of a unit on disk. There are no marks: it looks ahead for the end of each
// partition and set of peers as it comes to them.
import { physicalOf, type SortKey, type SqlType } from '@quern/core';
import { type SqlValue, Text, textOf } from '@quern/functions';
import { allocateIn, copyBytes, type I32, type I64, i32, i64, variable, when, whileLoop } from '@quern/wasm';
import { emptiedIfNull, keptIn } from '../compiler/vector-access.ts';
import { ADDRESS_BYTES } from '../sorting/records.ts';
import { compareRows } from '../sorting/sort-words.ts';
import type { WindowLayout } from './call-kernel.ts';
import { type CarriedState, slotBytes } from './carried-state.ts';
import { partitionKeysOf } from './marks.ts';
import { Sites } from './page-cache.ts';
import { type RowPlace, type StringKeeper, type Suffixes, suffixesIn, type UnitCode } from './unit-code.ts';

export interface PagedOperands {
  readonly recordSites: I64;
  readonly suffixSites: I64;
  readonly rowCount: I64;
  /** The handle of the arena for this batch's strings. */
  readonly kept: I64;
  readonly beginsBatch: I32;
}

function keeperOf({ kept, beginsBatch }: PagedOperands): StringKeeper {
  const copy = (value: SqlValue): SqlValue => ({ ...value, scalar: keptIn(kept, emptiedIfNull(value)) });
  return {
    copy,
    carry: (value) => when(beginsBatch, () => value.set(copy(value.get()))),
    holder(value) {
      const [buffer, capacity] = [variable(i64(0)), variable(i64(0))];
      return () => {
        const { isNull = i32(0) } = value.get();
        const { address, length } = textOf(value.get());
        when(isNull.not().and(address.ne(buffer.get())), () => {
          when(length.toI64().ge(capacity.get()), () => {
            capacity.set(length.toI64().add(1).shl(1));
            buffer.set(allocateIn(kept, capacity.get()));
          });
          copyBytes(buffer.get(), address, length);
          value.set({ scalar: new Text(buffer.get(), length) });
        });
      };
    },
  };
}

/** An aggregate whose state is a string picks that of one row, so a slot need hold only the row's number. */
function pickedSuffixes(type: SqlType, sites: Sites, stateOf: (row: I64) => SqlValue): Suffixes {
  const slotAt = (row: I64): I64 => sites.elementAt(row, slotBytes(type));
  return {
    load: (row) => stateOf(slotAt(row).loadI64()),
    store(row, suffix, own) {
      const [best, text, picked] = [textOf(suffix), textOf(own), variable(row)];
      const isOwn = best.address.eq(text.address).and(best.length.eq(text.length));
      const isLater = isOwn.not().or(own.isNull ?? i32(0));
      when(isLater.and(suffix.isNull?.not() ?? i32(1)), () => picked.set(slotAt(row.add(1)).loadI64()));
      slotAt(row).store(8, picked.get());
    },
  };
}

/** Call it before the loop over the rows. */
export function pagedCode(
  { sink, records }: WindowLayout,
  hasPeers: boolean,
  state: CarriedState,
  operands: PagedOperands,
): UnitCode {
  const [recordSites, suffixSites] = [new Sites(operands.recordSites), new Sites(operands.suffixSites)];
  const [partitionStart, partitionEnd] = [state.number(), state.number()];
  const [peerStart, peerEnd, peerSets] = [state.number(), state.number(), state.number()];
  const recordAt = (row: I64): I64 => recordSites.elementAt(row, ADDRESS_BYTES).loadI64();

  /** Its steps double until one goes too far, so a long stretch costs few pages and a short one few comparisons. */
  function endOfEquals(keys: readonly SortKey[], row: I64, limit: I64): I64 {
    if (keys.length === 0) return limit;
    const read = records.keyReader(keys);
    const [first, low, high, step] = [recordAt(row), variable(row.add(1)), variable(limit), variable(i64(0))];
    whileLoop(
      () => low.get().lt(high.get()),
      () => {
        const half = high.get().sub(low.get()).shr(1);
        const probe = low.get().add(step.get().lt(half).select(step.get(), half));
        const goOn = (): void => {
          step.set(probe.sub(row));
          low.set(probe.add(1));
        };
        when(compareRows(keys, read(first), read(recordAt(probe))).isZero(), goOn, () => high.set(probe));
      },
    );
    return low.get();
  }

  function placeOf(row: I64): RowPlace {
    when(row.eq(partitionEnd.get()), () => {
      partitionStart.set(row);
      partitionEnd.set(endOfEquals(partitionKeysOf(sink), row, operands.rowCount));
      peerSets.set(i64(0));
    });
    if (hasPeers) {
      when(row.eq(peerEnd.get()), () => {
        peerStart.set(row);
        peerEnd.set(endOfEquals(sink.orderBy, row, partitionEnd.get()));
        peerSets.update((sets) => sets.add(1));
      });
    }
    return {
      partition: { start: partitionStart.get(), end: partitionEnd.get() },
      peers: () => ({ start: peerStart.get(), end: peerEnd.get() }),
      peerSetNumber: () => peerSets.get(),
    };
  }

  const suffixes: UnitCode['suffixes'] = (type, stateOf) =>
    physicalOf(type) === 'string'
      ? pickedSuffixes(type, suffixSites, stateOf)
      : suffixesIn(type, (row, bytes) => suffixSites.elementAt(row, bytes));
  return { keeper: keeperOf(operands), recordAt, placeOf, suffixes };
}
