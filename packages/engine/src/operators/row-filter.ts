import type { Expression } from '@quern/core';
import { isTrue } from '@quern/functions';
import { type Address, BLOCK_ROWS, type I32, type I64, variable, when } from '@quern/wasm';
import { rowKernel } from '../compiler/dictionary-evaluation.ts';
import type { Row, RowKernel, Rows } from '../compiler/row-kernel.ts';
import type { Batch } from '../pipeline/batch.ts';
import type { StepContext } from '../pipeline/step.ts';
import { emitSelection } from '../rows/selection.ts';

const SELECTION_VARIANTS = { of: 'filter', names: ['branch_free', 'branching'] } as const;

/** Emits a loop that writes the positions of the rows that pass, and gives how many did. */
export function selectRows(rows: Rows, selection: I64, passes: (row: Row) => I32): I64 {
  if (rows.implementation !== 'branching') {
    return emitSelection(selection, rows.count, (note) =>
      rows.forEach((row) => {
        note(row.index, row.position, passes(row));
      }),
    );
  }
  const end = variable(selection);
  rows.forEach((row) => {
    when(passes(row), () => {
      end.get().store(4, row.position);
      end.update((address) => address.add(4));
    });
  });
  return end.get().sub(selection).shrUnsigned(2);
}

/** Keeps the live rows for which a condition is true. */
export class RowFilter {
  private readonly context: StepContext;
  private readonly batch: Batch;
  private readonly condition: Expression;
  private kernel: RowKernel | undefined;
  private selection: Address = 0;

  constructor(context: StepContext, batch: Batch, condition: Expression) {
    this.context = context;
    this.batch = batch;
    this.condition = condition;
  }

  apply(): void {
    const { context, batch } = this;
    if (batch.count === 0) return;
    this.selection ||= context.arena.allocate(4 * BLOCK_ROWS);
    this.kernel ??= rowKernel(context, batch, {
      key: 'filter',
      expressions: [this.condition],
      variants: SELECTION_VARIANTS,
      emit: (rows, selection) => selectRows(rows, selection, (row) => isTrue(row.value(0))),
    });
    batch.select(this.selection, this.kernel.run(this.selection));
  }
}
