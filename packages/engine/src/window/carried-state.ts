import { physicalOf, type SqlType, withNullable } from '@quern/core';
import { loadScalar, type SqlValue, SqlVariable, storeScalar } from '@quern/functions';
import { type I64, i32, PLAIN_WIDTH, type Variable, variable } from '@quern/wasm';

/** More than the variables of any call take. */
export const STATE_BYTES = 256;

/** A value that may be NULL, whatever its type, in memory. All zeros is NULL. */
export const slotBytes = (type: SqlType): number => PLAIN_WIDTH[physicalOf(type)] + 8;

export const loadSlot = (slot: I64, type: SqlType): SqlValue => ({
  type,
  scalar: loadScalar(physicalOf(type), slot, 8),
  isNull: slot.loadI32(1).not(),
});

export function storeSlot(slot: I64, { scalar, isNull }: SqlValue): void {
  slot.store(1, isNull?.not() ?? i32(1));
  storeScalar(scalar, slot, 8);
}

/** Variables that keep their values from one call of a kernel to the next. They begin as 0 or NULL. */
export class CarriedState {
  private free: I64;
  private readonly stores: (() => void)[] = [];

  constructor(memory: I64) {
    this.free = memory;
  }

  number(): Variable<I64> {
    const slot = this.allocate(8);
    const number = variable(slot.loadI64());
    this.stores.push(() => slot.store(8, number.get()));
    return number;
  }

  value(type: SqlType): SqlVariable {
    const [slot, value] = [this.allocate(slotBytes(type)), new SqlVariable(withNullable(type, true))];
    value.set(loadSlot(slot, type));
    this.stores.push(() => storeSlot(slot, value.get()));
    return value;
  }

  save(): void {
    for (const store of this.stores) store();
  }

  private allocate(bytes: number): I64 {
    const slot = this.free;
    this.free = slot.add(bytes);
    return slot;
  }
}
