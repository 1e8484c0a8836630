// Runs generated code over one column of a table that is being built.
import { type Column, type SqlType, withNullable } from '@quern/core';
import type { SqlValue } from '@quern/functions';
import {
  type Address,
  BLOCK_ROWS,
  block,
  type I32,
  type I64,
  i32,
  type Vector,
  variable,
  vectorFrom,
} from '@quern/wasm';
import { RowKernel } from '../compiler/row-kernel.ts';
import type { Batch } from '../pipeline/batch.ts';
import type { StepContext } from '../pipeline/step.ts';
import { fillBytes } from '../rows/fill.ts';

export interface RowVisitor {
  /** Covers what `emit` depends on. */
  readonly key: string;
  /** Is called before the loop with the address of `words`, and gives the loop's body, which may give a flag. */
  emit(words: I64): (value: SqlValue, row: I64) => I32 | undefined;
  /** A short loop that runs first and reads what `emit` will, so that its cache misses overlap. Its flags mean nothing. */
  readonly touch?: RowVisitor['emit'];
  readonly words: readonly (number | bigint)[];
}

/** Passes numbers to a kernel, which reads each with `wordAt`. */
export const storeWords = (context: StepContext, words: readonly (number | bigint)[]): Address =>
  context.arena.store(BigInt64Array.from(words, BigInt));

export const wordAt = (words: I64, index: number): I64 => words.loadI64(8, 8 * index);

export class TableRows {
  readonly batch: Batch;
  readonly column: Column;
  readonly rowCount: number;
  private readonly context: StepContext;
  private firstRow = 1;

  constructor(context: StepContext, vector: Vector, type: SqlType, rowCount: number) {
    this.context = context;
    this.rowCount = rowCount;
    this.batch = context.newBatch();
    this.column = this.batch.add('key', withNullable(type, true), () => vectorFrom(vector, this.firstRow));
  }

  /** Visits each row where the column is not NULL, a block at a time. Gives whether any visit set its flag. */
  *visit({ key, emit, touch, words }: RowVisitor, column = this.column): Generator<void, boolean> {
    const { context, batch, rowCount } = this;
    const kernel = this.kernel(key, emit, column);
    const toucher = touch && rowCount > BLOCK_ROWS ? this.kernel(`touch ${key}`, touch, column) : undefined;
    const address = storeWords(context, words);
    let flagged = 0;
    for (this.firstRow = 1; this.firstRow <= rowCount; this.firstRow += BLOCK_ROWS) {
      batch.begin(Math.min(BLOCK_ROWS, rowCount + 1 - this.firstRow));
      toucher?.run(address, this.firstRow);
      flagged |= kernel.run(address, this.firstRow);
      yield;
    }
    return flagged !== 0;
  }

  private kernel(key: string, emit: RowVisitor['emit'], column: Column): RowKernel {
    return new RowKernel(this.context, this.batch, {
      key,
      expressions: [column],
      emit(rows, address, firstRow) {
        const [body, flagged] = [emit(address), variable(i32(0))];
        rows.forEach((row) => {
          block((skip) => {
            const value = row.value(0);
            if (value.isNull) skip.jumpIf(value.isNull);
            const flag = body({ ...value, isNull: undefined }, firstRow.add(row.position));
            if (flag) flagged.update((seen) => seen.or(flag));
          });
        });
        return flagged.get();
      },
    });
  }
}

export function allocateClear(context: StepContext, bytes: number): Address {
  const address = context.arena.allocate(bytes);
  fillBytes(context.runtime, address, bytes, 0);
  return address;
}
