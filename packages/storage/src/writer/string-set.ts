// The distinct strings of a column, numbered in the order in which they first came.
import {
  type Address,
  allocateIn,
  block,
  CELL,
  copyBytes,
  type Dictionary,
  type Emitted,
  equalBytes,
  forRange,
  hashBytes,
  type I32,
  type I64,
  i32,
  i64,
  loop,
  type Runtime,
  touchAhead,
  type Variable,
  type Vector,
  variable,
  type Width,
  when,
  whileLoop,
} from '@quern/wasm';
import type { Workspace } from './block-buffer.ts';
import { Growable } from './growable.ts';
import { addToSketch, buildSketch } from './sketches.ts';

/** Stands for NULL. It has a cell but no slot, so a slot that holds it is empty. */
export const NULL_ID = 0;
/** The table is probed linearly, and is at most half full. */
const SLOT = { id: 0, hash: 4, bytes: 8 };

/** Beyond this, most probes miss the processor's cache. */
const MAX_CACHED_STRINGS = 2 ** 16;

interface EmittedSet {
  readonly slots: I64;
  readonly mask: I32;
  readonly cells: I64;
  readonly arena: I64;
  readonly size: Variable<I32>;
}

function findOrAdd(
  { slots, mask, cells, arena, size }: EmittedSet,
  address: I64,
  length: I32,
  id: Variable<I32>,
): void {
  const hash = hashBytes(address, length);
  const position = variable(hash);
  loop(({ exit }) => {
    const slot = slots.at(position.get().and(mask), SLOT.bytes);
    id.set(slot.loadI32(4, SLOT.id));
    when(id.get().eq(NULL_ID), () => {
      id.set(size.get());
      size.update((count) => count.add(1));
      slot.store(4, id.get(), SLOT.id);
      slot.store(4, hash, SLOT.hash);
      const [cell, copy] = [cells.at(id.get(), CELL.bytes), allocateIn(arena, length.toI64())];
      copyBytes(copy, address, length);
      cell.store(4, length, CELL.length);
      cell.store(8, copy, CELL.address);
      exit.jump();
    });
    when(slot.loadI32(4, SLOT.hash).eq(hash), () => {
      const cell = cells.at(id.get(), CELL.bytes);
      const isSameLength = cell.loadI32(4, CELL.length).eq(length);
      when(isSameLength, () => exit.jumpIf(equalBytes(cell.loadI64(8, CELL.address), address, length)));
    });
    position.update((index) => index.add(1));
  });
}

const SET_PARAMS = ['address', 'i32', 'address', 'address', 'i32'] as const;

function emittedSet([slots, mask, cells, arena, size]: Emitted<typeof SET_PARAMS>): EmittedSet {
  return { slots, mask, cells, arena, size: variable(size) };
}

/** Looks each entry up when a row first has it, and notes its id in `known`, which starts as `NULL_ID` throughout. */
function addCodedKernel(runtime: Runtime, width: number, hasNulls: boolean) {
  const params = ['address', 'address', 'address', 'address', 'address', 'address', ...SET_PARAMS] as const;
  const key = `stringSet.addCoded ${width} ${hasNulls}`;
  return runtime.kernel(key, params, (codes, known, strings, nulls, rows, ids, ...state) => {
    const set = emittedSet(state);
    forRange(i64(0), rows, (row) => {
      const code = width === 0 ? i64(0) : codes.at(row, width).loadI64(width as Width);
      const id = variable(known.at(code, 4).loadI32());
      block((found) => {
        found.jumpIf(id.get().ne(NULL_ID));
        if (hasNulls) found.jumpIf(nulls.at(code).loadI32(1));
        const cell = strings.at(code, CELL.bytes);
        findOrAdd(set, cell.loadI64(8, CELL.address), cell.loadI32(4, CELL.length), id);
        known.at(code, 4).store(4, id.get());
      });
      ids.at(row, 4).store(4, id.get());
    });
    return set.size.get();
  });
}

function addKernel(runtime: Runtime, hasNulls: boolean, isLarge: boolean) {
  const params = ['address', 'address', 'address', 'address', ...SET_PARAMS] as const;
  return runtime.kernel(`stringSet.add ${hasNulls} ${isLarge}`, params, (strings, nulls, rows, ids, ...state) => {
    const set = emittedSet(state);
    const [id, previous, previousLength] = [variable(i32(NULL_ID)), variable(i64(0)), variable(i32(-1))];
    const homeOf = (row: I64): I32 => {
      const cell = strings.at(row, CELL.bytes);
      const hash = hashBytes(cell.loadI64(8, CELL.address), cell.loadI32(4, CELL.length));
      return set.slots.at(hash.and(set.mask), SLOT.bytes).loadI32();
    };
    forRange(i64(0), rows, (row, { next }) => {
      if (isLarge) touchAhead(row, rows, homeOf);
      if (hasNulls) {
        ids.at(row, 4).store(4, i32(NULL_ID));
        next.jumpIf(nulls.at(row).loadI32(1));
      }
      const cell = strings.at(row, CELL.bytes);
      const [address, length] = [cell.loadI64(8, CELL.address), cell.loadI32(4, CELL.length)];
      block((known) => {
        when(length.eq(previousLength.get()), () => {
          known.jumpIf(length.isZero().or(address.eq(previous.get())));
          known.jumpIf(equalBytes(address, previous.get(), length));
        });
        findOrAdd(set, address, length, id);
      });
      ids.at(row, 4).store(4, id.get());
      previous.set(address);
      previousLength.set(length);
    });
    return set.size.get();
  });
}

