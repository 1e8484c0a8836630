import { textOf } from '@quern/functions';
import { type I64, touchAhead } from '@quern/wasm';
import type { Rows } from '../compiler/row-kernel.ts';
import { emptiedIfNull } from '../compiler/vector-access.ts';

/**
 * Call it in a loop that reads the first bytes of an expression's strings. Where those lie all over the heap, as the
 * entries of a large dictionary do and the strings that groups refer to, it overlaps the cache misses. `rowAt` gives
 * the index of the row for each step of the loop.
 */
export function touchScattered(rows: Rows, expression: number, step: I64, rowAt = (index: I64) => index): void {
  const shape = rows.reader(expression)?.shape;
  if (shape?.physical !== 'string' || !(shape.dictionary ? shape.width === 4 : shape.lasting)) return;
  touchAhead(step, rows.count, (ahead) => {
    const { address, length } = textOf(emptiedIfNull(rows.at(rowAt(ahead)).value(expression)));
    return length.isZero().select(length.toI64(), address).loadI32(1);
  });
}
