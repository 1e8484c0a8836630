// A recursive query, wholly inside one job. A round is made only when its rows are asked for, so a LIMIT can end one
// that would never end by itself.
import { type Operator, QuernError, type RecursionSource } from '@quern/core';
import type { Batch } from '../pipeline/batch.ts';
import { Pipeline } from '../pipeline/pipeline.ts';
import type { Source, StepContext } from '../pipeline/step.ts';
import { byPosition } from '../rows/row-blocks.ts';
import { type StoredBlock, StoredRows, storedSource } from '../rows/stored-rows.ts';
import type { Job } from '../threads/job.ts';
import { SeenRows } from './seen-rows.ts';

export interface RecursionParts {
  /** Gives the first rows, under the recursion's columns. */
  readonly anchor: Source;
  addOperator(pipeline: Pipeline, context: StepContext, operator: Operator): void;
}

export class Recursion implements Source {
  readonly batch: Batch;
  private readonly context: StepContext;
  private readonly job: Job;
  private readonly plan: RecursionSource;
  private readonly anchor: Pipeline;
  private readonly steps: readonly Pipeline[];
  private readonly output: Source;
  private readonly seen: SeenRows | undefined;
  /** The rows that the steps make, and those of them that were given out and that the next round reads. */
  private readonly made: StoredRows;
  private readonly given: StoredRows;
  private unread: StoredBlock[] = [];
  private lastRound: StoredBlock[] = [];
  private rounds = 0;

  constructor(context: StepContext, job: Job, plan: RecursionSource, { anchor, addOperator }: RecursionParts) {
    const types = plan.columns.map(({ type }) => type);
    this.context = context;
    this.job = job;
    this.plan = plan;
    this.made = new StoredRows(context, types);
    this.given = new StoredRows(context, types);
    this.output = storedSource(context, types, byPosition(plan.columns), () => this.unread.pop());
    this.batch = this.output.batch;
    this.seen = plan.distinctBy && new SeenRows(context, this.batch, plan.distinctBy);
    this.anchor = this.intoRound(new Pipeline(job, context.child(), anchor), plan.columns);
    this.steps = plan.steps.map(({ operators, outputs }) => {
      const source = storedSource(context, types, byPosition(plan.columns), () => this.unread.pop());
      const pipeline = new Pipeline(job, context.child(), source);
      for (const operator of operators) addOperator(pipeline, context.child(), operator);
      return this.intoRound(pipeline, outputs);
    });
  }

  next(): boolean | Promise<boolean> {
    if (!this.output.next()) return this.makeRound();
    const { batch, given, job } = this;
    this.seen?.keepNew();
    if (batch.count === 0) return true;
    given.append(this.vectorsOf(batch, this.plan.columns), batch);
    return !given.mustSpill || job.perform(given.spill()).then(() => !job.stopped);
  }

  /** Its rows' strings lie in memory that later rounds reuse. */
  private vectorsOf(batch: Batch, columns: RecursionSource['columns']) {
    return columns.map((column) => ({ ...batch.vector(column), lasting: false }));
  }

  private intoRound(pipeline: Pipeline, columns: RecursionSource['columns']): Pipeline {
    const { made, job } = this;
    pipeline.add(this.context.child(), ({ batch }) => ({
      push: () => {
        made.append(this.vectorsOf(batch, columns), batch);
        if (made.mustSpill) job.defer(job.perform(made.spill()));
      },
    }));
    return pipeline;
  }

  private async makeRound(): Promise<boolean> {
    const { maxRounds } = this.plan;
    this.lastRound = this.given.take();
    if (this.rounds > 0 && this.lastRound.length === 0) return false;
    if (this.rounds > maxRounds) {
      const advice = 'Try increasing @@cte_max_recursion_depth to a larger value';
      throw new QuernError('recursionTooDeep', `Recursive query aborted after ${this.rounds} iterations. ${advice}`);
    }
    this.made.reset();
    for (const pipeline of this.rounds++ === 0 ? [this.anchor] : this.steps) {
      this.unread = this.lastRound.toReversed();
      await pipeline.run();
    }
    this.given.reset();
    this.context.note('rounds');
    this.unread = this.made.take().map(transient).toReversed();
    this.batch.begin(0);
    return !this.job.stopped;
  }
}

const transient = (block: StoredBlock): StoredBlock =>
  'vectors' in block ? { ...block, vectors: block.vectors.map((vector) => ({ ...vector, lasting: false })) } : block;
