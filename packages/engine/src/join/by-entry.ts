// Work on one string key that is done for each entry of its dictionary instead of each row. Even where few rows repeat
// that is faster, since entries lie in order and rows point among them at random.
import type { Column, JoinKey } from '@quern/core';
import { type Address, type Arena, BLOCK_ROWS, type Dictionary, type Vector, vectorFrom } from '@quern/wasm';
import { computation } from '../compiler/computation.ts';
import type { Batch } from '../pipeline/batch.ts';
import type { StepContext } from '../pipeline/step.ts';

const MIN_ROWS_PER_ENTRY = 0.75;

export interface EntryResults {
  /** The rows' codes. */
  readonly coded: Vector;
  readonly dictionary: Dictionary;
  /** A result for each entry. */
  readonly results: Address;
  /** The sum of what the work gave for each block of entries. */
  readonly total: number;
}

export interface EntryWork {
  readonly counter: string;
  readonly resultBytes: number;
  /** Set where the work copies each entry's bytes. */
  readonly copies?: true;
  /** Gives what writes the results for a block of entries. */
  prepare(entries: Batch, key: JoinKey): (results: Address) => number;
}

export class ByEntry {
  private readonly context: StepContext;
  private readonly batch: Batch;
  private readonly work: EntryWork;
  private readonly vectorOfKey: () => Vector;
  private readonly entries: Batch;
  private readonly entry: Column;
  private readonly nullSafe: boolean;
  private readonly arena: Arena;
  private run: ((results: Address) => number) | undefined;
  private known: Omit<EntryResults, 'coded'> | undefined;

  static for(context: StepContext, batch: Batch, keys: readonly JoinKey[], work: EntryWork): ByEntry | undefined {
    const isOneString = keys.length === 1 && keys[0].expression.type.kind === 'string';
    return isOneString && context.uses('dictionary_evaluation')
      ? new ByEntry(context, batch, keys[0], work)
      : undefined;
  }

  private constructor(context: StepContext, batch: Batch, { expression, nullSafe }: JoinKey, work: EntryWork) {
    this.context = context;
    this.batch = batch;
    this.work = work;
    this.nullSafe = nullSafe;
    this.vectorOfKey = computation(context, batch, expression);
    this.arena = context.newArena();
    this.entries = context.newBatch();
    this.entry = { kind: 'column', id: 0, name: 'entry', type: expression.type };
  }

  /** Gives nothing where the batch's rows should be worked on themselves. */
  results(): EntryResults | undefined {
    const coded = this.vectorOfKey();
    const { dictionary } = coded;
    if (!dictionary) return undefined;
    if (dictionary !== this.known?.dictionary) {
      if (dictionary.size * MIN_ROWS_PER_ENTRY > this.batch.liveRowsAhead) return undefined;
      if (this.work.copies && !this.context.memory.hasRoomToCopy(dictionary)) return undefined;
      this.known = this.evaluate(dictionary);
    }
    return { coded, ...this.known };
  }

  private evaluate(dictionary: Dictionary): Omit<EntryResults, 'coded'> {
    const { entries, work } = this;
    this.run ??= work.prepare(entries, { expression: this.entry, nullSafe: this.nullSafe });
    this.arena.reset();
    const results = this.arena.allocate(work.resultBytes * dictionary.size);
    dictionary.loadAll();
    let total = 0;
    let first = 0;
    entries.define(this.entry, () => vectorFrom(dictionary.entries, first));
    for (; first < dictionary.size; first += BLOCK_ROWS) {
      entries.begin(Math.min(BLOCK_ROWS, dictionary.size - first));
      total += this.run(results + work.resultBytes * first);
    }
    this.context.note(work.counter, dictionary.size);
    return { dictionary, results, total };
  }
}
