// Rows that an operator keeps, as plain vectors that grow.
import type { SqlType } from '@quern/core';
import { type Arena, type Vector, vectorFrom } from '@quern/wasm';
import type { StepContext } from '../pipeline/step.ts';
import { allocatePlain, type LiveRows, RowCopier } from './row-copier.ts';

const MIN_CAPACITY = 16;

export class RowBuffer {
  readonly types: readonly SqlType[];
  vectors: readonly Vector[] = [];
  rowCount = 0;
  private readonly context: StepContext;
  private readonly copier: RowCopier;
  private capacity = 0;
  /** Each pair is the arena in use and a spare, so that contents can move and leave nothing behind. */
  private cells: [Arena, Arena];
  private strings: [Arena, Arena];

  constructor(context: StepContext, types: readonly SqlType[]) {
    this.context = context;
    this.types = types;
    this.copier = new RowCopier(context);
    this.cells = [context.newArena(), context.newArena()];
    this.strings = [context.newArena(), context.newArena()];
  }

  get stringBytes(): number {
    return this.strings[0].sizeBytes;
  }

  append(vectors: readonly Vector[], rows: LiveRows): void {
    const needed = this.rowCount + rows.count;
    if (needed > this.capacity) {
      this.capacity = Math.max(MIN_CAPACITY, needed, 2 * this.capacity);
      this.move({ selection: 0, count: this.rowCount });
    }
    for (const [index, type] of this.types.entries()) {
      this.copier.copy(vectors[index], type, rows, vectorFrom(this.vectors[index], this.rowCount), this.strings[0]);
    }
    this.rowCount = needed;
  }

  /** Keeps only these rows, in this order. */
  keep(rows: LiveRows): void {
    const [old, fresh] = this.strings;
    this.move(rows, fresh);
    old.reset();
    this.strings = [fresh, old];
  }

  clear(): void {
    this.context.measureMemory();
    this.rowCount = 0;
    this.strings[0].reset();
  }

  /** As `clear`, but gives up its capacity too. */
  release(): void {
    this.clear();
    this.capacity = 0;
    this.cells[0].reset();
  }

  private move(rows: LiveRows, strings?: Arena): void {
    const [old, fresh] = this.cells;
    this.vectors = this.types.map((type, index) => {
      const vector = allocatePlain(fresh, type, this.capacity);
      if (rows.count > 0) this.copier.copy(this.vectors[index], type, rows, vector, strings);
      return vector;
    });
    old.reset();
    this.cells = [fresh, old];
    this.rowCount = rows.count;
  }
}
