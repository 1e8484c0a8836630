// An index of packed keys. A slot is eight bytes: the hash, and the address of the key's record divided by four. The
// record holds the number of the first row with that key. Probing is linear from the slot that the hash's top bits name.
import { type SqlValue, textOf } from '@quern/functions';
import { type Address, block, type I32, type I64, i32, i64, type Label, loop, variable, when } from '@quern/wasm';
import type { StepContext } from '../pipeline/step.ts';
import { link } from './dense-index.ts';
import { type PackedKeys, RECORD } from './packed-keys.ts';
import type { KeyIndex } from './table.ts';
import { allocateClear, type TableRows, wordAt } from './table-rows.ts';

export type HashIndex = Extract<KeyIndex, { kind: 'hashed' }>;

export const SLOT_BYTES = 8;
/** A sparse table ends most searches at their first slot, which matters more than size while it fits the cache. */
const SLOTS_PER_ROW = { cached: 4, uncached: 1.7 };
const CACHED_ROWS = 1 << 14;

export function emptyHashIndex(context: StepContext, rowCount: number): HashIndex {
  const slotsPerRow = rowCount <= CACHED_ROWS ? SLOTS_PER_ROW.cached : SLOTS_PER_ROW.uncached;
  const slotBits = Math.ceil(Math.log2(slotsPerRow * (rowCount + 1)));
  return { kind: 'hashed', slotBits, slots: allocateClear(context, SLOT_BYTES * 2 ** slotBits) };
}

export const hashParameters = ({ slots, slotBits }: HashIndex): number[] => [slots, 32 - slotBits, 2 ** slotBits - 1];

export const recordIn = (entry: I64): I64 => entry.shrUnsigned(32).shl(2);
export const entryFor = (hash: I32, record: I64): I64 => record.shl(30).or(hash.toI64());

/** Make it before the loop. */
export class Slots {
  private readonly slots: I64;
  private readonly shift: I64;
  private readonly mask: I64;

  constructor(parameters: I64) {
    [this.slots, this.shift, this.mask] = [0, 1, 2].map((index) => wordAt(parameters, index));
  }

  home(hash: I32): I64 {
    return this.slots.at(hash.toI64().shrUnsigned(this.shift), SLOT_BYTES);
  }

  /** Gives the address of the slot whose record `check` accepts, or else of the first empty one. */
  search(hash: I32, check: (record: I64, different: Label) => void): I64 {
    const slot = variable(hash.toI64().shrUnsigned(this.shift));
    loop(({ exit }) => {
      const entry = this.slots.at(slot.get(), SLOT_BYTES).loadI64();
      exit.jumpIf(entry.isZero());
      block((different) => {
        different.jumpIf(entry.toI32().ne(hash));
        check(recordIn(entry), different);
        exit.jump();
      });
      slot.update((current) => current.add(1).and(this.mask));
    });
    return this.slots.at(slot.get(), SLOT_BYTES);
  }

  searchRecord(layout: PackedKeys, record: I64): I64 {
    return this.search(record.loadI32(4, RECORD.hash), (other, different) =>
      different.jumpIf(layout.areEqual(record, other).not()),
    );
  }
}

/** `records` is a column of `rows` that holds packed keys. */
export function* buildHashIndex(
  context: StepContext,
  rows: TableRows,
  records: TableRows['column'],
  layout: PackedKeys,
  next: Address,
): Generator<void, { index: HashIndex; hasRepeats: boolean }> {
  const index = emptyHashIndex(context, rows.rowCount);
  const emit = (words: I64) => {
    const [chains, slots] = [wordAt(words, 0), new Slots(words.add(8))];
    return (value: SqlValue, row: I64): I32 => {
      const record = textOf(value).address;
      const slot = slots.searchRecord(layout, record);
      when(slot.loadI64().isZero(), () => {
        slot.store(8, entryFor(record.loadI32(4, RECORD.hash), record));
        record.store(4, i32(0), RECORD.row);
      });
      return link(recordIn(slot.loadI64()).add(RECORD.row), chains, row);
    };
  };
  const touch = (words: I64) => {
    const slots = new Slots(words.add(8));
    return (value: SqlValue): I32 => slots.home(textOf(value).address.loadI32(4, RECORD.hash)).loadI64().eq(i64(-1));
  };
  const visitor = { key: `index ${layout.key}`, words: [next, ...hashParameters(index)], emit, touch };
  return { index, hasRepeats: yield* rows.visit(visitor, records) };
}
