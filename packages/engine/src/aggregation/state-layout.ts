// The aggregates' states in a group's record: their values, then a byte for each that can be empty. All zeros is a
// valid record wherever `zeroIsEmpty` holds.
import { type AggregateCall, type Expression, physicalOf, type SqlType, typeKey } from '@quern/core';
import {
  findAggregate,
  intOf,
  loadScalar,
  type PrimitiveAggregate,
  type Scalar,
  type SqlValue,
  storeScalar,
  Text,
  textOf,
  zeroOf,
} from '@quern/functions';
import { allocateIn, block, copyBytes, type I32, type I64, i32, PLAIN_WIDTH, variable, when } from '@quern/wasm';
import { emptiedIfNull } from '../compiler/vector-access.ts';
import { compareRows } from '../sorting/sort-words.ts';

export interface State {
  readonly call: AggregateCall;
  readonly type: SqlType;
  readonly primitive: PrimitiveAggregate;
  readonly offset: number;
  readonly width: number;
  /** The offset of the byte that is 1 once the state has a value. Absent where it always has. */
  readonly flag: number | undefined;
}

/** Where a state is while code works on it. */
export interface StateCell {
  get(): Scalar;
  set(value: Scalar): void;
  hasValue(): I32;
  setHasValue(value: I32): void;
}

export interface IncomingValue extends SqlValue {
  /** Set where a string's bytes need no copy. */
  readonly lasts?: boolean;
}

/** A state that joins another. */
export interface Incoming {
  /** Emits the code that makes it. */
  read(): IncomingValue;
  /** Takes the bytes of strings. */
  readonly arena: I64;
  readonly isOutranked?: (current: Scalar) => I32;
}

function widthOf({ column: { type }, range }: AggregateCall): number {
  const physical = physicalOf(type);
  return physical === 'int64' && range && range.min >= -(2 ** 31) && range.max < 2 ** 31 ? 4 : PLAIN_WIDTH[physical];
}

export function cellIn(record: I64, { type, offset, width, flag }: State): StateCell {
  return {
    get: () => (width === 4 ? record.loadSigned(4, offset) : loadScalar(physicalOf(type), record, offset, true)),
    set: (value) => (width === 4 ? record.store(4, intOf(value), offset) : storeScalar(value, record, offset)),
    hasValue: () => (flag === undefined ? i32(1) : record.loadI32(1, flag)),
    setHasValue: (value) => flag !== undefined && record.store(1, value, flag),
  };
}

/**
 * Puts a string after the first `kept` bytes of a state. In place of a hash, a string state has the size of the room
 * that it owns, so that a rising maximum reuses its copy. It owns none where it points at bytes that last.
 */
function written({ address, length }: Text, arena: I64, current: Text, kept?: I32): Text {
  const [copy, room] = [variable(current.address), variable(current.storedHash ?? i32(0))];
  const total = kept?.add(length) ?? length;
  when(total.gt(room.get()), () => {
    room.update((old) => total.gt(old.shl(1)).select(total, old.shl(1)));
    copy.set(allocateIn(arena, room.get().toI64()));
    if (kept) copyBytes(copy.get(), current.address, kept);
  });
  copyBytes(kept ? copy.get().at(kept) : copy.get(), address, length);
  return new Text(copy.get(), total, room.get());
}

function inPlaceOf(current: Scalar, { scalar, lasts }: IncomingValue, arena: I64): Scalar {
  if (!(scalar instanceof Text)) return scalar;
  return lasts ? new Text(scalar.address, scalar.length, i32(0)) : written(scalar, arena, textOf(current));
}

export function mergeInto(cell: StateCell, { primitive, type, flag }: State, incoming: Incoming): void {
  const { arena, isOutranked } = incoming;
  const merge = (value: IncomingValue): void => {
    const replace = (scalar: Scalar): void => {
      const current = cell.get();
      if (primitive.appends) cell.set(written(textOf(scalar), arena, textOf(current), textOf(current).length));
      else cell.set(inPlaceOf(current, { ...value, scalar }, arena));
    };
    const combine = (): void => primitive.merge(cell.get(), value.scalar, replace, type);
    if (flag === undefined || primitive.startsAtZero) combine();
    else when(cell.hasValue(), combine, () => replace(value.scalar));
    cell.setHasValue(i32(1));
  };
  block((done) => {
    if (isOutranked) when(cell.hasValue(), () => done.jumpIf(isOutranked(cell.get())));
    const value = incoming.read();
    if (value.isNull) done.jumpIf(value.isNull);
    merge(value);
  });
}