function rehashKernel(runtime: Runtime) {
  return runtime.kernel('stringSet.rehash', ['address', 'address', 'address', 'i32'], (old, oldBytes, slots, mask) => {
    const move = (entry: I64): void =>
      when(entry.loadI32(4, SLOT.id).ne(NULL_ID), () => {
        const position = variable(entry.loadI32(4, SLOT.hash));
        const slot = (): I64 => slots.at(position.get().and(mask), SLOT.bytes);
        whileLoop(
          () => slot().loadI32(4, SLOT.id).ne(NULL_ID),
          () => position.update((index) => index.add(1)),
        );
        slot().store(8, entry.loadI64());
      });
    forRange(old, old.add(oldBytes), move, SLOT.bytes);
  });
}

function sketchKernel(runtime: Runtime) {
  return runtime.kernel('stringSet.sketch', ['address', 'address', 'address'], (slots, bytes, registers) => {
    const add = (slot: I64): void =>
      when(slot.loadI32(4, SLOT.id).ne(NULL_ID), () => addToSketch(registers, slot.loadI64(4, SLOT.hash)));
    forRange(slots, slots.add(bytes), add, SLOT.bytes);
  });
}

export class StringSet {
  /** Counts `NULL_ID`. */
  size = 1;
  /** By id, without hashes. */
  readonly cells: Growable;
  private slots: Growable;
  private readonly workspace: Workspace;
  /** The dictionary of the latest coded rows, and the ids of its entries. */
  private dictionary: Dictionary | undefined;
  private readonly knownIds: Growable;

  constructor(workspace: Workspace) {
    this.workspace = workspace;
    this.cells = new Growable(workspace.account);
    this.slots = new Growable(workspace.account);
    this.knownIds = new Growable(workspace.account);
  }

  /** Leaves out the room that is kept for the next rows, which does not grow with the segment. */
  get ownBytes(): number {
    return 2 * this.size * (CELL.bytes + 2 * SLOT.bytes);
  }

  /** Writes each row's id to `ids`, in 32 bits. */
  add(vector: Vector, rowCount: number, ids: Address): void {
    const { runtime, arena } = this.workspace;
    const cells = this.cells.reserve((this.size + rowCount) * CELL.bytes);
    this.reserveSlots(2 * (this.size + rowCount));
    const state = [this.slots.address, this.mask, cells, arena.handle, this.size] as const;
    const { data, width, dictionary } = vector;
    const { data: strings, nulls } = dictionary?.entries ?? vector;
    if (dictionary) {
      dictionary.loadFor(vector, 0, rowCount);
      const kernel = addCodedKernel(runtime, width, nulls !== 0);
      this.size = kernel(data, this.knownIdsOf(dictionary), strings, nulls, rowCount, ids, ...state);
    } else {
      this.size = addKernel(runtime, nulls !== 0, this.size > MAX_CACHED_STRINGS)(
        strings,
        nulls,
        rowCount,
        ids,
        ...state,
      );
    }
  }

  /** Made from the hashes in the slots, so no string is read again. */
  sketch(): Uint8Array {
    const { workspace, slots } = this;
    return buildSketch(workspace, (registers) =>
      sketchKernel(workspace.runtime)(slots.address, slots.sizeBytes, registers),
    );
  }

  release(): void {
    this.cells.release();
    this.slots.release();
    this.knownIds.release();
  }

  private knownIdsOf(dictionary: Dictionary): Address {
    if (dictionary !== this.dictionary) {
      this.workspace.runtime.heap.fill(this.knownIds.reserve(4 * dictionary.size), 4 * dictionary.size, NULL_ID);
      this.dictionary = dictionary;
    }
    return this.knownIds.address;
  }

  private get mask(): number {
    return this.slots.sizeBytes / SLOT.bytes - 1;
  }

  private reserveSlots(count: number): void {
    if (count * SLOT.bytes <= this.slots.sizeBytes) return;
    const { runtime } = this.workspace;
    const [old, slots] = [this.slots, new Growable(this.workspace.account)];
    slots.reserve(count * SLOT.bytes);
    runtime.heap.fill(slots.address, slots.sizeBytes, 0);
    this.slots = slots;
    rehashKernel(runtime)(old.address, old.sizeBytes, slots.address, this.mask);
    old.release();
  }
}
