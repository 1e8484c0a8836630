import { BIGINT, type Index, literal, type Table } from '@quern/core';
import { RowFunction } from '@quern/engine';
import { bindCall, groupingKey, type SessionContext } from '@quern/functions';
import { ColumnFactory } from '../../logical-plan.ts';

/** From a stored row, a value for each part of each key. Two keys are equal exactly where those values are. */
export function keyFunctionOf({ columns }: Table, keys: readonly Index[], session: SessionContext): RowFunction {
  const factory = new ColumnFactory();
  const inputs = columns.map(({ name, type }) => factory.create(name, type));
  const parts = keys.flatMap(({ columns: ids, prefixLengths }) =>
    ids.map((id, part) => {
      const value = inputs[columns.findIndex((column) => column.id === id)];
      const length = prefixLengths?.[part];
      return groupingKey(length ? bindCall('left', [value, literal(BigInt(length), BIGINT)], session) : value);
    }),
  );
  return new RowFunction(inputs, [], parts);
}
