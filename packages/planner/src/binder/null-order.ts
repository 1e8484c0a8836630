// NULLS FIRST and NULLS LAST. A sort has NULL below every value, so the other order takes a key of its own.
import { BOOLEAN, call, type Expression } from '@quern/core';
import { isVolatile } from '@quern/functions';
import type { OrderItem } from '@quern/sql';
import type { Deferred } from './deferred.ts';
import { fold } from './folding.ts';

export function bindOrderItems<Key>(
  items: readonly OrderItem<Key>[],
  bind: (key: Key) => Expression,
  deferred: Deferred,
): OrderItem<Expression>[] {
  return items.flatMap(({ key, descending, nullIsGreatest }) => {
    const value = bind(key);
    if (!nullIsGreatest || !value.type.nullable) return { key: value, descending };
    const stable = isVolatile(value) ? deferred.evaluateOnce(value) : value;
    return [fold(call('is_null', [stable], BOOLEAN)), stable].map((part) => ({ key: part, descending }));
  });
}
