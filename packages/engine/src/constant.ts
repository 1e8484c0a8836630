import { tmpdir } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { isNativeError } from 'node:util/types';
import { type Context, createContext, Script } from 'node:vm';
import {
  type Chunk,
  type Column,
  type Computed,
  chunkOf,
  columnsIn,
  type Expression,
  QuernError,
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
/** How long rows may hold the thread, which also serves every client. */
const TURN_MS = 20;
const SETTINGS: QuerySettings = { disabledOptimizations: [], profile: false };

/** A heap, and the code that has been compiled for it. */
class Workspace {
  private readonly runtime = new Runtime(Heap.create(HEAP_BYTES));
  private readonly memory = new QueryMemory(new Account(this.runtime.heap), { threads: 1, tempDir: tmpdir() });

  newContext(): StepContext {
    return new StepContext(this.runtime, SETTINGS, this.memory);
  }
}

let shared: Workspace | undefined;
/** For work that may be cut off at any instruction, which leaves the heap unfit for use. */
let expendable: Workspace | undefined;

function newContext(): StepContext {
  shared ??= new Workspace();
  return shared.newContext();
}

/** Computes an expression that reads no column, on this thread, with the code that a pipeline would run. */
export function evaluateConstant(expression: Expression, context = newContext()): Value {
  try {
    const batch = context.newBatch();
    batch.begin(1);
    return firstValue(context.runtime, context.newArena(), computation(context, batch, expression)(), expression.type);
  } finally {
    context.release();
  }
}

let watched: { readonly script: Script; readonly sandbox: Context } | undefined;

/** As `evaluateConstant`, but it stops at a time limit. */
export function evaluateConstantWithin(expression: Expression, timeoutMs: number): Value {
  expendable ??= new Workspace();
  const context = expendable.newContext();
  watched ??= { script: new Script('work()'), sandbox: createContext() };
  const { script, sandbox } = watched;
  sandbox.work = () => evaluateConstant(expression, context);
  try {
    return script.runInContext(sandbox, { timeout: timeoutMs });
  } catch (error) {
    if (!isNativeError(error) || !('code' in error) || error.code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    expendable = undefined;
    const advice = 'Compute it in a SELECT, which has no such limit';
    throw new QuernError('tooMuchWork', `A constant takes more than ${timeoutMs / 1000} seconds to compute. ${advice}`);
  } finally {
    sandbox.work = undefined;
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
  private turnEndMs = performance.now() + TURN_MS;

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
    if (performance.now() > this.turnEndMs) {
      await setImmediate();
      this.turnEndMs = performance.now() + TURN_MS;
    }
    const types = this.inputs.map(({ type }) => type);
    this.chunk = chunkOf(types, [this.positions.map((position) => row[position])]);
    await this.source.next();
    return (position) => this.results[position](row);
  }

  [Symbol.dispose](): void {
    this.context.release();
  }
}
