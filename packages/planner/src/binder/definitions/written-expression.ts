// What an expression may hold, if it is to be part of a table's definition.
import type { QuernError, StoredExpression, TableColumn } from '@quern/core';
import type { SessionContext } from '@quern/functions';
import { type ColumnNode, partsOf, type WrittenExpression } from '@quern/sql';
import { nameKey, positionsOf, unknownColumn, writtenName } from '../names.ts';

/** `refuse` is given the words for a part that is not allowed. */
export function storedFrom(
  { node, parts }: WrittenExpression,
  { name, columns }: { readonly name: string; readonly columns: readonly TableColumn[] },
  refuse: (part: string) => QuernError,
  { collation }: SessionContext,
): StoredExpression {
  for (const part of partsOf(node)) {
    if ('select' in part) throw refuse('a subquery');
    if (part.kind === 'variable') throw refuse('a variable');
  }
  const idOf = (column: ColumnNode): number => {
    const position = (column.table ?? name) === name ? positionsOf(columns).get(nameKey(column.name)) : undefined;
    if (position === undefined) throw unknownColumn(writtenName(column), 'field list');
    return columns[position].id;
  };
  return { parts: parts.map((part) => (typeof part === 'string' ? part : idOf(part))), collation };
}