const orderOf = ({ pickedBy }: AggregateCall): string | undefined => pickedBy && JSON.stringify(pickedBy);

export class StateLayout {
  readonly states: readonly State[];
  /** The arguments of all the aggregates, in order. */
  readonly arguments: readonly Expression[];
  readonly bytes: number;
  /** Covers all that the emitted code depends on. */
  readonly key: string;
  readonly zeroIsEmpty: boolean;
  /** Whether merging two states can make one that is larger than both. */
  readonly grow: boolean;

  /** A group of no rows exists only where there are no keys. */
  constructor(calls: readonly AggregateCall[], mayBeEmpty: boolean) {
    let offset = 0;
    let flag = calls.reduce((sum, call) => sum + widthOf(call), 0);
    this.states = calls.map((call) => {
      const primitive = findAggregate(call.name)?.primitive;
      if (!primitive) throw new Error(`${call.name} is not a primitive aggregate`);
      const { type } = call.column;
      const mayLackValues = mayBeEmpty || call.args.some((argument) => argument.type.nullable);
      const flagged = mayLackValues && (type.nullable || !primitive.startsAtZero);
      const width = widthOf(call);
      offset += width;
      return { call, type, primitive, offset: offset - width, width, flag: flagged ? flag++ : undefined };
    });
    this.arguments = calls.flatMap(({ args }) => args);
    this.bytes = Math.ceil(flag / 4) * 4;
    this.zeroIsEmpty = this.states.every(
      ({ call, flag, primitive }) => !call.pickedBy && (flag !== undefined || primitive.startsAtZero),
    );
    this.grow = this.states.some(({ primitive }) => primitive.appends);
    this.key = this.states
      .map(
        ({ call, type, width, flag }) =>
          `${call.name}/${call.args.length} ${typeKey(type)} ${width} ${flag} ${orderOf(call)}`,
      )
      .join();
  }

  /** The index among `arguments` of a state's first. */
  firstArgumentOf(state: number): number {
    return this.states.slice(0, state).reduce((count, { call }) => count + call.args.length, 0);
  }

  initialize(record: I64, incoming: readonly Incoming[]): void {
    for (const [index, state] of this.states.entries()) {
      const [{ read, arena }, cell, zero] = [incoming[index], cellIn(record, state), zeroOf(physicalOf(state.type))];
      const value = read();
      const set = (): void => cell.set(inPlaceOf(zero, value, arena));
      if (value.isNull) when(value.isNull, () => cell.set(zero), set);
      else set();
      cell.setHasValue(value.isNull?.not() ?? i32(1));
    }
  }

  merge(record: I64, incoming: readonly Incoming[]): void {
    for (const [order, alike] of Map.groupBy(this.states.keys(), (index) => orderOf(this.states[index].call))) {
      if (order) this.pick(record, alike, incoming);
      else
        for (const index of alike) mergeInto(cellIn(record, this.states[index]), this.states[index], incoming[index]);
    }
  }

  /** Replaces states that share an order, all together, if the incoming ones come first in it. */
  private pick(record: I64, picked: readonly number[], incoming: readonly Incoming[]): void {
    const { pickedBy = [] } = this.states[picked[0]].call;
    const keys = pickedBy.map(({ aggregate, descending }) => ({
      column: this.states[aggregate].call.column,
      descending,
    }));
    const order = compareRows(
      keys,
      (key) => incoming[pickedBy[key].aggregate].read(),
      (key) => this.load(record, pickedBy[key].aggregate),
    );
    when(order.lt(0), () => {
      for (const index of picked) {
        const [cell, value] = [cellIn(record, this.states[index]), incoming[index].read()];
        cell.set(inPlaceOf(cell.get(), { ...value, scalar: emptiedIfNull(value) }, incoming[index].arena));
        cell.setHasValue(value.isNull?.not() ?? i32(1));
      }
    });
  }

  load(record: I64, index: number): SqlValue {
    const state = this.states[index];
    const cell = cellIn(record, state);
    return {
      type: state.type,
      scalar: cell.get(),
      isNull: state.flag === undefined ? undefined : cell.hasValue().not(),
    };
  }
}
