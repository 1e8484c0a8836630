import { tmpdir } from 'node:os';
import {
  type Chunk,
  type Column,
  type Computed,
  chunkOf,
  columnsIn,
  type Expression,
  type QuerySettings,
  type Value,
} from '@quern/core';
import { Account, Heap, Runtime } from '@quern/wasm';
import { computation } from './compiler/computation.ts';
import { QueryMemory } from './memory/query-memory.ts';
import { StepContext } from './pipeline/step.ts';
import { ChunkSource } from './rows/chunk-source.ts';
import { firstValue } from './rows/first-value.ts';

/** Room for a few strings of the greatest length. Only what is touched takes memory. */
const HEAP_BYTES = 512 * 2 ** 20;
const SETTINGS: QuerySettings = { disabledOptimizations: [], profile: false };

let runtime: Runtime | undefined;
let memory: QueryMemory | undefined;

function newContext(): StepContext {
  runtime ??= new Runtime(Heap.create(HEAP_BYTES));
  memory ??= new QueryMemory(new Account(runtime.heap), { threads: 1, tempDir: tmpdir() });
  return new StepContext(runtime, SETTINGS, memory);
}

/** Computes an expression that reads no column, on this thread, with the code that a pipeline would run. */
export function evaluateConstant(expression: Expression): Value {
  if (expression.kind === 'literal') return expression.value;
  const context = newContext();
  try {
    const batch = context.newBatch();
    batch.begin(1);
    return firstValue(context.runtime, context.newArena(), computation(context, batch, expression)(), expression.type);
  } finally {
    context.release();
  }
}

/** Computes expressions on this thread for one row after another, where each row depends on the results before it. */
export class RowFunction implements Disposable {
  private readonly context = newContext();
  private readonly source: ChunkSource;
  /** Of the inputs that are read. */
  private readonly positions: readonly number[];
  private readonly inputs: readonly Column[];
  private readonly results: readonly ((row: readonly Value[]) => Value)[];
  private chunk: Chunk | undefined;

  /** Each of `computed` reads the inputs and those before it. */
  constructor(inputs: readonly Column[], computed: readonly Computed[], results: readonly Expression[]) {
    const { context } = this;
    const read = columnsIn([
      ...computed.map(({ expression }) => expression),
      ...results.filter(({ kind }) => kind !== 'column'),
    ]);
    this.positions = inputs.flatMap(({ id }, position) => (read.has(id) ? position : []));
    this.inputs = this.positions.map((position) => inputs[position]);
    this.source = new ChunkSource(context, this.inputs, async () => this.chunk);
    const { batch } = this.source;
    for (const { column, expression } of computed) batch.define(column, computation(context, batch, expression));
    // Not the batch's arena, which holds the inputs, since reading a result empties it.
    const scratch = context.newArena();
    this.results = results.map((result) => {
      const position = inputs.findIndex(({ id }) => result.kind === 'column' && result.id === id);
      if (position >= 0) return (row) => row[position];
      const vector = computation(context, batch, result);
      return () => firstValue(context.runtime, scratch, vector(), result.type);
    });
  }

  /** Gives a function that computes the result at a position, until the next row. */
  async at(row: readonly Value[]): Promise<(position: number) => Value> {
    const types = this.inputs.map(({ type }) => type);
    this.chunk = chunkOf(types, [this.positions.map((position) => row[position])]);
    await this.source.next();
    return (position) => this.results[position](row);
  }

  [Symbol.dispose](): void {
    this.context.release();
  }
}
